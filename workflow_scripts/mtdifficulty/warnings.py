"""What undermines a result. Any step may call `warn`; tables/warnings.csv and the findings show it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Literal

from mtdifficulty.files import read_result, write_rows, write_table

Finding = Literal["difficulty", "similarity", "sentences", "properties", "finetuning"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StudyWarning:
    kind: str  # a stable name that scripts can filter by, such as "short_outputs"
    message: str  # whole sentences that name what is concerned, since the findings show nothing else
    finding: Finding = "difficulty"  # the one that it is shown beside
    system: str = ""
    source: str = ""
    target: str = ""
    language: str = ""
    metric: str = ""
    measure: str = ""


COLUMNS = [field.name for field in fields(StudyWarning)]
_recordings: list[list[StudyWarning]] = []


def warn(kind: str, message: str, finding: Finding = "difficulty", **concerns: str) -> None:
    """Logs the warning, and records it. Call it in the step's own process, not in a pool's worker."""
    log.warning("Warning: %s", message)
    for recording in _recordings:
        recording.append(StudyWarning(kind, message, finding, **concerns))


@contextmanager
def recorded(path: Path | None = None) -> Iterator[list[StudyWarning]]:
    """The warnings of a block. If it succeeds they are written to `path`, also where there are none."""
    recording: list[StudyWarning] = []
    _recordings.append(recording)
    try:
        yield recording
    finally:
        _recordings.pop()
    if path:
        write_rows(path, COLUMNS, map(astuple, recording))


def gather_warnings(parts: Sequence[Path], /, output: Path) -> None:
    """Joins the jobs' warnings into one table, each once."""
    import pandas as pd  # every step imports this module

    write_table(
        output, pd.concat([pd.DataFrame(columns=COLUMNS), *map(read_result, parts)]).drop_duplicates()
    )
