import string
import subprocess

import pytest

from mtdifficulty.report.blocks import Table, unfolded
from mtdifficulty.report.latex import escape, latex_table
from mtdifficulty.report.page import build_sections, write_tables


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b & 5%", r"a\_b \& 5\%"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("[1] --x", "{[}1] -{}-x"),
        ("Östling −0.5", r"\"{O}stling $-$0.5"),
        ("日", r"\unicodetext{日}{{[U+65E5]}}"),
    ],
)
def test_escape(text, latex):
    assert escape(text) == latex


def test_only_a_wide_table_spans_both_columns_of_a_paper():
    narrow, wide = (latex_table(Table("t", "", ["Danish"] * n, [["0.12"] * n])) for n in (4, 9))
    assert narrow.startswith(r"\begin{table}")
    assert wide.startswith(r"\begin{table*}")


@pytest.mark.external
def test_every_table_compiles(generated, tmp_path):
    sections = [section for name in ("planted", "three") for section in build_sections(generated(name)[0])]
    tables = [block for section in sections for block in unfolded(section.blocks) if isinstance(block, Table)]
    texts = [
        *string.punctuation,
        "Ελληνικά русский 日本語 العربية 😀",
        "ðþąőíçæ\x00\x7f\u200b",
        "two\n\nparagraphs",
    ]
    odd = Table("odd", " ".join(texts), ["[a]", "b"], [[text, f"{text} " * 30] for text in texts])
    signature = Table("signature", "", ["a", "b"], [["nrefs:1|case:mixed|eff:yes|" * 5, "a signature"]])
    write_tables([*tables, odd, signature], tmp_path)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    assert "Overfull" not in result.stdout.partition("signature.tex")[2]
    assert "Float too large" not in result.stdout
    assert (tmp_path / "all.pdf").stat().st_size > 10_000
