"""From what users type (`da`, `dan`, `dan_Latn`, `pt-BR`) to one description of the language."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import langcodes
from langcodes.data_dicts import LANGUAGE_ALPHA3, NORMALIZED_MACROLANGUAGES

from mtdifficulty import UserError

_CODE = re.compile(
    r"(?P<tag>[a-z]{2,3}([-_][a-z0-9]{2,8})*?)([-_](?P<glottocode>[a-z]{4}\d{4}))?", re.IGNORECASE | re.ASCII
)
# Locale data folds these into Filipino, Serbian, Persian and Swahili; ISO 639-3 and the databases do not.
_KEPT_APART = {"tl": "tl", "tgl": "tl", "sh": "sh", "hbs": "sh", "cnr": "cnr", "prs": "prs", "swc": "swc"}
_ISO3 = {**LANGUAGE_ALPHA3, "fil": "fil"}
_NO_LANGUAGE = re.compile("und|mul|mis|zxx|q[a-t][a-z]")
# Standard varieties, each with the wider code that usually means it in written text.
_USUAL_MEMBERS = {**NORMALIZED_MACROLANGUAGES, "nb": "no", "fil": "tl"}

Direction = tuple[str, str]  # source and target


@dataclass(frozen=True)
class Language:
    code: str  # as typed; files and tables use it
    iso3: str  # ISO 639-3
    short: str  # the shortest code: "da" for "dan"
    script: str | None  # only where the code gives one
    region: str | None
    glottocode: str | None = None  # only where the code ends in one, as in FLORES+

    @property
    def name(self) -> str:
        """In English. Not a field, because loading the names would slow every start."""
        name = langcodes.Language.make(self.short, script=self.script, territory=self.region).display_name()
        return f"{name} [{self.glottocode}]" if self.glottocode else name

    @cached_property
    def usual_script(self) -> str | None:
        """The code's own script, or else the one that the language is most often written in."""
        tag = langcodes.Language.make(self.short, territory=self.region)
        script = self.script or tag.prefer_macrolanguage().maximize().script
        return "Kore" if script == "Hang" else script  # FLORES+ and locale data name Korean's differently

    @property
    def identity(self) -> tuple[str | None, ...]:
        """What two spellings of one language have in common."""
        return self.iso3, self.usual_script, self.region, self.glottocode

    @property
    def stand_ins(self) -> list[str]:
        """ISO 639-3 codes under which a database may hold the same written language.

        A macrolanguage has its usual member (`cmn` for `zh`), and that member has the macrolanguage.
        """
        members = [member for member, macro in _USUAL_MEMBERS.items() if macro == self.short]
        macro = [_USUAL_MEMBERS[self.short]] if self.short in _USUAL_MEMBERS else []
        return [_ISO3.get(code, code) for code in members + macro]


@cache
def lookup(code: str) -> Language:
    """The language that a code names; a UserError suggests the nearest code for anything else."""
    parts = _CODE.fullmatch(code)
    tag = _parse(parts["tag"]) if parts else None
    if not (parts and tag and tag.language):
        raise UserError(
            f"Unknown language '{code}'. {_suggestion(code)}"
            "Use an ISO 639 code, such as da, dan, dan_Latn or pt-BR."
        )
    iso3 = _ISO3.get(tag.language, tag.language)
    glottocode = parts["glottocode"] and parts["glottocode"].lower()
    return Language(code, iso3, tag.language, tag.script, tag.territory, glottocode)


def with_script(code: str, script: str) -> str:
    """The code of the same language in this script, as `sr-Latn` for `sr`."""
    language = lookup(code)
    return "-".join(filter(None, [language.short, script, language.region]))


def matching(code: str, listed: Iterable[str]) -> list[str]:
    """The codes among `listed` that may mean this language in this script: its own, or else a stand-in's."""
    language = lookup(code)
    own = language.region, language.glottocode
    same_script = [other for other in map(lookup, listed) if other.usual_script == language.usual_script]
    for iso3 in (language.iso3, *language.stand_ins):
        varieties = {
            other.code: (other.region, other.glottocode) for other in same_script if other.iso3 == iso3
        }
        compatible = [
            other
            for other, variety in varieties.items()
            if all(a == b or None in (a, b) for a, b in zip(own, variety, strict=True))
        ]
        if compatible:
            return [other for other in compatible if varieties[other] == own] or compatible
    return []


def directions_between(sources: Sequence[str], targets: Sequence[str]) -> list[Direction]:
    return [(source, target) for source in sources for target in targets if source != target]


def _parse(text: str) -> langcodes.Language | None:
    first, *rest = re.split("[-_]", text.lower())
    try:
        if first in _KEPT_APART:
            tag = langcodes.Language.get("-".join([_KEPT_APART[first], *rest]), normalize=False)
        else:
            tag = langcodes.Language.get(text)
    except ValueError:
        return None
    return tag if tag.is_valid() and not _NO_LANGUAGE.fullmatch(tag.language or "und") else None


@cache
def _suggestion(code: str) -> str:
    first = re.split("[-_]", code.strip())[0].lower()
    guess = first if len(first) <= 3 and _parse(first) else _by_country(first) or _by_name(code)
    if not guess and len(code) <= 4:
        nearest = difflib.get_close_matches(first, [*LANGUAGE_ALPHA3, *LANGUAGE_ALPHA3.values()], 1, 0.4)
        guess = nearest[0] if nearest else None
    return f"Did you mean '{guess}' ({langcodes.get(guess).display_name()})? " if guess else ""


def _by_country(code: str) -> str | None:
    """The main language of a country, since `dk` and `jp` are common mistakes."""
    likely = langcodes.LIKELY_SUBTAGS.get(f"und-{code.upper()}")
    return likely.split("-")[0] if likely else None


def _by_name(name: str) -> str | None:
    try:
        return langcodes.find(name).to_tag()
    except LookupError:
        return None
