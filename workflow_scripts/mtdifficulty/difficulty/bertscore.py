"""BERTScore (Zhang et al., 2020) through bert-score: F1, with no idf weights and no rescaling."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from bert_score import utils as bert_score
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mtdifficulty import UserError
from mtdifficulty.arguments import Machine
from mtdifficulty.config.analysis import BertScore
from mtdifficulty.config.systems import Precision
from mtdifficulty.difficulty.job import Scores, ScoringJob
from mtdifficulty.difficulty.legibility import where_readable
from mtdifficulty.metrics.bootstrap import mean_measurement
from mtdifficulty.metrics.measurement import Measurement, write_measurements
from mtdifficulty.models.engine.batches import group_by_size
from mtdifficulty.models.engine.matmul import fixed_weights
from mtdifficulty.models.hardware import set_up
from mtdifficulty.models.hub.loading import load_tokenizer, load_weights, loading

_ROWS_AT_ONCE = 200  # bounds the embeddings in memory
_BATCH_TOKENS = {"cpu": 512, "cuda": 8192}  # on the CPU, more only adds padding
_MATCHED_AT_ONCE = 50
_SAMPLE_SEED = 1


def score_bert(
    job: ScoringJob, model: Path, settings: BertScore, precision: Precision, machine: Machine
) -> None:
    """Measures BERTScore for all directions of a run."""
    hardware = set_up(machine.device, precision, machine.threads, job.output)
    scorer = BertScorer(model, settings.model, settings.layer, hardware.device, hardware.bf16)
    scores: Scores = {}
    for target in job.targets:
        found = scorer.measure(job.hypotheses(target), job.test_set(target), settings.rows, job.resamples)
        by_source = {source: {"bertscore": measured} for source, measured in found.items()}
        scores |= job.completed(target, by_source, ["bertscore"])
    write_measurements(job.output, scores)


class BertScorer:
    def __init__(self, model: Path | str, name: str, layer: int, device: torch.device, bf16: bool) -> None:
        with loading(name):
            config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
        self._tokenizer = load_tokenizer(model)
        # Some tokenizers name no limit. RoBERTa's kind leaves two positions unused.
        if (
            0
            < (positions := getattr(config, "max_position_embeddings", 0))
            < self._tokenizer.model_max_length
        ):
            self._tokenizer.model_max_length = positions - 2
        if layer > config.num_hidden_layers:
            raise UserError(f"scoring.bertscore.layer is {layer}, but {name} has {config.num_hidden_layers}.")
        config.num_hidden_layers = layer
        attention = "eager" if device.type == "cpu" else None  # there the fused kernel is slower on sentences
        whole = load_weights(
            transformers.AutoModel, model, config=config, dtype=torch.float32, attn_implementation=attention
        )
        self._model = (whole.encoder if config.is_encoder_decoder else whole).to(device)
        self._device, self._bf16 = device, bf16
        signature = bert_score.get_hash(name, layer, False, False, False, False)
        self._signature = f"{signature}_{'bf16' if bf16 else 'fp32'}"

    @fixed_weights()
    def measure(
        self,
        outputs: Mapping[str, Sequence[str]],
        references: Sequence[str],
        sample: int | None,
        resamples: int,
    ) -> dict[str, Measurement]:
        """For several outputs with the same references, each of which is embedded once."""
        measure = partial(self._measure, outputs, references, sample, resamples)
        return where_readable(self._tokenizer, references, outputs, measure)

    def _measure(
        self,
        outputs: Mapping[str, Sequence[str]],
        references: Sequence[str],
        sample: int | None,
        resamples: int,
    ) -> dict[str, Measurement]:
        rows = np.sort(np.random.default_rng(_SAMPLE_SEED).permutation(len(references))[:sample])
        scores = {name: np.full(len(references), np.nan) for name in outputs}
        for chunk in np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
            embedded = self._embed({lines[row] for lines in (references, *outputs.values()) for row in chunk})
            for part in np.split(chunk, range(_MATCHED_AT_ONCE, len(chunk), _MATCHED_AT_ONCE)):
                for name, lines in outputs.items():
                    sides = (
                        self._side([embedded[side[row]] for row in part]) for side in (references, lines)
                    )
                    f1 = bert_score.greedy_cos_idf(*(tensor for side in sides for tensor in side))[2]
                    scores[name][part] = f1.cpu().numpy()
        note = (
            f"a sample of {len(rows)} of the {len(references)} test rows"
            if len(rows) < len(references)
            else None
        )
        return {name: mean_measurement(f1, self._signature, resamples, note) for name, f1 in scores.items()}

    def _embed(self, sentences: set[str]) -> dict[str, tuple[Tensor, Tensor]]:
        """Each sentence's embeddings and token weights, from batches of nearly one length."""
        tokenizer, ordered = self._tokenizer, sorted(sentences)
        # As bert-score's sent_encode means to. Under transformers 5 it loses this space, and fails on "".
        space = (
            " " if isinstance(tokenizer, transformers.GPT2Tokenizer | transformers.RobertaTokenizer) else ""
        )
        ids = tokenizer([s.strip() and space + s.strip() for s in ordered], truncation=True)["input_ids"]
        sizes = list(map(len, ids))
        special = [n for n in (tokenizer.cls_token_id, tokenizer.sep_token_id) if n is not None]
        by_size = sorted(range(len(ids)), key=sizes.__getitem__)
        embedded = {}
        for batch in group_by_size(by_size, sizes, _BATCH_TOKENS[self._device.type]):
            padded = bert_score.padding([ids[n] for n in batch], tokenizer.pad_token_id)
            tokens, _, mask = (part.to(self._device) for part in padded)
            with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
                states = self._model(tokens, attention_mask=mask)[0].float()
            weights = torch.isin(tokens, tokens.new_tensor(special), invert=True).float()
            for position, n in enumerate(batch):
                embedded[ordered[n]] = states[position, : sizes[n]], weights[position, : sizes[n]]
        return embedded

    def _side(self, sentences: Sequence[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor, Tensor]:
        """Padded as bert-score pads: embeddings, mask and weights."""
        states, weights = map(list, zip(*sentences, strict=True))
        mask = pad_sequence([torch.ones_like(row) for row in weights], batch_first=True)
        return (
            pad_sequence(states, batch_first=True, padding_value=2.0),
            mask,
            pad_sequence(weights, batch_first=True),
        )
