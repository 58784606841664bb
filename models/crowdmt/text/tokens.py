"""One tokeniser for every language, built on Unicode properties.

Stored alignments index these tokens, so any change in where text is cut needs a new `VERSION`.
"""

import unicodedata
from typing import NamedTuple

import regex

VERSION = 1

# White space as `str.split` sees it, and invisible characters that only separate or direct text.
_GAP = r"\s\x1c-\x1f\u200b\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\ufeff"
_MARK = r"[\p{M}\u200c\u200d\u00ad\u2060\u180e]"
_UNSPACED_SCRIPTS = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\uff9e\uff9f\p{Yi}\p{Tibetan}\p{Javanese}"
    r"\p{Balinese}\p{Line_Break=Complex_Context}"
)
_UNSPACED_LETTER = rf"[[{_UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{Nl}}]]"
_LETTER = rf"[[\p{{L}}\p{{N}}_]--{_UNSPACED_LETTER}]"
_LETTER_OR_MARK = rf"[{_LETTER}{_MARK}]"

_URL_PART = rf"[{_LETTER_OR_MARK}\-/#=&%~+@$]"
_ADDRESS = (
    rf"(?i:https?://|ftp://|www\.)"
    rf"(?:[.,:;!?*']{{0,3}}(?:{_URL_PART}++|\({_URL_PART}*+\)))++"
    r"|[A-Za-z0-9][A-Za-z0-9_.+\-]{0,63}+@[A-Za-z0-9\-]++(?:\.[A-Za-z0-9\-]++)++"
)
_PLACEHOLDER = (
    r"(?<!\d)%(?:\d\$|\(\w{1,64}\))?[\-+#]?\d{0,3}(?:\.\d{1,3})?(?:ll?|z)?[sdifurxXeEgcp@]"
    r"|\{\{ ?[^{}\s]{1,64} ?\}\}|[$%]?\{[^{}\s]{0,64}\}"
    r"|\[X\d{1,9}X\]|&(?:[A-Za-z]{2,8}|#\d{1,7}|#x[0-9A-Fa-f]{1,6});"
)
_ATTRIBUTE = r"""[\w:\-]{1,64}=(?:"[^"<>\n]{0,2000}"|'[^'<>\n]{0,2000}'|[\w\-]{1,64})"""
_TAG = rf"</?[A-Za-z0-9][\w:.\-]{{0,63}}(?: +{_ATTRIBUTE}){{0,32}} ?/?>"
_VERBATIM = rf"(?:{_ADDRESS}|{_PLACEHOLDER}|{_TAG})(?!\p{{M}})"

# An apostrophe between letters is a letter (ng'ombe). Only a final 's is cut off, so that a name
# is still itself in the English possessive.
_FINAL_S = rf"['’][sS](?!{_LETTER_OR_MARK}|['’]{_LETTER})"
_CONNECTOR = rf"(?!{_FINAL_S})['’\-\u2010\u2011.·\u0387\u05f3\u05f4]|(?<=\d)[,:/\u066b\u066c](?=\d)"
_RUN = rf"{_LETTER}{_LETTER_OR_MARK}*+"
_LEADING_DOT = rf"(?<![^{_GAP}(])\."  # .txt
_WORD = rf"(?:{_LEADING_DOT})?{_RUN}(?:(?:{_CONNECTOR}){_RUN})*+|(?<={_LETTER_OR_MARK}){_FINAL_S}"

# Without spaces, the unit is the largest piece that surely lies within one word: a run of
# katakana, a Tibetan syllable, or one letter with the vowels and stacked letters that lean on it.
_KATAKANA = r"[\p{Katakana}&&\p{L}][[\p{Katakana}&&\p{L}]\u30fc\uff70\uff9e\uff9f\p{M}]*+"
_TIBETAN = r"[\p{Tibetan}&&\p{L}][\p{Tibetan}&&[\p{L}\p{M}]]*+\u0f0b?"
_CLUSTER = (
    rf"\p{{Logical_Order_Exception}}?{_UNSPACED_LETTER}"
    rf"(?:[\u17d2\u1039\u1a60\ua9c0\u1b44]{_UNSPACED_LETTER}|[\u1000-\u1021]\u1037?\u103a"
    rf"|{_MARK}|[\u0e30\u0e32\u0e33\u0e45\u0eb0\u0eb2\u0eb3ゃゅょぁぃぅぇぉ々ー])*+"
)
_SYMBOL = (
    r"\.{2,}+|--++|\p{Regional_Indicator}{2}"
    rf"|[^{_GAP}](?:\u200d\p{{So}}|{_MARK}|[\p{{Emoji_Modifier}}\U000e0020-\U000e007f])*+"
)

