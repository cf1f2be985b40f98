"""Where everything lies under results/<name>/. A rule gives wildcards such as "{source}" for the values."""

from pathlib import Path
from typing import Final

Number = int | str  # or a wildcard
WEIGHTS = "model.safetensors"


def run_name(system: str, seed: Number | None = None, beam: Number | None = None) -> str:
    """As in transformer/seed1/beam5, without what does not apply."""
    numbers = (f"{key}{value}" for key, value in (("seed", seed), ("beam", beam)) if value is not None)
    return "/".join([system, *numbers])


def model_files(folder: Path) -> list[Path]:
    return [folder / WEIGHTS, folder / "epochs.csv", folder / "summary.json"]


class Paths:
    def __init__(self, name: str) -> None:
        root = Path("results", name)
        self.root: Final = root
        self.links: Final = root / "downloads"  # to the cache
        self.aligned: Final = root / "aligned"
        self.corpus: Final = root / "corpus"
        self.pretrained: Final = root / "pretrained"
        self.scores: Final = root / "scores"
        self.sentence_scores: Final = self.scores / "sentences.csv.gz"
        self.resamples: Final = self.scores / "resamples.csv.gz"
        self.predictors: Final = root / "predictors"
        self.tables: Final = root / "tables"
        self.report: Final = root / "report.html"
        self.findings: Final = root / "findings.txt"
        self.figures: Final = root / "figures"
        self.report_tables: Final = root / "report_tables"

    def log(self, job: str) -> Path:
        return self.root / "logs" / f"{job}.log"

    def warnings(self, job: str) -> Path:
        return self.root / "warnings" / f"{job}.csv"

    def table(self, name: str) -> Path:
        return self.tables / f"{name}.csv"

    def all_tables(self, *names: str) -> list[Path]:
        return list(map(self.table, names))

    def split(self, split: str, language: str) -> Path:
        return self.corpus / f"{split}.{language}"

    def subwords(self, language: str) -> Path:
        return self.root / "subwords" / f"{language}.model"

    def model(self, system: str, seed: Number, source: str, target: str) -> Path:
        return self.root / "models" / run_name(system, seed) / f"{source}-{target}"

    def language_model(self, system: str, seed: Number, target: str) -> Path:
        return self.root / "models" / run_name(system, seed) / "language-model" / target

    def translations(self, system: str, seed: Number | None = None, beam: Number | None = None) -> Path:
        """It holds <target>/<source>.txt."""
        return self.root / "translations" / run_name(system, seed, beam)

    def valid_translations(self, system: str, seed: Number, beam: Number) -> Path:
        return self.root / "valid_translations" / run_name(system, seed, beam)

    def decoded(self, system: str) -> Path:
        """A pretrained system's outputs as it wrote them."""
        return self.root / "decoded" / system

    def decoded_source(self, system: str, beam: Number, source: str) -> Path:
        return self.decoded(system) / f"beam{beam}" / f"{source}.json"

    def pair(self, system: str, language: str) -> Path:
        """A fine-tuned system's text and vocabulary for its own language and this other one."""
        return self.root / "finetuning" / system / language

    def comparison(self, system: str, source: str, target: str) -> Path:
        return self.root / "finetuning" / system / f"{source}-{target}"

    def cka(self, system: str, seed: Number, source: str, target: str) -> Path:
        return self.comparison(system, source, target) / f"seed{seed}" / "cka.csv"

    def scored(self, run: str, scorer: str) -> Path:
        return self.scores / run / scorer

    def xmi(self, system: str, seed: Number, target: str) -> Path:
        return self.scored(run_name(system, seed), "xmi") / target

    def imported_scores(self, system: str) -> Path:
        return self.scores / system / "imported.csv"

    def similarity(self, measure: str) -> Path:
        return self.predictors / f"{measure}.csv"

    def word_order(self, language: str) -> Path:
        return self.predictors / "word_order" / f"{language}.csv"

    def tagged(self, tagger: str, language: str) -> Path:
        return self.predictors / tagger / f"{language}.conllu"

    def treebank(self, language: str) -> Path:
        return self.predictors / "treebanks" / f"{language}.csv"

    def fertility(self, system: str) -> Path:
        return self.predictors / "fertility" / f"{system}.csv"

    def costs(self, system: str) -> Path:
        return self.root / "costs" / f"{system}.json"

    def downloaded_file(self, name: str) -> Path:
        return self.links / "files" / name

    def downloaded_model(self, name: str) -> Path:
        return self.links / "models" / name

    def spacy_model(self, name: str) -> Path:
        return self.links / "taggers" / name

    def trankit_marker(self, name: str) -> Path:
        return self.links / "taggers" / "trankit" / f"{name}.ready"
