"""COMET's scores of directions and resamples, from those of sentences by envs/scripts/comet_score.py."""

import json
from pathlib import Path

import numpy as np
from transformers import PreTrainedTokenizerFast

from mtdifficulty.difficulty.job import Scores, ScoringJob
from mtdifficulty.difficulty.legibility import where_readable
from mtdifficulty.metrics.bootstrap import mean_measurement
from mtdifficulty.metrics.measurement import Measurement, reading_result, write_measurements


def comet_means(scored: Path, /, job: ScoringJob, model: Path) -> None:
    """Averages COMET's scores of sentences. `model` is the folder that comet_score.py fetched."""
    # As COMET's older transformers saved it. Ours would build the encoder's tokenizer anew, in its own way.
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(model / "encoder" / "tokenizer.json"))
    means: dict[str, dict[str, Measurement]] = {target: {} for target in job.targets}
    with reading_result(scored):
        record = json.loads(scored.read_bytes())
        for pair, values in record["scores"].items():
            source, target = pair.split(":")
            means[target][source] = mean_measurement(np.array(values), record["signature"], job.resamples)
    scores: Scores = {}
    for target, found in means.items():
        readable = where_readable(tokenizer, job.test_set(target), found, found.copy)
        scores |= job.completed(target, {source: {"comet": m} for source, m in readable.items()}, ["comet"])
    write_measurements(job.output, scores)
