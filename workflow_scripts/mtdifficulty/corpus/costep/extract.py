"""From CoStEP's turns to sentences that are one-to-one in every language (Ploeger et al., section 3.2).

Sessions are split into sentences one by one and kept on disk. They are then aligned in batches of one
original language, so memory does not grow with the corpus, and neither the number of processes nor the order
of an archive changes the result.
"""

import logging
import pickle
import tempfile
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from mtdifficulty import files
from mtdifficulty.arguments import Words
from mtdifficulty.corpus.alignment import aligner_named
from mtdifficulty.corpus.alignment.documents import Document, check_size, sentences_of
from mtdifficulty.corpus.costep.sessions import Session, parse_turns, read_sessions
from mtdifficulty.corpus.rows import COPY_CHARACTERS, ParallelText, Steps, describe_rows
from mtdifficulty.corpus.sentences import sentence_splitter
from mtdifficulty.files.checksums import verified_checksum

_CREDIT = "CoStEP (Graën, Batinic and Volk, 2014), from the proceedings of the European Parliament"
_BATCH_SENTENCES = 30_000
_TURN_STEPS = {
    "turns with speech": "no speech in the study's languages",
    "turns with a known original": "the original language is not given, or is no language code",
    "turns from the chosen languages": "spoken in another language",
    "turns in every language": "no speech in some language",
}
_ROW_STEPS = {
    "one-to-one": "split, merged or left out in some language",
    "sure links": "a doubtful link in some language",
    "translated": "the original's text stands in for a translation",
}

Task = TypeVar("Task")
Result = TypeVar("Result")
# (step, "") counts what a step lost, and (step, language) the part that a language had in it.
Losses = Counter[tuple[str, str]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    languages: tuple[str, ...]
    originals: tuple[str, ...]
    aligner: str


class _Part(NamedTuple):
    """The turns of one session that were spoken in one language."""

    original: str
    session: str
    sentences: int
    path: Path


def align_costep(
    source: Path,
    /,
    languages: Words,
    originals: Words,
    output: Path,
    aligner: Literal["builtin", "hunalign"] = "builtin",
    sha256: str = "",
    threads: int = 1,
) -> None:
    """Extracts the sentences of CoStEP that are one-to-one in all these languages."""
    if sha256:
        verified_checksum(source, sha256)
    extract(source, Plan(tuple(languages), tuple(originals), aligner), output, threads)


def extract(source: Path, plan: Plan, output: Path, processes: int) -> None:
    """Writes the folder that `read_extracted` reads."""
    aligner_named(plan.aligner)  # a missing hunalign stops us now, not after the reading
    losses: Losses = Counter()
    with files.atomic_folder(output) as folder, ExitStack() as stack:
        spool = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=folder)))
        parts, turns = [], 0
        splitting = partial(_split_session, plan, spool)
        for found, count, lost in _in_parallel(splitting, enumerate(read_sessions(source)), processes):
            parts += found
            turns += count
            losses += lost
        log.info("Read %s turns", f"{turns:,}")

        texts = [stack.enter_context((folder / f"{code}.txt").open("wb")) for code in plan.languages]
        rows: list[tuple[str, str]] = []
        for names, columns, lost in _in_parallel(partial(_align, plan), _batches(parts), processes):
            for stream, column in zip(texts, columns, strict=True):
                stream.write(column)
            rows += names
            losses += lost
        steps = _account(turns, sum(part.sentences for part in parts), losses)
        log.info("%s", steps)
        files.write_rows(folder / "rows.csv", ["id", "original_language"], rows)
        files.write_table(folder / "steps.csv", steps.table())


def read_extracted(folder: Path, languages: list[str]) -> ParallelText:
    rows = files.read_result(folder / "rows.csv")
    steps = files.read_result(folder / "steps.csv").fillna({"reason": ""})
    return ParallelText(
        languages,
        lambda language: files.read_text(folder / f"{language}.txt").split("\n")[:-1],
        describe_rows(rows["id"].tolist(), original_language=rows["original_language"]),
        Steps(list(steps.itertuples(index=False, name=None))),
        _CREDIT,
        by_position=False,
    )


