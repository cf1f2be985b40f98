"""Runs fairseq-preprocess, -train and -generate in fairseq's environment, at the workflow's request.

Usage: fairseq_worker.py DESCRIPTOR DEVICE THREADS

A message on the descriptor is a JSON object, then an .npz archive. fairseq's checkpoints are pickles, so the
functions that load and save them are replaced here, and weights travel in the messages.
"""

import io
import json
import math
import sys
import time
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from fairseq import checkpoint_utils
from fairseq_cli import generate, preprocess, train
from fairseq_task import RecordedTranslation
from torch import Tensor

Message = dict[str, Any]
Tensors = dict[str, Tensor]  # named <group>/<parameter>, where the group is "model" or one of MOMENTS
MOMENTS = ("exp_avg", "exp_avg_sq")


def send(link: Connection, message: Message, tensors: Tensors | None = None) -> None:
    arrays: dict[str, Any] = {name: tensor.detach().cpu().numpy() for name, tensor in (tensors or {}).items()}
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    link.send_bytes(json.dumps(message).encode())
    link.send_bytes(archive.getbuffer())


def receive(link: Connection) -> tuple[Message, Tensors]:
    message, archive = json.loads(link.recv_bytes()), np.load(io.BytesIO(link.recv_bytes()))
    return message, {name: torch.from_numpy(array) for name, array in archive.items()}


def load_weights(model: torch.nn.Module, tensors: Tensors) -> None:
    for name, parameter in model.named_parameters():
        parameter.detach().copy_(tensors[f"model/{name}"])


def bits_a_token(losses: Iterable[tuple[Tensor, int]]) -> float:
    nats, tokens = zip(*losses, strict=True)
    return float(torch.stack(nats).double().sum()) / sum(tokens) / math.log(2)


class Training:
    """Starts fairseq-train from the given state, reports after each epoch, and stops it when told to."""

    def __init__(self, link: Connection, done: int, tensors: Tensors) -> None:
        self.link, self.done, self.tensors = link, done, tensors

    def load_checkpoint(self, _: Any, trainer: Any, **options: Any) -> tuple[None, Any]:
        iterator = trainer.get_train_iterator(self.done + 1, **options)
        if (schedule := trainer.cfg.lr_scheduler)._name == "polynomial_decay":
            schedule.total_num_update = trainer.cfg.optimization.max_epoch * len(iterator)
        if self.tensors:
            load_weights(trainer.model, self.tensors)
        if self.done:
            # fairseq seeds dropout by the update and shuffling by the epoch, so there is no more state.
            updates = self.done * len(iterator)
            for name, parameter in trainer.model.named_parameters():
                moments = {moment: self.tensors[f"{moment}/{name}"].to(parameter) for moment in MOMENTS}
                trainer.optimizer.optimizer.state[parameter] = {"step": updates, **moments}
            trainer.set_num_updates(updates)
        self.started = time.perf_counter()
        if not self.done:
            self._report(trainer, iterator, 0)
        trainer.task.validation_generator = trainer.task.build_generator([trainer.model])
        return None, iterator

    def validate_and_save(
        self, _: Any, trainer: Any, task: Any, iterator: Any, subsets: Any, end_of_epoch: bool
    ) -> tuple[list[None], bool]:
        if self.link.poll():  # nothing is sent during an epoch, so the other end is gone
            raise EOFError
        return [None], end_of_epoch and not self._report(trainer, iterator, iterator.epoch)

    def _report(self, trainer: Any, iterator: Any, epoch: int) -> bool:
        """Returns whether to go on. Epoch 0 is the untrained model, and is always followed by another."""
        task, train_seconds = trainer.task, time.perf_counter() - self.started
        train.validate(trainer.cfg, trainer, task, iterator, ["valid"])
        report = {
            "epoch": epoch,
            "train_loss": bits_a_token(task.train_losses) if epoch else math.nan,
            "valid_loss": bits_a_token(task.valid_losses.values()),
            "outputs": [tokens for tokens, _, _ in task.outputs_in_order()],
            "updates": trainer.get_num_updates(),
            "next_rate": trainer.get_lr(),
            "batch_sizes": [len(batch) for batch in iterator.frozen_batches],
            "seconds": round(time.perf_counter() - self.started, 3),
            "train_seconds": train_seconds,
        }
        tensors = {}
        for name, parameter in trainer.model.named_parameters():
            state = trainer.optimizer.optimizer.state.get(parameter, {})
            tensors[f"model/{name}"] = parameter
            tensors |= {f"{moment}/{name}": state[moment] for moment in MOMENTS if moment in state}
        send(self.link, {"report": report}, tensors)
        answer, _ = receive(self.link)
        task.forget()
        self.started = time.perf_counter()
        return answer["go_on"]


def run_preprocess(link: Connection, request: Message, tensors: Tensors) -> Message:
    preprocess.cli_main()
    return {}


def run_train(link: Connection, request: Message, tensors: Tensors) -> Message:
    training = Training(link, request["done"], tensors)
    with (
        patch.object(checkpoint_utils, "load_checkpoint", training.load_checkpoint),
        patch.object(train, "validate_and_save", training.validate_and_save),
        patch("fairseq.trainer.NanDetector", nullcontext),  # it crashes before the divergence is reported
    ):
        try:
            train.cli_main()
        except FloatingPointError:
            return {"diverged": True}
    return {"diverged": False}


def run_generate(link: Connection, request: Message, tensors: Tensors) -> Message:
    tasks: list[RecordedTranslation] = []

    def load_model_ensemble(_: Any, task: RecordedTranslation, **__: Any) -> tuple[list[Any], Any]:
        model = task.build_model(main.call_args.args[0])  # from the command line's own options
        load_weights(model, tensors)
        tasks.append(task)
        return [model], SimpleNamespace(task=task.cfg)

    with (
        patch.object(checkpoint_utils, "load_model_ensemble", load_model_ensemble),
        patch.object(generate, "main", wraps=generate.main) as main,
    ):
        generate.cli_main()
    return {"outputs": tasks[0].outputs_in_order(), "seconds": tasks[0].search_seconds}


COMMANDS = {
    "fairseq-preprocess": run_preprocess,
    "fairseq-train": run_train,
    "fairseq-generate": run_generate,
}


def choose_device(device: str) -> Message:
    if device == "cpu" or (device == "auto" and not torch.cuda.is_available()):
        return {"device": "cpu"}
    try:
        torch.ones(1, device="cuda").add(1).item()
    except (RuntimeError, AssertionError) as error:
        return {"no_gpu": str(error), "torch": torch.__version__}
    return {"device": "cuda"}


def serve(link: Connection, device: str) -> None:
    send(link, choose_device(device))
    while True:
        request, tensors = receive(link)
        sys.argv = request["command"]
        print(*sys.argv, flush=True)
        RecordedTranslation.decoding = request.get("decoding", {})
        send(link, COMMANDS[sys.argv[0]](link, request, tensors))


if __name__ == "__main__":
    torch.set_num_threads(int(sys.argv[3]))
    with suppress(EOFError, ConnectionError):  # the workflow's job has ended
        serve(Connection(int(sys.argv[1])), sys.argv[2])