# Its callers keep the GIL: two threads that pass it on at every match take three times as long.
_TOKEN = regex.compile(
    rf"({_VERBATIM}|{_WORD}|{_KATAKANA}|{_TIBETAN}|{_CLUSTER}|{_SYMBOL})", regex.V1
)
_IS_VERBATIM = regex.compile(rf"(?i:{_VERBATIM})", regex.V1)
_IS_NUMBER = regex.compile(r"\d+(?:[.,:/\-\u066b\u066c]\d+)*")
_HAS_UNSPACED_LETTER = regex.compile(_UNSPACED_LETTER, regex.V1)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED_SCRIPTS}\u3001-\u303f\u30fb\uff01-\uff65]", regex.V1)

# Chinese, Japanese and Thai words average about two of the units above.
_UNITS_PER_WORD = 2


class Tokens(NamedTuple):
    """Text as written: `gaps[i]` comes before `tokens[i]`, and one more gap ends the text."""

    tokens: list[str]
    gaps: list[str]


def tokenise(text: str) -> Tokens:
    """Cut text into tokens, losing nothing.

    >>> tokenise("¿Dos  ng'ombe?")
    Tokens(tokens=['¿', 'Dos', "ng'ombe", '?'], gaps=['', '', '  ', '', ''])
    """
    if text.isalnum() and text.isascii():
        return Tokens([text], ["", ""])
    pieces = _TOKEN.split(text, concurrent=False)
    return Tokens(pieces[1::2], pieces[::2])


def join(tokens: Tokens) -> str:
    """The text that `tokenise` was given."""
    return "".join(map(str.__add__, tokens.gaps, [*tokens.tokens, ""]))


def fold(token: str) -> str:
    """The form in which models know a token: lower case, NFC."""
    if token.isascii():
        return token.lower()
    # Turkish İ would otherwise become an i with a second dot, unlike the same word mid-sentence.
    return unicodedata.normalize("NFC", token.lower().replace("i\u0307", "i"))


def words(text: str) -> list[str]:
    """The folded tokens of `text`, one for each of `tokenise(text).tokens`."""
    if text.isalnum() and text.isascii():  # as most of what stands between spaces is
        return [fold(text)]
    return [fold(token) for token in _TOKEN.findall(text, concurrent=False)]


def normalise(text: str) -> str:
    """The form in which two texts are compared exactly: NFC, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def count_words(text: str) -> int:
    """The words that are budgeted and paid for: those between spaces, where a script has them."""
    if text.isascii() or not _HAS_UNSPACED_LETTER.search(text):
        return len(text.split())
    tokens = _TOKEN.findall(text, concurrent=False)
    units = sum(1 for token in tokens if _HAS_UNSPACED_LETTER.match(token))
    others = sum(1 for token in tokens if token[0].isalnum() or is_placeholder(token)) - units
    return max(1, others + -(-units // _UNITS_PER_WORD))


def is_placeholder(token: str) -> bool:
    """Whether a token, folded or not, is a placeholder, tag, URL or address: never translated."""
    return not token.isalnum() and _IS_VERBATIM.fullmatch(token) is not None


def is_number(token: str) -> bool:
    """Whether a token is a number, time or date in digits of any script."""
    return _IS_NUMBER.fullmatch(token) is not None


def is_unspaced(token: str) -> bool:
    """Whether a token is a letter or punctuation of a script written without spaces."""
    return not token.isascii() and _IS_UNSPACED.match(token) is not None
