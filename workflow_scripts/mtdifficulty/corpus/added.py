"""A language that joins a corpus whose rows are already chosen, and changes no other's training text."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.corpus.checks import Finding
from mtdifficulty.corpus.rows import EMPTY, ParallelText
from mtdifficulty.corpus.splits import Splits


def add_languages(
    text: ParallelText, splits: Splits, added: Mapping[str, ParallelText]
) -> tuple[Splits, dict[str, list[str]]]:
    """Returns the splits, and each added language's sentence for every row of `text`.

    That sentence is empty where the language lacks the row, or where a training row would leak. Only the
    test set loses such rows in all languages, so that all directions are scored on the same rows.
    """
    ids, rows = text.rows["id"], splits.rows
    held_out = rows["valid"].index.union(rows["test"].index)
    sentences, findings = {}, list(splits.findings)
    in_test = pd.Series(True, rows["test"].index)
    for code, own in added.items():
        by_id = pd.DataFrame({"key": own.keys[code], "sentence": own.sentences(code)}).set_axis(
            own.rows["id"].tolist()
        )
        keys = by_id["key"].reindex(ids, fill_value=EMPTY).set_axis(ids.index)
        lacks = keys == EMPTY
        seen = {*keys[held_out], *text.keys.loc[held_out].to_numpy().ravel()}
        leaks = keys.isin(seen) & ~lacks & keys.index.isin(rows["train"].index)
        sentences[code] = by_id["sentence"].reindex(ids).set_axis(ids.index).mask(lacks | leaks, "").tolist()
        in_test &= ~lacks[in_test.index]
        counts = {split: int(lacks[own_rows.index].sum()) for split, own_rows in rows.items()}
        for split, own_rows in rows.items():
            if len(own_rows) and (lacks | leaks)[own_rows.index].all():
                raise UserError(f"corpus.added: {code} has none of the {len(own_rows):,} {split} rows.")
        if lost := sum(counts.values()) + int(leaks.sum()):
            message = (
                f"{code} lacks {counts['train']:,} training and {counts['valid']:,} validation rows, and "
                f"{leaks.sum():,} of its training rows repeat a held-out sentence. Its own directions go "
                f"without these. It lacks {counts['test']:,} test rows, which all directions go without."
            )
            findings.append(Finding("added", lost, message))
    if not in_test.any():
        raise UserError("corpus.added: no test row is in all of the added languages.")
    text.steps.lose("added languages", (~in_test).sum(), "a test row that an added language lacks")
    numbers = range(1, len(in_test) + len(splits.test_rows_left_out) + 1)
    kept = (number for number in numbers if number not in splits.test_rows_left_out)
    newly = [number for number, stays in zip(kept, in_test, strict=True) if not stays]
    return replace(
        splits,
        rows=rows | {"test": rows["test"][in_test]},
        findings=findings,
        test_rows_left_out=sorted([*splits.test_rows_left_out, *newly]),
    ), sentences
