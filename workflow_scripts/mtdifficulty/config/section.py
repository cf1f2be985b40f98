"""What every section of the config has in common."""

import difflib
from collections.abc import Collection, Iterable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from mtdifficulty import UserError, languages


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, serialize_by_alias=True)

    def __str__(self) -> str:
        """As a rule hands it to a step, and as its record keeps it."""
        return self.model_dump_json()


def _language_code(value: object) -> str:
    code = "no" if value is False else str(value)  # YAML reads Norwegian as a boolean
    try:
        return languages.lookup(code).code
    except UserError as error:
        raise ValueError(str(error)) from error


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


LanguageCode = Annotated[str, BeforeValidator(_language_code)]
Count = Annotated[int, BeforeValidator(_not_boolean), Field(ge=1)]
Natural = Annotated[int, BeforeValidator(_not_boolean), Field(ge=0, lt=2**31)]
Positive = Annotated[float, BeforeValidator(_not_boolean), Field(gt=0)]
Share = Annotated[float, BeforeValidator(_not_boolean), Field(ge=0, lt=1)]
Text = Annotated[str, Field(min_length=1)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
# Names become folders, so they cannot leave results/.
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=100)]


def nearest(given: object, valid: Iterable[str]) -> str:
    valid = list(valid)
    closest = difflib.get_close_matches(str(given).lower(), valid, n=1, cutoff=0)[0]
    return f"The nearest is '{closest}'; valid are {', '.join(valid)}."


def one_of(valid: Collection[str]) -> BeforeValidator:
    def check(value: object) -> object:
        if value not in valid:
            raise ValueError(f"unknown value '{value}'. {nearest(value, valid)}")
        return value

    return BeforeValidator(check)


def require_among(key: str, values: Iterable[object], other_key: str, allowed: Iterable[object]) -> None:
    allowed = list(allowed)
    for value in values:
        if value not in allowed:
            raise ValueError(f"{key}: '{value}' is not among {other_key} ({', '.join(map(str, allowed))})")
