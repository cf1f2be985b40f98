"""Many short turns, as in CoStEP: `mtdifficulty align --documents` against hunalign's batch mode.

Both are timed as whole processes, with their start-up. hunalign is spared the tokenizing and the writing of
its input files. The turns are real sentences, of which known ones are merged or left out.
"""

import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from inputs import demo_text
from timing import Timing, timed

from mtdifficulty.corpus.alignment import hunalign
from mtdifficulty.files import write_lines

LANGUAGES = ["en", "sv"]
TURNS = 40_000
MEAN_SENTENCES = 10
MERGED, LEFT_OUT = 0.03, 0.01
LEAST_AGREEMENT = 0.9

Turn = list[str]
Pairs = set[tuple[int, int]]  # one-to-one links, which are what a study keeps, by sentence number


def run(threads: int) -> Timing:
    sources, targets, planted = _turns()
    work = f"{TURNS:,} turns of {sum(map(len, sources)):,} sentences in all, on one thread"
    with tempfile.TemporaryDirectory() as folder:
        _ours(sources[:2], targets[:2], Path(folder))  # the first run after an install compiles
        found, ours = _ours(sources, targets, Path(folder))
        if not shutil.which("hunalign"):
            return Timing("hunalign", ours, None, f"{work}; F1 {_f1(found, planted):.3f}")
        expected, theirs = _peer(sources, targets, Path(folder))
    agreement, own, other = _f1(found, expected), _f1(found, planted), _f1(expected, planted)
    note = (
        f"{work}; F1 of the one-to-one links {own:.3f}, hunalign's {other:.3f}, between both {agreement:.3f}"
    )
    if agreement < LEAST_AGREEMENT or own < other:
        raise SystemExit(f"align: {note}.")
    return Timing("hunalign", ours, theirs, note)


def _turns() -> tuple[list[Turn], list[Turn], Pairs]:
    rows = [row for row in zip(*demo_text(LANGUAGES).values(), strict=True) if len(row[0].split()) >= 12]
    rng, sources, targets, planted, i, j = random.Random(1), [], [], set(), 0, 0
    for _ in range(TURNS):
        chosen = rng.sample(rows, 1 + min(int(rng.expovariate(1 / (MEAN_SENTENCES - 0.5))), 80))
        target: Turn = []
        alone = {}  # by translated sentence, its one original
        for number, (_, translation) in enumerate(chosen):
            luck = rng.random() if target else 1
            if luck < MERGED and alone.get(len(target) - 1) == number - 1:
                target[-1] += f" {translation}"
                del alone[len(target) - 1]
            elif luck >= MERGED + LEFT_OUT:
                alone[len(target)] = number
                target.append(translation)
        sources.append([original for original, _ in chosen])
        targets.append(target)
        planted |= {(i + own, j + other) for other, own in alone.items()}
        i, j = i + len(chosen), j + len(target)
    return sources, targets, planted


def _ours(sources: list[Turn], targets: list[Turn], folder: Path) -> tuple[Pairs, float]:
    numbers = []  # for each file, from a line as the command names it to its sentence
    for name, turns in (("a", sources), ("b", targets)):
        lines = [line for turn in turns for line in [*turn, ""]]
        write_lines(folder / name, lines)
        filled = (f"[{n}]" for n, line in enumerate(lines) if line)
        numbers.append({line: sentence for sentence, line in enumerate(filled)})
    output, seconds = _timed_command(
        [sys.executable, "-m", "mtdifficulty", "align", "a", "b", "--documents"], folder
    )
    links = (link.split(":") for link in output.splitlines())
    return {(numbers[0][a], numbers[1][b]) for a, b in links if a in numbers[0] and b in numbers[1]}, seconds


def _peer(sources: list[Turn], targets: list[Turn], folder: Path) -> tuple[Pairs, float]:
    pairs = [
        (hunalign.input_lines([a]), hunalign.input_lines([b])) for a, b in zip(sources, targets, strict=True)
    ]
    _, seconds = _timed_command(hunalign.write_batch(folder, pairs), folder)
    links = hunalign.read_links(folder, pairs)
    single = links.one_to_one
    return set(zip(links.source[single].tolist(), links.target[single].tolist(), strict=True)), seconds


def _timed_command(command: list[str], folder: Path) -> tuple[str, float]:
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True, "check": True}
    return timed(lambda: subprocess.run(command, cwd=folder, **options).stdout)


def _f1(found: Pairs, expected: Pairs) -> float:
    return 2 * len(found & expected) / (len(found) + len(expected))
