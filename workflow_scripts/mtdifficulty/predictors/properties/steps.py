"""The steps that measure language properties, from files to tables."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.arguments import Grid, Words
from mtdifficulty.config.properties import FERTILITY, LOG, Properties
from mtdifficulty.files import read_lines, read_result, write_table
from mtdifficulty.files.checksums import verified_checksum
from mtdifficulty.files.results import write_tables
from mtdifficulty.predictors import treebank
from mtdifficulty.predictors.properties import dependency_order, lexical_richness, morphology
from mtdifficulty.predictors.properties import values as properties
from mtdifficulty.predictors.properties.measured import Measured
from mtdifficulty.predictors.properties.table import read_property_table
from mtdifficulty.predictors.properties.values import Property
from mtdifficulty.predictors.similarity import first_few
from mtdifficulty.predictors.typology.genealogy import genealogy_table
from mtdifficulty.warnings import warn


def measure_treebank(paths: Sequence[Path]) -> pd.DataFrame:
    """`property,value,note` for the files of one treebank. A folder stands for its CoNLL-U files."""
    trees = [
        sentence.tokens for path in treebank.conllu_files(paths) for sentence in treebank.read_conllu(path)
    ]
    measured = morphology.complexity(trees) | dependency_order.word_order(trees)
    return pd.DataFrame(
        [(name, *found) for name, found in measured.items()], columns=["property", "value", "note"]
    )


def write_treebank_measures(paths: Sequence[Path], /, output: Path) -> None:
    """Measures a treebank's morphological complexity and word order."""
    write_table(output, measure_treebank(paths))


def measure_fertility(system: str, languages: Sequence[tuple[str, Path, Path]], output: Path) -> None:
    """Measures subwords per word, from each language's code, its tokenizer and its text."""
    tokenizers = {model: _subword_counter(model) for model in {model for _, model, _ in languages}}
    rows = []
    for code, model, text in languages:
        lines = read_lines(text)
        value = lexical_richness.fertility(tokenizers[model](lines), lexical_richness.words(lines))
        origin, note = (None, "the test set has no words") if math.isnan(value) else ("corpus", "")
        rows.append(Property(system, None, code, FERTILITY, value, origin, note))
    write_table(output, pd.DataFrame(rows))


def _subword_counter(model: Path) -> Callable[[list[str]], int]:
    if model.is_dir():
        from mtdifficulty.models.hub.loading import load_tokenizer

        tokenizer = load_tokenizer(model)
        # An OPUS-MT model has other subwords for its target than for its source.
        split = tokenizer.spm_target.encode if hasattr(tokenizer, "spm_target") else tokenizer.tokenize
        return lambda lines: sum(len(split(line)) for line in lines)
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=model.read_bytes())
    return lambda lines: sum(map(len, processor.encode(lines, num_threads=1)))


@dataclass(frozen=True, kw_only=True)
class PropertyJob(Grid):
    settings: Properties
    texts: Mapping[str, Path]  # each target's test file
    treebanks: Mapping[str, Path]  # this and the next are the tables of the two steps above
    fertility: Sequence[Path]
    covers: Mapping[str, Words]  # by system
    table: Path | None = None
    uriel_fill: bool = False


def write_properties(job: PropertyJob, tables: Path) -> None:
    """Writes properties.csv and genealogy.csv."""
    write_tables(tables, properties=gather_properties(job), genealogy=genealogy_table(job.targets))


def gather_properties(job: PropertyJob) -> pd.DataFrame:
    directions, settings, table = job.directions, job.settings, job.table
    targets = list(dict.fromkeys(target for _, target in directions))
    computed: dict[str, dict[str, Measured]] = defaultdict(dict)
    for code, path in job.texts.items():
        computed[code] |= properties.text_properties(read_lines(path), settings.window)
    for code, path in job.treebanks.items():
        rows = read_result(path).fillna({"note": ""}).itertuples(index=False)
        computed[code] |= {name: Measured(value, note) for name, value, note in rows}
    listed = None
    if table is not None:
        verified_checksum(table, settings.sha256)
        listed = read_property_table(table, settings.own_terms)
        for name in listed.select_dtypes(exclude="number").columns:
            if LOG + name in settings.terms:
                raise UserError(f"properties.terms: {name} holds categories, so it has no logarithm.")
    found = [
        *properties.pair_properties(directions, job.uriel_fill),
        *properties.target_properties(targets, listed, computed, settings.prefer == "table"),
        *(() if listed is None else properties.target_categories(targets, listed)),
        *(
            row
            for system, codes in job.covers.items()
            for row in properties.model_coverage(system, codes, targets)
        ),
    ]
    gathered = pd.concat([pd.DataFrame(found), *map(read_result, job.fertility)], ignore_index=True)
    _warn_of_origins(gathered, settings)
    return gathered


def _warn_of_origins(table: pd.DataFrame, settings: Properties) -> None:
    """For the regression's terms, on which the findings rest."""
    terms = table[table["property"].isin([term.removeprefix(LOG) for term in settings.terms])]
    for name, rows in terms.groupby("property", sort=False):
        if rows["origin"].nunique() > 1:
            warn(
                "property_origins_mixed",
                f"Some targets take {name} from the table and others from your treebanks. The two agree only "
                "roughly, so its effect may partly be that of their difference.",
                "properties",
            )
        elif (
            settings.prefer == "table"
            and rows["in_table"].notna().any()
            and "table" not in set(rows["origin"])
        ):
            lacking = list(rows.loc[rows["in_table"].isna(), "target"])
            warn(
                "property_values_unused",
                f"The table lacks {name} for {first_few(lacking)}, so none of its values is used: all are "
                "measured on the test set, since ratios from two texts do not compare.",
                "properties",
            )
