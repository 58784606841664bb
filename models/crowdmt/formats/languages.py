"""Telling whether a label in a file, a code or a name, stands for a language.

The names are the Unicode CLDR's, through Babel, which is imported only once a table needs it.
"""

import re
import unicodedata
from collections.abc import Sequence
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


def are_languages(labels: Sequence[str]) -> bool:
    """Whether `labels` are the two-letter codes, or the English names, of different languages."""
    from babel import Locale

    known = Locale("en").languages
    codes = {_base(label) for label in labels if _CODE.fullmatch(_standard(label))}
    by_code = {code for code in codes if len(code) == 2 and code in known}
    by_name = set(map(fold, labels)) & set(map(fold, known.values()))
    return len(labels) > 1 and len(labels) in (len(by_code), len(by_name))


@lru_cache(maxsize=1024)
def closest(codes: tuple[str, ...], language: str, other: str | None = None) -> int | None:
    """The index of the code that best stands for `language`, and no better for `other`.

    >>> closest(("EN-us", "es_MX", "spa"), "es-MX"), closest(("en", "es-MX"), "es")
    (1, 1)
    """
    merits = [
        merit if (merit := _likeness(code, language)) > _likeness(code, other or "") else 0
        for code in codes
    ]
    return merits.index(max(merits)) if any(merits) else None


def base_language(code: str) -> str:
    """The language alone, by its shortest current code: `spa-MX` is `es`, and `iw` is `he`."""
    from babel.core import get_global

    return _base(get_global("language_aliases").get(_base(code), code))


def _likeness(code: str, language: str) -> int:
    if not code or not language or base_language(code) != base_language(language):
        return 0
    ours, theirs = (set(_standard(each).split("-")[1:]) for each in (language, code))
    scripts = [{part for part in parts if len(part) == 4} for parts in (ours, theirs)]
    if all(scripts) and scripts[0] != scripts[1]:
        return 0
    return 4 if ours == theirs else 3 if ours & theirs else 1 if theirs else 2


def _standard(code: str) -> str:
    return code.strip().lower().replace("_", "-")


def _base(code: str) -> str:
    return _standard(code).partition("-")[0]


@lru_cache(maxsize=64)
def _names(base: str, spoken: tuple[str, ...]) -> frozenset[str]:
    from babel import Locale, localedata

    locales = {"en", base, *map(_base, spoken)}
    names = (
        Locale(code).languages.get(base)
        for code in locales
        if code.isalpha() and localedata.exists(code)
    )
    return frozenset(fold(name) for name in names if name)
