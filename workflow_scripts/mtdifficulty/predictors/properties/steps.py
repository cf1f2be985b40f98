"""The steps that measure language properties, from files to tables."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.config.properties import FERTILITY, LOG, Properties
from mtdifficulty.files import read_lines, read_result
from mtdifficulty.files.checksums import verified_checksum
from mtdifficulty.languages import Direction
from mtdifficulty.predictors import treebank
from mtdifficulty.predictors.properties import dependency_order, lexical_richness, morphology
from mtdifficulty.predictors.properties import values as properties
from mtdifficulty.predictors.properties.measured import Measured
from mtdifficulty.predictors.properties.table import read_property_table
from mtdifficulty.predictors.properties.values import Property
from mtdifficulty.predictors.similarity import first_few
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


def measure_fertility(system: str, languages: Sequence[tuple[str, Path, Path]]) -> pd.DataFrame:
    """From each language's code, its SentencePiece model or a pretrained model's folder, and its text."""
    tokenizers = {model: _subword_counter(model) for model in {model for _, model, _ in languages}}
    rows = []
    for code, model, text in languages:
        lines = read_lines(text)
        value = lexical_richness.fertility(tokenizers[model](lines), lexical_richness.words(lines))
        origin, note = (None, "the test set has no words") if math.isnan(value) else ("corpus", "")
        rows.append(Property(system, None, code, FERTILITY, value, origin, note))
    return pd.DataFrame(rows)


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


def gather_properties(
    directions: Sequence[Direction],
    settings: Properties,
    table: Path | None,
    texts: Mapping[str, Path],
    treebanks: Mapping[str, Path],
    fertility: Sequence[Path],
    covers: Mapping[str, Sequence[str]],
    uriel_fill: bool,
) -> pd.DataFrame:
    """properties.csv. `treebanks` and `fertility` are the tables of the two steps above."""
    targets = list(dict.fromkeys(target for _, target in directions))
    computed: dict[str, dict[str, Measured]] = defaultdict(dict)
    for code, path in texts.items():
        computed[code] |= properties.text_properties(read_lines(path), settings.window)
    for code, path in treebanks.items():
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
        *properties.pair_properties(directions, uriel_fill),
        *properties.target_properties(targets, listed, computed, settings.prefer == "table"),
        *(() if listed is None else properties.target_categories(targets, listed)),
        *(
            row
            for system, codes in covers.items()
            for row in properties.model_coverage(system, codes, targets)
        ),
    ]
    gathered = pd.concat([pd.DataFrame(found), *map(read_result, fertility)], ignore_index=True)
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
