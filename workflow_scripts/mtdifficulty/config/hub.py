"""Settings of a pretrained system."""

from collections.abc import Iterator
from string import Formatter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mtdifficulty import languages
from mtdifficulty.config.design import Design
from mtdifficulty.config.section import Count, LanguageCode, Section, Text
from mtdifficulty.config.systems import BaseSystem
from mtdifficulty.languages import Direction

_PROMPT_FIELDS = ["text", "source", "target", "source_name", "target_name"]


class HubSystem(BaseSystem):
    kind: Literal["hub"]
    # A hub name or a folder. With {source} or {target} in it, there is one model per pair or language.
    model: Text
    revision: Annotated[str, Field(pattern=r"^\w+([.-]\w+)*$")] | None = None
    trust_remote_code: bool = False
    # A part of the study's targets; None means all.
    targets: list[LanguageCode] | None = None
    # The languages that the model officially supports. It is a predictor, and limits nothing.
    covers: list[LanguageCode] | None = None
    # None means what suits the model's family.
    prompt: Text | None = None
    chat_template: bool = True
    codes: dict[LanguageCode, Text] = Field(default_factory=dict)
    names: dict[LanguageCode, Text] = Field(default_factory=dict)
    backend: Literal["auto", "ctranslate2", "transformers"] = "auto"
    precision: Literal["fp32", "bf16", "int8"] = "fp32"
    max_length: Count = 512
    # Sentences times beam times input length. None means what suits the device.
    batch_tokens: Count | None = None

    @property
    def converts(self) -> bool:
        """CTranslate2 runs no remote code, and in bf16 it would add up a beam's score to three digits."""
        return self.backend != "transformers" and self.precision != "bf16" and not self.trust_remote_code

    @property
    def needs_conversion(self) -> bool:
        return self.backend == "ctranslate2" or self.precision == "int8"

    def directions_in(self, design: Design) -> list[Direction]:
        return [pair for pair in design.directions if self.targets is None or pair[1] in self.targets]

    def model_for(self, source: str, target: str) -> str:
        source, target = (self.codes.get(code, languages.lookup(code).short) for code in (source, target))
        return self.model.replace("{source}", source).replace("{target}", target)

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.needs_conversion and not self.converts:
            raise ValueError(
                "backend: ctranslate2 and precision: int8 go with none of "
                "backend: transformers, precision: bf16 and trust_remote_code"
            )
        _require_fields("model", self.model, ["source", "target"])
        if self.prompt and _require_fields("prompt", self.prompt, _PROMPT_FIELDS).count("text") != 1:
            raise ValueError("prompt needs {text} once, where the source sentence goes")
        if self.prompt is not None and "\\n" in self.prompt:
            raise ValueError('prompt holds a backslash and an n. YAML makes a line break of it only in "..."')
        return self

    def faults_within(self, design: Design) -> Iterator[tuple[str, str]]:
        for key, codes, kind, allowed in (
            ("targets", self.targets or [], "targets", design.target_languages),
            ("codes", self.codes, "languages", design.languages),
            ("names", self.names, "languages", design.languages),
        ):
            if other := [code for code in codes if code not in allowed]:
                yield key, f"'{other[0]}' is not among the study's {kind} ({', '.join(allowed)})"
        if not self.directions_in(design):
            yield "targets", "leaves no direction"


class Comet(Section):
    model: Text = "Unbabel/wmt22-comet-da"  # or a folder with hparams.yaml and checkpoints/model.ckpt


def _require_fields(key: str, template: str, allowed: list[str]) -> list[str]:
    """The template's placeholders, which must be among `allowed`."""
    advice = f"It may hold {', '.join(f'{{{field}}}' for field in allowed)}"
    try:
        parts = [part[1:] for part in Formatter().parse(template) if part[1] is not None]
    except ValueError as error:
        raise ValueError(f"{key} has a stray brace. {advice}") from error
    for field, *formatting in parts:
        if field not in allowed or any(formatting):
            raise ValueError(f"{key} has the unknown placeholder {{{field}}}. {advice}")
    return [str(field) for field, *_ in parts]
