"""A recipe as the command lines of fairseq-preprocess, fairseq-train and fairseq-generate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mtdifficulty import UserError
from mtdifficulty.config.systems import Model, Recipe, Training
from mtdifficulty.files import write_lines
from mtdifficulty.models.engine.batches import Sentences
from mtdifficulty.models.engine.beam_search import LENGTH_LIMIT, Hypothesis, LengthLimit
from mtdifficulty.models.engine.run_files import Pairs
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.fairseq.process import Groups, Worker
from mtdifficulty.models.fairseq.weights import to_fairseq
from mtdifficulty.models.subwords import SPECIALS

Options = dict[str, object]  # True is a flag, and False leaves the option out
_DECODING_TOKENS = 20_000  # hypotheses times source length


@dataclass(frozen=True)
class Report:
    """fairseq-train after an epoch; epoch 0 is the untrained model. Losses are as in `progress.Epoch`."""

    epoch: int
    train_loss: float
    valid_loss: float
    outputs: list[list[int]]  # the validation set's translation
    updates: int
    next_rate: float
    batch_sizes: list[int]
    seconds: float
    train_seconds: float  # without validation
    state: Groups


def _command(name: str, options: Options, *arguments: str) -> list[str]:
    words = [name, *arguments]
    for option, value in ({"source-lang": "source", "target-lang": "target"} | options).items():
        if value is not False:
            words += [f"--{option}"] if value is True else [f"--{option}", str(value)]
    return words


def _model_options(worker: Worker, model: Model, longest: int, limit: LengthLimit) -> Options:
    """What training and decoding share. No sentence and no output is too long for the positions."""
    options: Options = {
        "task": "recorded_translation",
        "arch": "transformer",
        "encoder-layers": model.encoder_layers,
        "decoder-layers": model.decoder_layers,
        "share-decoder-input-output-embed": model.tie_output,
        "dropout": model.dropout,
        "max-source-positions": longest,
        "max-target-positions": limit.ratio * longest + limit.extra + 1,
        "cpu": worker.device == "cpu",
        "distributed-world-size": 1,
        "num-workers": 0,
        "log-format": "simple",
    }
    for side in ("encoder", "decoder"):
        options[f"{side}-embed-dim"] = model.width
        options[f"{side}-ffn-embed-dim"] = model.feed_forward
        options[f"{side}-attention-heads"] = model.heads
        options[f"{side}-normalize-before"] = model.norm == "pre"
    return options


def _training_options(settings: Training) -> Options:
    schedulers = {"fixed": "fixed", "inverse_sqrt": "inverse_sqrt", "linear": "polynomial_decay"}
    return {
        "criterion": "label_smoothed_cross_entropy",
        "label-smoothing": settings.label_smoothing,
        "optimizer": "adam",
        "adam-betas": settings.betas,
        "use-old-adam": True,  # fairseq's own, even where Apex is installed
        "lr": settings.learning_rate,
        "lr-scheduler": schedulers[settings.schedule],
        "warmup-updates": settings.warmup_updates,
        "total-num-update": 1 if settings.schedule == "linear" else False,  # the worker sets the real number
        "max-tokens": settings.batch_tokens,
        "max-epoch": settings.max_epochs,
    }


def _preprocess(
    worker: Worker, vocabularies: tuple[int | None, int], splits: Mapping[str, Mapping[str, Sentences]]
) -> None:
    """`splits` holds each split's "source" and "target". Subwords are written as their ids."""
    for side, size in zip(("source", "target"), vocabularies, strict=True):
        assert size is not None
        write_lines(worker.folder / f"dict.{side}.txt", (f"{number} 1" for number in range(SPECIALS, size)))
    options: Options = {"srcdict": "dict.source.txt", "tgtdict": "dict.target.txt", "destdir": "."}
    for split, sides in splits.items():
        options |= {f"{split}pref": split, "only-source": "target" not in sides}
        for side, sentences in sides.items():
            lines = (" ".join(map(str, sentence[:-1])) for sentence in sentences)  # fairseq adds the EOS
            write_lines(worker.folder / f"{split}.{side}", lines)
    worker.send({"command": _command("fairseq-preprocess", options)})
    worker.receive()


def train(
    worker: Worker,
    pairs: tuple[Pairs, Pairs],
    vocabularies: tuple[int | None, int],
    recipe: Recipe,
    seed: int,
    should_continue: Callable[[Report], bool],
    start: tuple[int, Groups] | None = None,
) -> None:
    """Trains on the first pairs and validates on the second, for as long as `should_continue` is true.

    `start` is a report's epoch and state. Raises FloatingPointError where a gradient is not a number.
    """
    settings = recipe.training
    splits = {
        split: {"source": part.sources or [], "target": part.targets}
        for split, part in zip(("train", "valid"), pairs, strict=True)
    }
    _preprocess(worker, vocabularies, splits)
    longest = max(len(row) for sides in splits.values() for side in sides.values() for row in side)
    options = _model_options(worker, recipe.model, longest, LENGTH_LIMIT) | _training_options(settings)
    options |= {"max-tokens-valid": max(longest, settings.batch_tokens), "seed": seed}
    done, state = start or (0, {})
    command = _command("fairseq-train", options, ".")
    decoding = {"beam": settings.validation_beam, **LENGTH_LIMIT._asdict()}
    worker.send({"command": command, "done": done, "decoding": decoding}, state)
    while True:
        message, state = worker.receive()
        if "report" not in message:
            break
        report = Report(**message["report"], state=state)
        sizes = report.batch_sizes
        if report.updates != report.epoch * len(sizes) or sum(sizes) != len(pairs[0].targets):
            raise UserError(
                f"fairseq left out training pairs in epoch {report.epoch}, as it does when memory runs out. "
                "Lower training.batch_tokens, or use a larger GPU."
            )
        worker.send({"go_on": should_continue(report)})
    if message["diverged"]:
        raise FloatingPointError


def generate(worker: Worker, model: Transformer, sources: Sentences, beam: int) -> list[Hypothesis]:
    """The best hypothesis for each source, in input order."""
    return timed_generate(worker, model, sources, beam, LENGTH_LIMIT)[0]


def timed_generate(
    worker: Worker,
    model: Transformer,
    sources: Sentences,
    beam: int,
    limit: LengthLimit,
    budget: int = _DECODING_TOKENS,
) -> tuple[list[Hypothesis], float]:
    """As `generate`, and the seconds that the search took."""
    _preprocess(worker, model.vocabularies, {"test": {"source": sources}})
    longest = max(map(len, sources))
    options = _model_options(worker, model.settings, longest, limit)
    options |= {
        "path": "sent",
        "beam": beam,
        "max-tokens": max(longest, budget // beam),
        "quiet": True,
    }
    request = {
        "command": _command("fairseq-generate", options, "."),
        "decoding": {"beam": beam, **limit._asdict()},
    }
    worker.send(request, {"model": to_fairseq(model.state_dict())})
    answer, _ = worker.receive()
    found = [Hypothesis(*output) for output in answer["outputs"]]
    if len(found) != len(sources):
        raise UserError(f"fairseq translated {len(found)} of {len(sources)} sentences.")
    return found, answer["seconds"]
