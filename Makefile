PYTHON ?= python3
LANGUAGES ?=
BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest

.PHONY: install demo lint test test-all bench wheel

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	@$(BIN)/mtdifficulty demo --languages "$(LANGUAGES)"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint 2>&1 | $(BIN)/python tests/check_lint.py

test: lint
	$(PYTEST) -m 'not external' --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Also the tests that need SLURM, conda, LaTeX or a downloaded model; docs/development.md says how to get them.
test-all: test
	$(PYTEST) -m external

bench: $(INSTALLED)
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/stages.py

wheel:
	$(PYTHON) -m pip wheel --no-deps --wheel-dir dist .
