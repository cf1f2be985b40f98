"""The users' commands for stages.py, each as a process of its own on a small input."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from inputs import demo_text

from mtdifficulty import WORKFLOW
from mtdifficulty.files import write_lines

_ROWS = 400
_FORTY = """name: forty
corpus: {format: lines, source: corpus}
languages: [ar, bg, ca, cs, da, de, el, en, es, et, eu, fa, fi, fr, he, hi, hr, hu, id, is,
            it, ja, ko, lt, lv, nb, nl, pl, pt, ro, ru, sk, sl, sv, sw, ta, th, tr, uk, vi]
"""
_SENTENCE = """1\tThe\tthe\tDET\t_\tDefinite=Def|PronType=Art\t3\tdet\t_\t_
2\tfishing\tfishing\tNOUN\t_\tNumber=Sing\t3\tcompound\t_\t_
3\tfleet{0}\tfleet{0}\tNOUN\t_\tNumber=Sing\t4\tnsubj\t_\t_
4\tneeds\tneed\tVERB\t_\tMood=Ind|Tense=Pres|VerbForm=Fin\t0\troot\t_\t_
5\trules\trule\tNOUN\t_\tNumber=Plur\t4\tobj\t_\t_
6\t.\t.\tPUNCT\t_\t_\t4\tpunct\t_\t_
"""


def command(folder: Path, *arguments: object) -> Callable[[], object]:
    """The work of running mtdifficulty in that folder."""
    words = [sys.executable, "-m", "mtdifficulty", *map(str, arguments)]
    return partial(subprocess.run, words, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def write_treebank(path: Path, words: int) -> Path:
    write_lines(path, map(_SENTENCE.format, range(words // 6)))
    return path


def _prepare(arguments: list[object], folder: Path, _scale: float) -> Callable[[], object]:
    if not (inputs := folder.parent / "inputs").exists():
        for language, lines in demo_text(["da", "sv", "en"]).items():
            write_lines(inputs / "corpus" / f"{language}.txt", lines[:_ROWS])
        write_treebank(inputs / "en.conllu", 25 * _ROWS)
        (inputs / "forty.yaml").write_text(_FORTY)
    return command(inputs, *arguments)


_ARGUMENTS: dict[str, list[object]] = {
    "--help": [],
    "align": ["corpus/da.txt", "corpus/sv.txt"],
    "check": ["corpus"],
    "correlate": [WORKFLOW / "reference" / f"ploeger-{name}.csv" for name in ("scores", "similarity")],
    "indicators": ["en.conllu"],
    "init": [],
    "plan": [],
    "run": ["--dry-run", "--quiet", "all"],
    "score": ["corpus/sv.txt", "--reference", "corpus/da.txt"],
    "similarity": ["da", "nl", "en", "fi", "fr", "it", "sv", "pt"],
    "treebank": ["en.conllu"],
}
COMMANDS = {
    f"command_{name.strip('-')}": partial(_prepare, [name, *arguments])
    for name, arguments in _ARGUMENTS.items()
}
COMMANDS["command_run_40_languages"] = partial(
    _prepare, ["run", *_ARGUMENTS["run"], "--configfile", "forty.yaml"]
)
