"""Which script a letter is in, and which a language is written in."""

import unicodedata

import regex

_SAME_SCRIPT = {
    **dict.fromkeys(["HIRAGANA", "KATAKANA", "HALFWIDTH", "IDEOGRAPHIC"], "CJK"),
    **dict.fromkeys(["FULLWIDTH", "MODIFIER", "MASCULINE", "FEMININE"], "LATIN"),
}
# These codes of ISO 15924 name a variant or a mixture, not a Unicode script.
_UNICODE_CODES = {"Jpan": "Hani", "Hans": "Hani", "Hant": "Hani", "Kore": "Hang"}
_SCRIPT_CODE = regex.compile(r"(?<=_)[A-Z][a-z]{3}(?=_|$)")
_ALPHABETIC_PLANES = range(0x20000)


def script_of(letter: str) -> str:
    """A name such as LATIN; Chinese and Japanese writing are all CJK."""
    script = unicodedata.name(letter, "").replace("-", " ").partition(" ")[0]
    return _SAME_SCRIPT.get(script, script)


def usual_scripts(language: str) -> list[str]:
    """By Unicode's locale data, the commonest first; none for a language that it lacks.

    >>> usual_scripts("sr"), usual_scripts("sr-Latn"), usual_scripts("ja")
    (['CYRILLIC', 'LATIN'], ['LATIN'], ['CJK'])
    """
    from babel.core import get_global
    from babel.localedata import locale_identifiers

    primary, *rest = language.lower().replace("_", "-").split("-")
    locales = ["_".join([primary, *map(str.title, rest)])]
    if not _SCRIPT_CODE.search(locales[0]) and primary != "und":
        likely = get_global("likely_subtags")
        locales = [likely.get(f"{primary}_{''.join(rest).upper()}") or likely.get(primary, "")]
        locales += sorted(name for name in locale_identifiers() if name.startswith(f"{primary}_"))
    codes = dict.fromkeys(code for name in locales for code in _SCRIPT_CODE.findall(name))
    return list(dict.fromkeys(script_of(letter) for letter in map(_a_letter, codes) if letter))


def _a_letter(code: str) -> str | None:
    try:
        letter = regex.compile(rf"(?=\p{{L}})\p{{Script={_UNICODE_CODES.get(code, code)}}}")
    except regex.error:
        return None
    return next(filter(letter.match, map(chr, _ALPHABETIC_PLANES)), None)