def _in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task], processes: int) -> Iterator[Result]:
    """In order. `Executor.map` would read all the tasks into memory first."""
    if processes == 1:
        yield from map(work, tasks)
        return
    with ProcessPoolExecutor(processes) as pool:
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(pool.submit(work, task))
            if len(running) > 2 * processes:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _split_session(plan: Plan, spool: Path, task: tuple[int, Session]) -> tuple[list[_Part], int, Losses]:
    number, session = task
    no_speech, unknown, foreign, incomplete = _TURN_STEPS
    losses: Losses = Counter()
    kept: dict[str, list[tuple[str, dict[str, Document]]]] = defaultdict(list)
    turns = list(parse_turns(session, tuple(sorted({*plan.languages, *plan.originals}))))
    for name, original, speech in turns:
        if not speech:
            losses[no_speech, ""] += 1
        elif original is None:
            losses[unknown, ""] += 1
        elif original not in plan.originals:
            losses.update([(foreign, ""), (foreign, original)])
        elif missing := (needed := {*plan.languages, original}) - speech.keys():
            losses.update((incomplete, code) for code in ["", *missing])
        else:
            texts: dict[str, Document] = {c: list(map(sentence_splitter(c), speech[c])) for c in needed}
            for document in texts.values():
                check_size(document, f"{session.place}: the turn {name}", "Take it out.")
            kept[original].append((name, texts))
    parts = []
    for original, documents in kept.items():
        sentences = sum(len(paragraph) for _, texts in documents for paragraph in texts[original])
        parts.append(_Part(original, session.name, sentences, spool / f"{number}-{original}"))
        parts[-1].path.write_bytes(pickle.dumps(documents))
    return parts, len(turns), losses


def _batches(parts: list[_Part]) -> Iterator[list[_Part]]:
    """Of about equal size, so that none is left with too little text to learn a lexicon from."""
    for original in sorted({part.original for part in parts}):
        own = sorted(part for part in parts if part.original == original)
        before = np.cumsum([0, *(part.sentences for part in own)])
        batch = before[:-1] * -(-before[-1] // _BATCH_SENTENCES) // before[-1]
        for number in np.unique(batch):
            yield [own[position] for position in np.flatnonzero(batch == number)]


def _align(plan: Plan, batch: list[_Part]) -> tuple[list[tuple[str, str]], list[bytes], Losses]:
    """Aligns each translation to the original. Returns the rows' ids and origin, and each language's text."""
    original = batch[0].original
    turns = [turn for part in batch for turn in pickle.loads(part.path.read_bytes())]
    documents = {code: [texts[code] for _, texts in turns] for code in {*plan.languages, original}}
    spoken = np.array(sentences_of(documents[original]), object)
    long = np.array([len(sentence) >= COPY_CHARACTERS for sentence in spoken])
    others = [code for code in plan.languages if code != original]
    columns = {original: spoken}
    failed = np.ones((len(_ROW_STEPS), len(others), len(spoken)), bool)
    aligned = aligner_named(plan.aligner)(documents[original], [documents[code] for code in others])
    for number, (code, links) in enumerate(zip(others, aligned, strict=True)):
        single = links.one_to_one
        columns[code] = np.full(len(spoken), "", object)
        columns[code][links.source[single]] = np.array(sentences_of(documents[code]), object)[
            links.target[single]
        ]
        failed[0, number, links.source[single]] = False
        failed[1, number, links.source[single & links.sure]] = False
        failed[2, number] = long & (columns[code] == spoken)

    losses: Losses = Counter()
    kept = np.ones(len(spoken), bool)
    for step, flags in zip(_ROW_STEPS, failed, strict=True):
        losses[step, ""] = int((kept & flags.any(axis=0)).sum())
        losses.update(
            {(step, code): int((kept & own).sum()) for code, own in zip(others, flags, strict=True)}
        )
        kept &= ~flags.any(axis=0)
    ids = [f"{name}/{n + 1}" for name, texts in turns for n in range(sum(map(len, texts[original])))]
    rows = [(ids[position], original) for position in np.flatnonzero(kept)]
    return rows, ["\n".join([*columns[code][kept], ""]).encode() for code in plan.languages], losses


def _account(turns: int, sentences: int, losses: Losses) -> Steps:
    steps = Steps()
    for start, reasons in [
        (("turns", turns, "speaker turns in the source"), _TURN_STEPS),
        (("sentences", sentences, "the sentences of those turns' originals"), _ROW_STEPS),
    ]:
        steps.start(*start)
        for step, reason in reasons.items():
            blamed = [f"{code} {n:,}" for (name, code), n in sorted(losses.items()) if name == step and code]
            steps.lose(step, losses[step, ""], reason, ", ".join(blamed))
    return steps
