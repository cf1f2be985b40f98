"""From a corpus's rows to train, valid and test, with no held-out sentence in train."""

import hashlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.config.corpus import Corpus
from mtdifficulty.corpus.checks import Finding
from mtdifficulty.corpus.rows import EMPTY, SPLITS, ParallelText, by_language

_HELD_OUT = ("test", "valid")


@dataclass(frozen=True)
class Splits:
    rows: dict[str, pd.DataFrame]  # a split's rows, indexed by their position in the corpus
    limiting_language: str | None
    findings: list[Finding]  # where the result is not quite what the config says
    test_rows_left_out: list[int]  # of a ready-made test set, counting from 1


def make_splits(text: ParallelText, settings: Corpus, seed: int, trains: bool = True) -> Splits:
    """Every lost row is entered in `text.steps`. A study that `trains` needs rows in all three splits."""
    splitter = _Splitter(text, settings, seed)
    splitter.adopt_given_splits()
    splitter.drop_empty()
    if settings.deduplicated:
        splitter.drop_duplicates()
    if settings.balanced:
        splitter.keep_originals()
    for split in _HELD_OUT:
        splitter.hold_out(split, required=trains or split == "test")
    splitter.drop_held_out_documents()
    splitter.drop_leakage()
    limiting = splitter.balance_train() if settings.balanced else None
    if settings.train:
        splitter.cap_train(settings.train)
    rows = {split: splitter.rows[splitter.rows["split"] == split] for split in SPLITS}
    if trains and rows["train"].empty:
        raise splitter.too_few("no row is left for train")
    return Splits(rows, limiting, splitter.findings, splitter.test_rows_left_out)


def shuffle_keys(names: pd.Series, seed: int) -> np.ndarray:
    """A random order in which a name's rank depends on no other name, so a lost row moves no other."""
    digests = (hashlib.blake2b(f"{seed} {name}".encode(), digest_size=8).digest() for name in names.tolist())
    return np.frombuffer(b"".join(digests), ">u8").astype(np.uint64)


