"""A model's folder: what its family expects as input, and how its subwords become text again."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import transformers

from mtdifficulty import UserError
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.files.checksums import checksum
from mtdifficulty.languages import with_script
from mtdifficulty.models.hub.language_codes import is_another_language, model_code, nearest_codes, prompt_name
from mtdifficulty.models.hub.loading import load_tokenizer, loading
from mtdifficulty.models.hub.search import Task

# Hirak et al., appendix C.
CHAT_PROMPT = (
    "Translate the following {source_name} source text to {target_name}:\n"
    "{source_name}:\n{text}\n{target_name}:"
)
T5_PROMPT = "translate {source_name} to {target_name}: {text}"
MARIAN_PROMPT = ">>{target}<< {text}"  # for the OPUS-MT models that have several targets
# Some chat templates put the present date in the prompt. This macro fixes that date.
_DAY = datetime(2024, 7, 26)
_FIELDS = "".join(f"|replace('%{code}', '{_DAY.strftime('%' + code)}')" for code in "aAbBdFHmMSyY")
_FIXED_DATE = "{% macro strftime_now(format) %}{{ format" + _FIELDS + " }}{% endmacro %}\n"


@dataclass(frozen=True)
class Wording:
    """The language codes and prompt for one direction."""

    source_code: str
    target_code: str
    before: str  # the prompt on either side of the sentence
    after: str


class Pretrained:
    def __init__(self, folder: Path, settings: HubSystem, scripts: Mapping[str, str] | None = None) -> None:
        """`scripts` has the test set's script for each language whose code stands for another."""
        self.folder, self.settings = folder, settings
        self._as_written = {code: with_script(code, script) for code, script in (scripts or {}).items()}
        if not (folder / "config.json").is_file():
            raise UserError(f"{folder} has no config.json, so it is no model in the format of transformers.")
        trusted = settings.trust_remote_code
        with loading(folder):
            self.config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=trusted)
            self._generation = (
                transformers.GenerationConfig.from_pretrained(folder)
                if (folder / "generation_config.json").exists()
                else transformers.GenerationConfig.from_model_config(self.config)
            )
        self.tokenizer = load_tokenizer(folder, trusted)
        self.has_encoder = bool(self.config.is_encoder_decoder)
        self._positions = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        self._uses_chat = (
            settings.chat_template and not self.has_encoder and bool(self.tokenizer.chat_template)
        )
        if self._uses_chat:
            self.tokenizer.chat_template = _FIXED_DATE + self.tokenizer.get_chat_template()
        # The first mBART starts its output from the language tag; the later families force it as step one.
        self._starts_from_tag = isinstance(self.tokenizer, transformers.MBartTokenizer)
        if self.has_encoder and not self._starts_from_tag and self._generation.decoder_start_token_id is None:
            raise UserError(f"The generation_config.json of {folder} must give decoder_start_token_id.")

    @cached_property
    def fingerprint(self) -> str:
        files = sorted(path for path in self.folder.glob("[!.]*") if path.is_file())
        return hashlib.sha256(repr([(path.name, checksum(path)) for path in files]).encode()).hexdigest()

    @cached_property
    def tags(self) -> dict[str, int]:
        """The language codes of NLLB, M2M-100 or mBART, each with its subword."""
        if not (self.has_encoder and hasattr(self.tokenizer, "src_lang")):
            return {}
        codes = getattr(self.tokenizer, "lang_code_to_id", None) or {
            token: number
            for token, number in self.tokenizer.get_added_vocab().items()
            if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", token)
        }
        return {code: number for code, number in codes.items() if number < self.config.vocab_size}

    @cached_property
    def ends(self) -> list[int]:
        """The subwords that end an output. A chat model's end of turn is not always among its settings."""
        given = self._generation.eos_token_id
        ends = [*(given if isinstance(given, list) else [given]), self.tokenizer.eos_token_id]
        if self._uses_chat:
            turns = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "ANSWER"}]
            rest = str(self.tokenizer.apply_chat_template(turns, tokenize=False)).rpartition("ANSWER")[2]
            first = self.tokenizer.encode(rest.strip(), add_special_tokens=False)[:1]
            ends += [number for number in first if number in self.tokenizer.added_tokens_decoder]
        return sorted({number for number in ends if number is not None})

    def wording(self, source: str, target: str) -> Wording:
        """Refuses a language that the model has no code or prefix for: it would write some other one."""
        if self.config.model_type == "marian":
            self._check_pair(source, target)
        marian_targets = [
            code.strip("<>") for code in getattr(self.tokenizer, "supported_language_codes", [])
        ]
        fields = {
            "source": self._source_code(source),
            "target": self._code(target, list(self.tags) or marian_targets),
            "source_name": self._name(source),
            "target_name": self._name(target),
        }
        is_t5 = self.config.model_type in ("t5", "mt5", "umt5")
        usual = T5_PROMPT if is_t5 else MARIAN_PROMPT if marian_targets else "{text}"
        prompt = self.settings.prompt or (usual if self.has_encoder else CHAT_PROMPT)
        before, _, after = prompt.format(text="\0", **fields).partition("\0")
        tasks = getattr(self.config, "task_specific_params", None) or {}
        learnt = [task.get("prefix") for name, task in tasks.items() if name.startswith("translation")]
        if is_t5 and self.settings.prompt is None and learnt and before not in learnt:
            raise UserError(
                f"{self.settings.model} was trained with the prefixes {', '.join(map(repr, learnt))}, "
                f"and not with {before!r}. To ask it all the same, set its prompt to {T5_PROMPT!r}."
            )
        return Wording(fields["source"], fields["target"], before, after)

    def wordings(self, directions: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Wording]:
        """Refuses a set-up in which nothing tells the model which of two languages to write."""
        found = {direction: self.wording(*direction) for direction in directions}
        first: dict[object, str] = {}
        for (source, target), asked in found.items():
            if self.tags and target in self.settings.codes:  # the user's own choice
                continue
            other = first.setdefault(asked.target_code if self.tags else (asked.before, asked.after), target)
            if self.tags and asked.source_code == asked.target_code:
                other = source
            if other != target:
                advice = (
                    f"If that is meant, say codes: {{{target}: {asked.target_code}}}"
                    if self.tags
                    else "Put {target} or {target_name} in its prompt, or {target} in the model"
                )
                raise UserError(
                    f"{self.settings.model} would get the same input for {other} and {target}. "
                    f"{advice}; or narrow its targets."
                )
        return found

    def _check_pair(self, source: str, target: str) -> None:
        """An OPUS-MT model says which languages it is for, and takes any text without complaint."""
        for language, side in ((source, "source"), (target, "target")):
            own = getattr(self.tokenizer, f"{side}_lang", None)
            if own and self.settings.codes.get(language) != own and is_another_language(language, own):
                raise UserError(
                    f"The {side} of {self.settings.model_for(source, target)} is {own}, not {language}. "
                    "Narrow the sources or targets, or put {source} and {target} in the model."
                )

    def _name(self, language: str) -> str:
        return self.settings.names.get(language) or prompt_name(self._as_written.get(language, language))

    def _source_code(self, language: str) -> str:
        """A model with no code for the source's script may read it all the same, and its scores will show."""
        known = list(self.tags)
        if language in self.settings.codes or language not in self._as_written:
            return self._code(language, known)
        found = model_code(self._as_written[language], known) or model_code(language, known)
        return found or self._code(language, known)

    def _code(self, language: str, known: list[str]) -> str:
        given = self.settings.codes.get(language)
        if not known:
            return given or language
        written = self._as_written.get(language, language)
        if (code := given or model_code(written, known)) in known:
            return str(code)
        wanted = given or written
        why = f", the script of the {language} test set" if wanted != (given or language) else ""
        raise UserError(
            f"{self.settings.model} has no language code for '{wanted}'{why}; the nearest are "
            f"{', '.join(nearest_codes(wanted, known))}. Name the right one in the system's "
            f"settings, as in codes: {{{language}: CODE}}, or leave the language out."
        )

    def task(self, sentences: Sequence[str], wording: Wording) -> Task:
        texts: Any = [f"{wording.before}{sentence}{wording.after}" for sentence in sentences]
        if self.tags:
            self.tokenizer.src_lang = wording.source_code
        if self._uses_chat:
            chats = [[{"role": "user", "content": text}] for text in texts]
            texts = self.tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
        inputs = self.tokenizer(texts, add_special_tokens=not self._uses_chat)["input_ids"]
        for line, subwords in enumerate(inputs, 1):
            if set(subwords) <= {self.tokenizer.bos_token_id, self.tokenizer.eos_token_id}:
                raise UserError(
                    f"Line {line} of the {wording.source_code} test set, {sentences[line - 1]!r}, has "
                    f"nothing that {self.settings.model} can read. Take that row out of the corpus."
                )
        start, tag = self._generation.decoder_start_token_id, self.tags.get(wording.target_code)
        if self._starts_from_tag:
            start, tag = tag, None
        return Task(inputs, start if self.has_encoder else None, tag, self.ends, self._limit(inputs, wording))

    def _limit(self, inputs: list[list[int]], wording: Wording) -> int:
        """The longest output. An input that the model has no room for is refused, never cut."""
        if self._positions is None:
            return self.settings.max_length
        line, longest = max(enumerate(map(len, inputs), 1), key=lambda item: item[1])
        room = self._positions if self.has_encoder else self._positions - self.settings.max_length
        if longest > room:
            raise UserError(
                f"Line {line} of the {wording.source_code} test set makes {longest} subwords, and "
                f"{self.settings.model} has room for {max(room, 0)}"
                + ("." if self.has_encoder else " beside its output. Lower the system's max_length.")
            )
        return min(
            self.settings.max_length, self._positions - 2
        )  # the start and the tag take one position each

    def text(self, tokens: list[int]) -> str:
        return str(
            self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )
