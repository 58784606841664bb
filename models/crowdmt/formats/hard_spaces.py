"""Keeping no-break spaces, which the translator takes for plain ones."""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from crowdmt.formats.tags import TAG, has_tags, positions_in, without_tags
from crowdmt.text.tokens import Tokens, join, tokenise

_NO_BREAK = re.compile("[\xa0\u2007\u202f]")
# Some languages have a no-break space before these, and a translation may rightly lack it.
_SPACED_IN_FRENCH = tuple(":;!?»%")
_IN_TEXT = re.compile(r"(?<=[^\s>]) *[\xa0\u2007\u202f][ \xa0\u2007\u202f]*(?=[^\s<])")


class Marked(NamedTuple):
    """A segment's words, with a tag for each no-break space between two of them."""

    text: str
    spaces: dict[str, str]
    """By tag."""


def marked(source: str, tags: Sequence[str]) -> Marked:
    """
    >>> marked("Son 10\\xa0km", ()).text
    'Son 10<1/> km'
    """
    if not _NO_BREAK.search(source):
        return Marked(source, {})
    taken = {tag.strip("</>") for tag in TAG.findall(source)}
    free = (f"<{number}/>" for number in count(1) if str(number) not in taken)
    spaces: dict[str, str] = {}

    def mark(match: re.Match[str]) -> str:
        spaces[tag := next(free)] = match[0]
        return f"{tag} "

    return Marked(without_tags(_IN_TEXT.sub(mark, source), tags), spaces)


def between_words(text: str, source: Marked, model: str) -> str:
    """`text` with the no-break spaces where `model`, a translation of `source`, has their tags.

    They only ever replace a plain space, so English drops the one that French has before a colon.
    """
    tags = list(source.spaces)
    model = model if has_tags(model, tags) else source.text
    tokens, gaps = tokenise(text)
    for tag, position in positions_in(text, model, tags).items():
        if gaps[position] == " ":
            gaps[position] = source.spaces[tag]
    return join(Tokens(tokens, gaps))


def beside_tags(text: str, source: str, tags: Sequence[str]) -> str:
    """`text` with the no-break spaces that `source` has beside its tags, which are layout."""
    if not _NO_BREAK.search(source):
        return text
    for tag in tags:
        head, _, tail = source.partition(tag)
        left, right = head[len(head.rstrip()) :], tail[: len(tail) - len(tail.lstrip())]
        head, _, tail = text.partition(tag)
        is_spaced = head[-1:].isspace() or tail[:1].isspace()
        if _NO_BREAK.search(left + right) and (is_spaced or not tail.startswith(_SPACED_IN_FRENCH)):
            text = head.rstrip() + left + tag + right + tail.lstrip()
    return text
