"""What a model calls a language: its code, or its name in a prompt."""

import difflib
from collections.abc import Collection
from contextlib import suppress

import langcodes

from mtdifficulty import UserError
from mtdifficulty.languages import lookup

# NLLB writes Santali in Ol Chiki, under a code that says Bengali.
_MISLABELLED = {"sat_Beng": "sat_Olck"}
_CHINESE_SCRIPTS = {"Hans": "Simplified", "Hant": "Traditional"}


def model_code(code: str, known: Collection[str]) -> str | None:
    """The model's code for the same language in the same script, such as `zho_Hans` for `cmn_Hans`."""
    if code in known:
        return code
    wanted = lookup(code)
    same_script = {}
    for other in known:
        with suppress(UserError):  # some models have non-standard codes
            language = lookup(_MISLABELLED.get(other, other.removesuffix("_XX")))
            if language.usual_script == wanted.usual_script:
                same_script[other] = language.iso3
    for iso3 in (wanted.iso3, *wanted.stand_ins):
        if found := [other for other, theirs in same_script.items() if theirs == iso3]:
            return found[0] if len(found) == 1 else None
    return None


def is_another_language(code: str, theirs: str) -> bool:
    """False also if `theirs` is a group of languages, such as OPUS-MT's `ROMANCE`, `gmq` or `mul`."""
    try:
        other = lookup(theirs)
    except UserError:
        return False
    ours = lookup(code)
    return "language" not in other.name.lower() and other.iso3 not in (ours.iso3, *ours.stand_ins)


def nearest_codes(code: str, known: Collection[str]) -> list[str]:
    return difflib.get_close_matches(code, known, n=3, cutoff=0)


def prompt_name(code: str) -> str:
    """The everyday English name, with a script or region only where needed."""
    language = lookup(code)
    plain = langcodes.Language.make(language.short).prefer_macrolanguage()
    details = [langcodes.Language.make(territory=language.region).territory_name()] if language.region else []
    if language.script in _CHINESE_SCRIPTS:
        details.append(_CHINESE_SCRIPTS[language.script])
    elif language.script and language.usual_script != lookup(language.short).usual_script:
        details.append(f"{langcodes.Language.make(script=language.script).script_name()} script")
    return f"{plain.display_name()} ({', '.join(details)})" if details else plain.display_name()