class _Splitter:
    def __init__(self, text: ParallelText, settings: Corpus, seed: int) -> None:
        self.text = text
        self.settings = settings
        self.findings: list[Finding] = []
        self.given: set[str] = set()
        self.test_rows_left_out: list[int] = []
        self.originals = settings.original_languages(text.languages)
        rows = text.rows
        units = ("document " + rows["document"]).where(rows["document"] != "", rows["id"])
        self.rows = rows.assign(unit_rank=shuffle_keys(units, seed), rank=shuffle_keys(rows["id"], seed))

    def _keys(self, chosen: pd.Series | None = None) -> pd.DataFrame:
        return self.text.keys.loc[self.rows.index if chosen is None else self.rows.index[chosen]]

    def _in_train(self) -> pd.Series:
        return self.rows["split"] == "train"

    def _drop(self, step: str, lost: pd.Series, reason: str, detail: str = "") -> None:
        self.text.steps.lose(step, lost.sum(), reason, detail)
        self.rows = self.rows.drop(lost.index[lost])

    def _warn(self, rows: int, message: str) -> None:
        self.findings.append(Finding("splits", int(rows), message))

    def too_few(self, problem: str) -> UserError:
        originals = self.rows["original_language"].value_counts().reindex(self.originals, fill_value=0)
        counts = ", ".join(f"{language} {count:,}" for language, count in originals.items())
        detail = f"\nRows by original language: {counts}" if self.settings.balanced else ""
        return UserError(f"Too few rows: {problem}.{detail}\n{self.text.steps}")

    def adopt_given_splits(self) -> None:
        """Rows with no ready-made split start in train, from which the missing splits are drawn."""
        split = self.rows["split"].where(self.rows["split"] != "", "train")
        if self.settings.test_on_dev:
            if "valid" not in set(split):
                raise UserError("corpus.test_on_dev is set, but the corpus has no ready-made dev set.")
            split = split.replace({"valid": "test", "test": "valid"})
        if self.settings.resplit:
            split[:] = "train"
        elif "train" not in set(split) and self.settings.valid and "valid" in set(split):
            self._warn(
                (split == "valid").sum(),
                "The corpus has no training set, so train and valid are drawn from its dev set.",
            )
            split = split.replace("valid", "train")
        self.rows["split"] = split
        self.given = set(split) - {"train"}
        if self.given and self.settings.balanced:
            raise UserError(
                "Ready-made splits cannot be balanced. Set corpus.resplit: true to draw new ones."
            )

    def drop_empty(self) -> None:
        empty = self._keys() == EMPTY
        lost = empty.any(axis=1)
        for split in sorted(self.given):
            if len(places := self.rows["place"][lost & (self.rows["split"] == split)]):
                self._warn(
                    len(places),
                    f"{len(places):,} rows of the ready-made {split} set are left out of every language, "
                    f"being empty or a placeholder in one: {'; '.join(places[:10])}.",
                )
        self.test_rows_left_out = (np.flatnonzero(lost[self.rows["split"] == "test"]) + 1).tolist()
        marked = self.text.placeholders
        blank = empty & ~marked
        self._drop("not empty", blank.any(axis=1), "empty in some language", by_language(blank))
        if (marked := marked.loc[self.rows.index]).any(axis=None):
            reason = "a mark of missing text in some language"
            self._drop("no placeholders", marked.any(axis=1), reason, by_language(marked))

    def drop_duplicates(self) -> None:
        repeats = self._keys(self._in_train()).duplicated()
        self._drop("no duplicates", repeats, "the same as an earlier row in every language")

    def keep_originals(self) -> None:
        originals = self.rows["original_language"]
        if len(originals) and (originals == "").all():
            raise UserError("corpus.balance needs original languages, and the corpus gives none.")
        other = ~originals.isin(self.originals)
        counts = originals[other].replace("", "unknown").value_counts().sort_index()
        detail = ", ".join(f"{language} {count:,}" for language, count in counts.items())
        self._drop("original language", other, "not among the original languages to balance", detail)

    def hold_out(self, split: str, required: bool) -> None:
        size = getattr(self.settings, split)
        if split in self.given:
            rows = (self.rows["split"] == split).sum()
            if not rows:
                raise self.too_few(f"none is left of the ready-made {split} set")
            if size not in (None, rows):
                self._warn(
                    rows,
                    f"corpus.{split} is {size:,}, but the ready-made {split} set of {rows:,} rows is used "
                    "as it is. Set corpus.resplit: true to draw a new one.",
                )
        elif size is not None:
            self._draw(split, self._quotas(split, size))
        elif required:
            raise UserError(
                f"The corpus has no ready-made {split} set. Set corpus.{split} to a number of rows."
            )

    def _quotas(self, split: str, size: int) -> Counter[str]:
        if not self.settings.balanced:
            return Counter({"": size})
        each, rest = divmod(size, len(self.originals))
        if not each:
            raise UserError(
                f"corpus.{split} is {size}, less than a row for each of {', '.join(self.originals)}."
            )
        if rest:
            self._warn(
                rest, f"{split} has {size - rest:,} rows, not {size:,}: {each:,} from each original language."
            )
        return Counter(dict.fromkeys(self.originals, each))

    def _draw(self, split: str, wanted: Counter[str]) -> None:
        """Whole documents in random order, skipping rows that repeat a held-out sentence."""
        rows, held = self.rows, ~self._in_train()
        taken_documents = set(rows["document"][held]) - {""}
        free = rows[~held & rows["may_hold_out"] & ~rows["document"].isin(taken_documents)]
        # Valid starts from the other end, so that one split's size does not move the other's rows.
        free = free.sort_values(["unit_rank", "rank"], ascending=split == "test")
        groups = free["original_language"].tolist() if self.settings.balanced else [""] * len(free)
        keys = self.text.keys.to_numpy()
        seen = set(self._keys(held).to_numpy().ravel().tolist())
        size, chosen = wanted.total(), []
        for position, group in zip(free.index.tolist(), groups, strict=True):
            if wanted[group] and seen.isdisjoint(sentences := keys[position].tolist()):
                seen.update(sentences)
                wanted[group] -= 1
                chosen.append(position)
                if len(chosen) == size:
                    self.rows.loc[chosen, "split"] = split
                    return
        short = ", ".join(
            f"{count:,} more originally in {group}" for group, count in (+wanted).items() if group
        )
        raise self.too_few(
            f"{split} needs {size:,} rows, and only {len(chosen):,} can be held out for it"
            + (f" (it needs {short})" if short else "")
        )

    def drop_held_out_documents(self) -> None:
        documents, train = self.rows["document"], self._in_train()
        if (documents != "").any():
            lost = train & documents.isin(set(documents[~train]) - {""})
            self._drop("whole documents", lost, "the rest of a document that is in valid or test")

    def drop_leakage(self) -> None:
        train = self._in_train()
        leaks = self._keys(train).isin(np.unique(self._keys(~train).to_numpy()))
        self._drop("no leakage", leaks.any(axis=1), "has a sentence of valid or test", by_language(leaks))

    def balance_train(self) -> str:
        """Cuts every original language to the size of the smallest, which it returns."""
        train = self.rows[self._in_train()]
        counts = train["original_language"].value_counts().reindex(self.originals, fill_value=0)
        limiting, each = str(counts.idxmin()), counts.min()
        if not each:
            raise self.too_few(f"no row originally in {limiting} is left for train")
        surplus = train.sort_values("rank").groupby("original_language").cumcount() >= each
        available = ", ".join(f"{language} {count:,}" for language, count in counts.items())
        reason = f"{limiting} limits train to {each:,} rows from each original language; available"
        self._drop("balanced", surplus, reason, available)
        return limiting

    def cap_train(self, most: int) -> None:
        """A random sample, which holds every smaller one. A balanced corpus stays balanced."""
        train = self.rows[self._in_train()].sort_values("rank")
        groups = len(self.originals) if self.settings.balanced else 1
        if most < groups:
            raise UserError(
                f"corpus.train is {most}, less than one row for each of {', '.join(self.originals)}."
            )
        origins = train["original_language"] if self.settings.balanced else train["split"]
        surplus = train.groupby(origins).cumcount() >= most // groups
        self._drop("capped", surplus, f"corpus.train allows {most:,} training rows")
