"""The names of regions and languages, from the Unicode CLDR."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError

from crowdmt.errors import InputError
from crowdmt_streams.service.languages import LONGEST_CODE, base_of

LANGUAGE_CODE = r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}$"
NOT_REGIONS = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}
TYPO_LIKENESS = 0.8


@lru_cache(maxsize=100)
def _locale(language: str) -> Locale:
    try:
        return Locale.parse(base_of(language))
    except (UnknownLocaleError, ValueError):
        return Locale("en")


@lru_cache(maxsize=100)
def regions(language: str = "en") -> dict[str, str]:
    """Names by ISO 3166 code, in order of name."""
    names = {**_locale("en").territories, **_locale(language).territories}
    codes = (code for code in names if code.isalpha() and code not in NOT_REGIONS)
    return {code: names[code] for code in sorted(codes, key=names.__getitem__)}


def language_name(code: str, language: str = "en") -> str:
    name = _locale(language).languages.get(code) or _locale("en").languages.get(code)
    return str(name or code)


def region_code(given: str) -> str:
    """From a code or an English name."""
    for code, name in regions().items():
        if given.casefold() in (code.casefold(), name.casefold()):
            return code
    raise InputError(f"{given!r:.60} is no country or region; give a name or a code, as Peru or PE")


def language_code(given: str) -> str:
    """From an English name, or any code, since CLDR lacks many languages."""
    if code := _language_codes().get(given.casefold()):
        return code
    if re.fullmatch(LANGUAGE_CODE, given):
        return base_of(given)
    raise InputError(f"{given!r:.60} is not a known language; give its ISO 639 code, such as quz")


@cache
def _language_codes() -> dict[str, str]:
    return {name.casefold(): base_of(code) for code, name in _locale("en").languages.items()}


@cache
def languages() -> dict[str, str]:
    """English names by code, in order of name."""
    names = _locale("en").languages
    return {code: names[code] for code in sorted(names, key=names.__getitem__) if "_" not in code}


def language_title(code: str) -> str:
    """How the lead's pages name a project's language.

    >>> language_title("es"), language_title("pt-BR"), language_title("quz-x")
    ('Spanish', 'Portuguese (pt-BR)', 'quz-x')
    """
    name = languages().get(base_of(code))
    return code if name is None else name if base_of(code) == code.lower() else f"{name} ({code})"


def project_language(typed: str) -> str:
    """A code as it was typed, or the code of an English name, which would pass for one.

    A project's languages cannot change, so a name that is nearly a known one is refused.
    """
    codes = {name.lower(): code for code, name in languages().items()}
    typed = typed.strip()
    if typed.lower() in languages():
        return typed
    if typed.lower() in codes:
        return codes[typed.lower()]
    near = get_close_matches(typed.lower(), codes, 1, TYPO_LIKENESS)
    if near and len(base_of(typed)) > LONGEST_CODE:
        raise InputError(
            f"{typed!r:.60} is not a known language. Did you mean {languages()[codes[near[0]]]}? "
            "If not, give its ISO 639 code, such as quz."
        )
    return typed
