"""`precision: auto` is decided once for a study, by its first job, and kept in results/<name>/precision/."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

from filelock import FileLock

from mtdifficulty import UserError
from mtdifficulty.config.record import SETTINGS
from mtdifficulty.files import read_text, write_text


def _choice_file(results: Path, is_scoring: bool) -> Path:
    """BERTScore has a choice of its own, so that finished translations can be scored on any machine."""
    return results / "precision" / ("scoring.txt" if is_scoring else "models.txt")


def study_precision(best: str, output: Path) -> str:
    """For the job that writes `output`. Outside a study's results it is `best`, this machine's own."""
    folders = output.absolute().parents
    results = next((f for f in folders if f.parent.name == "results" and (f / SETTINGS).exists()), None)
    if results is None:
        return best
    path = _choice_file(results, is_scoring=results / "scores" in folders)
    with FileLock(path.with_name(".lock")):
        if not path.exists():
            write_text(path, f"{best}\n")
    chosen = read_text(path).strip()
    if chosen not in ("bf16", "fp32"):
        raise UserError(f"{path} is damaged. Write bf16 or fp32 in it, as in tables/epochs.csv.")
    if chosen == "bf16" and best != "bf16":
        raise UserError(
            f"With 'precision: auto' this study began in bf16 ({path}), which this machine lacks. Run it on "
            "machines that have it, or set 'precision: bf16', which keeps the models but is slow here, or "
            "'precision: fp32', which trains them again."
        )
    return chosen


def trained_in(model: Path) -> set[str]:
    """The precisions of the epochs that a model's folder records."""
    if not (epochs := model / "epochs.csv").exists():
        return set()
    rows = csv.DictReader(read_text(epochs).splitlines())
    return {row["precision"] for row in rows if row.get("precision") in ("bf16", "fp32")}


def follow_trained_models(results: Path, settings: dict[str, Any]) -> None:
    """For results from before the choice was kept: that of most of their models."""
    by_fairseq = [name for name, system in settings["systems"].items() if system.get("engine") == "fairseq"]
    models = [path for path in sorted(results.glob("models/*/seed*/*")) if path.parts[-3] not in by_fairseq]
    used = Counter(precision for model in models for precision in sorted(trained_in(model)))
    if used and settings["precision"] == "auto":
        write_text(_choice_file(results, is_scoring=False), f"{used.most_common(1)[0][0]}\n")
