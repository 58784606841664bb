"""Which script a text is written in, as a small number."""

import unicodedata
from collections import Counter
from functools import lru_cache
from zlib import crc32

from crowdmt.crowd.records import NONE, SCRIPTS

_SAMPLE = 24
_WRITTEN_TOGETHER = {"HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HALFWIDTH", "IDEOGRAPHIC"}


def script_of(text: str) -> int:
    """That of most of the letters, or `NONE` if there are none."""
    if text.isascii():
        return _script_of_letter("a") if text.lower() != text.upper() else NONE
    votes = Counter(map(_script_of_letter, text[:: len(text) // _SAMPLE + 1]))
    votes[NONE] = 0
    return max(votes, key=votes.__getitem__)


@lru_cache(maxsize=1 << 14)
def _script_of_letter(letter: str) -> int:
    if not letter.isalpha():
        return NONE
    # A letter's Unicode name starts with its script, and never changes between versions.
    script = unicodedata.name(letter, "CJK").split()[0]
    return 1 + crc32(b"CJK" if script in _WRITTEN_TOGETHER else script.encode()) % SCRIPTS
