"""Telling whether a label in a file, a code or a name, stands for a language."""

import re
import unicodedata
from functools import lru_cache

_CODE = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-\d{3})?")


def fold(label: str) -> str:
    """A label without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", label.casefold())))


def same_code(label: str, language: str) -> bool:
    return _standard(label) == _standard(language)


def names_language(label: str, language: str, spoken: tuple[str, ...] = ()) -> bool:
    """Whether `label` is the code for any region, or the name in English or one of `spoken`."""
    base = _base(language)
    code = _CODE.fullmatch(_standard(label))
    if same_code(label, language) or (code and code[1] == base):
        return True
    return fold(label) in _names(base, spoken)


def _standard(code: str) -> str:
    return code.strip().lower().replace("_", "-")


def _base(code: str) -> str:
    return _standard(code).partition("-")[0]


@lru_cache(maxsize=64)
def _names(base: str, spoken: tuple[str, ...]) -> frozenset[str]:
    # Imported late, since only tables need the Unicode CLDR's names.
    from babel import Locale, localedata

    locales = {"en", base, *map(_base, spoken)}
    names = (
        Locale(code).languages.get(base)
        for code in locales
        if code.isalpha() and localedata.exists(code)
    )
    return frozenset(fold(name) for name in names if name)
