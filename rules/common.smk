# What the rules share. Each takes its paths from `paths`, and all else from `plan`, `study` and `machine`.

from mtdifficulty import WORKFLOW
from mtdifficulty.arguments import format_directions
from mtdifficulty.workflow.paths import WEIGHTS, model_files
from mtdifficulty.workflow.plan.scratch import DECODING_VERSION, TRAINING_VERSION
from mtdifficulty.workflow.session import STEP
from mtdifficulty.workflow.wiring import AfterSplit, files_in, growing, one_of, options, untracked

HARDWARE = f"--device {machine.device} --threads"
after_split = AfterSplit(checkpoints, plan.corpus.files)


wildcard_constraints:
    language=one_of(study.languages),
    source=one_of(study.languages),
    target=one_of(study.languages),
    run=one_of(plan.scoring.runs),
    seed=r"\d+",
    beam=r"[1-9]\d*",
