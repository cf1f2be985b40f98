"""Scoring translations, and bringing in systems made elsewhere."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.options import INPUT, INPUT_FILE, OUTPUT, PRECISION, Settings, hardware_options
from mtdifficulty.cli.tables import print_rows

if TYPE_CHECKING:
    from mtdifficulty.config.analysis import BertScore, Scoring


def _directions(context: click.Context, option: click.Parameter, value: str) -> list[tuple[str, str]]:
    from mtdifficulty.languages import directions_between

    sides = ([side.split(",") for side in word.split(":")] for word in value.split())
    return sorted({pair for sources, targets in sides for pair in directions_between(sources, targets)})


_DIRECTIONS = click.option(
    "--directions",
    required=True,
    help='As in "da:sv sv:da", or "da,sv:da,sv,fi" for each of the former into each of the latter.',
    callback=_directions,
)


@click.command()
@click.argument("hypotheses", type=INPUT_FILE)
@click.option("--reference", type=INPUT_FILE, required=True)
@click.option(
    "--language", help="The target's code. It picks BLEU's tokenizer for Chinese, Japanese or Thai."
)
@click.option("--bertscore", is_flag=True, help="Add BERTScore, which downloads multilingual BERT once.")
def score(hypotheses: Path, reference: Path, language: str | None, bertscore: bool) -> None:
    """Score a file of translations, a sentence a line."""
    from mtdifficulty.difficulty.reordering import misplaced_lines
    from mtdifficulty.difficulty.translations import read_with_reference
    from mtdifficulty.metrics.surface import SurfaceScorer
    from mtdifficulty.warnings import warn

    lines, references = read_with_reference(hypotheses, reference)
    if misplaced := misplaced_lines(lines, references):
        message = (
            f"{hypotheses} is out of order: at least {misplaced} lines translate another row of {reference}."
        )
        warn("reordered_output", message)
    scores = SurfaceScorer(references, language).measure(lines)
    if bertscore:
        import torch

        from mtdifficulty.config import load_study
        from mtdifficulty.difficulty.bertscore import BertScorer
        from mtdifficulty.downloads import cache_folder, cached_model
        from mtdifficulty.models.hardware import set_up

        settings, hardware = load_study().scoring.bertscore, set_up("auto", "auto", torch.get_num_threads())
        model = cached_model(settings.model, cache_folder(None))
        scorer = BertScorer(model, settings.model, settings.layer, hardware.device, hardware.bf16)
        scores |= scorer.measure({"bertscore": lines}, references, None, 0)
        if note := scores["bertscore"].note:
            click.echo(f"BERTScore: {note}.", err=True)
    rows = [(metric, None if math.isnan(m.value) else m.value, m.signature) for metric, m in scores.items()]
    print_rows(("metric", "value", "signature"), rows)


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("--target", required=True)
@click.option("--translations", type=INPUT, required=True)
@click.option("--corpus", type=INPUT, required=True)
@click.option("--resamples", type=int, required=True)
@click.option("--output", type=OUTPUT, required=True)
def score_surface(
    sources: tuple[str, ...], target: str, translations: Path, corpus: Path, resamples: int, output: Path
) -> None:
    """Measure chrF, BLEU and the rates of failed output, from each source into one target."""
    from mtdifficulty.difficulty.translations import score_target
    from mtdifficulty.metrics.measurement import write_measurements

    write_measurements(output, score_target(translations, corpus, sources, target, resamples))


@click.command()
@_DIRECTIONS
@click.option("--translations", type=INPUT, required=True, help="A run's folder.")
@click.option("--corpus", type=INPUT, required=True)
@click.option("--resamples", type=int, required=True)
@click.option("--processes", type=click.IntRange(1), default=1)
@click.option("--output", type=OUTPUT, required=True)
def score_whole_run(
    directions: list[tuple[str, str]],
    translations: Path,
    corpus: Path,
    resamples: int,
    processes: int,
    output: Path,
) -> None:
    """As score-surface, for all directions of a run."""
    from mtdifficulty.difficulty.translations import score_run
    from mtdifficulty.metrics.measurement import write_measurements

    write_measurements(output, score_run(translations, corpus, directions, resamples, processes))


@click.command()
@click.argument("scored", type=INPUT_FILE)
@_DIRECTIONS
@click.option("--model", type=INPUT, required=True, help="The folder that comet_score.py fetched.")
@click.option("--translations", type=INPUT, required=True, help="A run's folder.")
@click.option("--corpus", type=INPUT, required=True)
@click.option("--resamples", type=int, required=True)
@click.option("--output", type=OUTPUT, required=True)
def comet_means(
    scored: Path,
    directions: list[tuple[str, str]],
    model: Path,
    translations: Path,
    corpus: Path,
    resamples: int,
    output: Path,
) -> None:
    """Turn COMET's scores of sentences into those of directions and resamples."""
    from transformers import PreTrainedTokenizerFast

    from mtdifficulty.difficulty.translations import comet_run
    from mtdifficulty.metrics.measurement import write_measurements

    # As COMET's older transformers saved it. Ours would build the encoder's tokenizer anew, in its own way.
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(model / "encoder" / "tokenizer.json"))
    write_measurements(output, comet_run(scored, tokenizer, translations, corpus, directions, resamples))


@click.command("bertscore")
@_DIRECTIONS
@click.option("--translations", type=INPUT, required=True, help="A run's folder.")
@click.option("--corpus", type=INPUT, required=True)
@click.option("--model", type=INPUT, required=True)
@click.option("--settings", type=Settings("measures.BertScore"), required=True)
@click.option("--resamples", type=int, required=True)
@click.option("--precision", type=PRECISION, required=True)
@click.option("--output", type=OUTPUT, required=True)
@hardware_options
def score_bert(
    directions: list[tuple[str, str]],
    translations: Path,
    corpus: Path,
    model: Path,
    settings: BertScore,
    resamples: int,
    precision: str,
    output: Path,
    device: str,
    threads: int,
) -> None:
    """Measure BERTScore for all directions of a run."""
    from mtdifficulty.difficulty.bertscore import BertScorer
    from mtdifficulty.difficulty.translations import bertscore_run
    from mtdifficulty.metrics.measurement import write_measurements
    from mtdifficulty.models.hardware import set_up

    hardware = set_up(device, precision, threads, output)
    scorer = BertScorer(model, settings.model, settings.layer, hardware.device, hardware.bf16)
    write_measurements(
        output, bertscore_run(scorer, translations, corpus, directions, settings.rows, resamples)
    )


@click.command()
@_DIRECTIONS
@click.option("--folder", type=INPUT, help="The user's translations. With none, each source is copied.")
@click.option("--corpus", type=INPUT, required=True)
@click.option("--output", type=OUTPUT, required=True)
def import_translations(
    directions: list[tuple[str, str]], folder: Path | None, corpus: Path, output: Path
) -> None:
    """Lay out translations that were not decoded here as those of any other system."""
    from mtdifficulty.difficulty import imported

    imported.import_translations(folder, corpus, directions, output)


@click.command()
@click.argument("table", type=INPUT_FILE)
@_DIRECTIONS
@click.option("--system", required=True)
@click.option("--output", type=OUTPUT, required=True)
def import_scores(table: Path, directions: list[tuple[str, str]], system: str, output: Path) -> None:
    """Read a user's table of scores."""
    from mtdifficulty.difficulty.imported import imported_scores
    from mtdifficulty.files import write_table

    write_table(output, imported_scores(table, system, directions))


@click.command()
@click.argument("parts", nargs=-1, type=INPUT)
@click.option(
    "--root", type=OUTPUT, required=True, help="The folder that holds the parts, a subfolder a system."
)
@click.option("--corpus", type=INPUT, help="The study's, where it has one.")
@click.option(
    "--own-corpus",
    type=(str, str, str, INPUT),
    multiple=True,
    help="A system, source and target that are scored on another corpus, and its folder.",
)
@click.option("--epochs", type=INPUT_FILE, required=True)
@click.option("--settings", type=Settings("measures.Scoring"), required=True)
@click.option(
    "--output", type=(OUTPUT, OUTPUT, OUTPUT), required=True, help="Scores, sentences and resamples."
)
def score_tables(
    parts: tuple[Path, ...],
    root: Path,
    corpus: Path | None,
    own_corpus: tuple[tuple[str, str, str, Path], ...],
    epochs: Path,
    settings: Scoring,
    output: tuple[Path, ...],
) -> None:
    """Gather the scoring jobs' results, and add the measures of effort."""
    from mtdifficulty.difficulty.corpora import own_test_sets
    from mtdifficulty.difficulty.tables import gather_scores
    from mtdifficulty.files import read_result

    gather_scores(
        parts, root, read_result(epochs), settings, output, own_test_sets(root.parent, corpus, own_corpus)
    )


COMMANDS = [score]
STEPS = [
    score_surface,
    score_whole_run,
    comet_means,
    score_bert,
    import_translations,
    import_scores,
    score_tables,
]
