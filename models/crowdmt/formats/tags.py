"""Putting a segment's numbered tags into a translation of its words."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from sys import maxsize
from typing import NamedTuple

from crowdmt.text.tokens import fold, tokenise, words

TAG = re.compile(r"(</?\d+/?>)")
# How many words a pair of tags may travel to stay on its own words.
_REACH = 20

_Keys = dict[str, tuple[int, int]]
"""By tag: how many words come before it, and its turn among the tags there."""


class _Place(NamedTuple):
    tag: str
    position: int
    """How many words come before it."""
    space_before: bool
    space_after: bool


def is_closer(tag: str) -> bool:
    return tag[1] == "/"


def is_opener(tag: str) -> bool:
    return "/" not in tag


def split_at(text: str, tags: Container[str]) -> list[str]:
    """The given tags, and the text between them."""
    items = []
    start = 0
    for match in TAG.finditer(text):
        if match[0] in tags:
            items += [text[start : match.start()], match[0]]
            start = match.end()
    return list(filter(None, [*items, text[start:]]))


def without_tags(text: str, tags: Collection[str]) -> str:
    """The words of a tagged translation, as they should be learned."""
    if not tags:
        return text
    own = set(tags)
    lone = "|".join(tag for tag in tags if tag.endswith("/>")) or "(?!)"
    text = re.sub(rf"(?<=[^\W\u0e00-\U0010ffff])(?:{lone})+(?=\w)| (?:{lone})+(?=[.,])", _gap, text)
    while any(tag in own for tag in TAG.findall(text)):
        text = "".join(item for item in split_at(text, own) if item not in own)
    return re.sub(" +", " ", text).strip()


def _gap(match: re.Match[str]) -> str:
    return "" if match[0][0] == " " else " "


def has_tags(text: str, tags: Sequence[str]) -> bool:
    """Whether each tag is there once, with the pairs well nested."""
    own = set(tags)
    return _fit([tag for tag in TAG.findall(text) if tag in own], tags)


def repaired(text: str, source: str, tags: Sequence[str]) -> str:
    """`text` if its tags are sound, or else with the faulty ones placed as in `source`."""
    if has_tags(text, tags):
        return text
    return transferred(source, text, tags, _sound_positions(text, tags))


def _sound_positions(text: str, tags: Sequence[str]) -> dict[str, int]:
    """Where the tags are that stand once, each pair whole and crossing no other."""
    folded, places = _places(text, set(tags))
    if folded != words(without_tags(text, tags)):
        return {}
    times = Counter(place.tag for place in places)
    single = {place.tag: place.position for place in places if times[place.tag] == 1}
    sound = {tag: at for tag, at in single.items() if tag.endswith("/>")}
    opened: dict[str, int] = {}
    for tag, at in single.items():
        if is_opener(tag) and f"</{tag[1:]}" in single:
            opened[tag] = at
        elif is_closer(tag) and (opener := f"<{tag[2:]}") in opened:
            if next(reversed(opened)) == opener:
                sound |= {opener: opened[opener], tag: at}
            while opened.popitem()[0] != opener:
                pass
    return sound


def transferred(
    model: str, text: str, tags: Sequence[str], pinned: Mapping[str, int] | None = None
) -> str:
    """`text` with its tags where they are in `model`, a sound wording of the same segment.

    `pinned` tags have so many words before them instead, if the others can be nested around that.
    """
    model_words, places = _places(model, set(tags))
    tokens, gaps = tokenise(without_tags(text, tags))
    folded = list(map(fold, tokens))
    positions = _in_order(places, model_words, folded)
    # At one position, a pair that has moved closes first and opens last: it is the innermost.
    keys = {place.tag: (positions[place.tag], 1) for place in places}
    for opener, closer in pairwise(places):
        inner = model_words[opener.position : closer.position]
        if inner and is_opener(opener.tag) and is_closer(closer.tag):
            start = _nearest(inner, folded, positions[opener.tag])
            if start is not None:
                keys[opener.tag], keys[closer.tag] = (start, 2), (start + len(inner), 0)
    for tried in [*_around(pinned, keys, positions), keys] if pinned else [keys]:
        moved = sorted(places, key=lambda place: tried[place.tag])
        if _fit([place.tag for place in moved], tags):
            places, positions = moved, {tag: key[0] for tag, key in tried.items()}
            break
    at: list[list[_Place]] = [[] for _ in gaps]
    for place in places:
        at[positions[place.tag]].append(place)
    return "".join(
        _boundary(here, gap, index == 0, not token) + token
        for index, (here, gap, token) in enumerate(zip(at, gaps, [*tokens, ""], strict=True))
    )


def _around(pinned: Mapping[str, int], keys: _Keys, in_order: dict[str, int]) -> Iterator[_Keys]:
    """Ways to keep the pinned tags: the others squeezed between them, or else left as they were."""
    floors = accumulate((pinned.get(tag, 0) for tag in in_order), max)
    ceilings = list(accumulate((pinned.get(tag, maxsize) for tag in reversed(in_order)), min))
    squeezed = {
        tag: (min(max(at, floor), ceiling), 1)
        for (tag, at), floor, ceiling in zip(in_order.items(), floors, ceilings[::-1], strict=True)
    }
    if all(squeezed[tag][0] == position for tag, position in pinned.items()):
        yield squeezed
    yield keys | {tag: (at, 1 + is_opener(tag) - is_closer(tag)) for tag, at in pinned.items()}


def positions_in(text: str, model: str, tags: Sequence[str]) -> dict[str, int]:
    """For each tag of `model`, how many words of `text`, another wording, would come before it."""
    model_words, places = _places(model, set(tags))
    return _in_order(places, model_words, words(text))


def _fit(found: Sequence[str], tags: Sequence[str]) -> bool:
    if sorted(found) != sorted(tags):
        return False
    opened = []
    for tag in found:
        if is_opener(tag):
            opened.append(tag[1:])
        elif is_closer(tag) and (not opened or opened.pop() != tag[2:]):
            return False
    return True


def _places(model: str, tags: set[str]) -> tuple[list[str], list[_Place]]:
    items = ["x", *split_at(model, tags), "x"]
    folded: list[str] = []
    places = []
    for before, item, after in zip(items, items[1:], items[2:], strict=False):
        if item in tags:
            places.append(_Place(item, len(folded), before[-1].isspace(), after[0].isspace()))
        else:
            folded += words(item)
    return folded, places


def _in_order(places: Sequence[_Place], old: list[str], new: list[str]) -> dict[str, int]:
    """Each tag's position among the new words, by the fewest edits from the old ones."""
    from rapidfuzz.distance import Levenshtein

    earliest, latest = {0: 0}, {0: 0}
    for _, start, end, new_start, new_end in Levenshtein.opcodes(old, new).as_list():
        for position in range(start, end + 1):
            mapped = min(new_start + position - start, new_end)
            earliest.setdefault(position, mapped)
            latest[position] = new_end if position == end else mapped
    positions = {}
    position = 0
    for previous, place in zip([None, *places], places, strict=False):
        clings_right = is_opener(place.tag) or (place.space_before and not is_closer(place.tag))
        least = position
        if previous and is_opener(previous.tag) and place.position > previous.position:
            least += 1  # a link must not lose all its words
        wanted = (latest if clings_right else earliest)[place.position]
        last = len(new) - (is_opener(place.tag) and place.position < len(old))
        position = positions[place.tag] = max(position, min(max(wanted, least), last))
    return positions


def _nearest(inner: list[str], among: list[str], position: int) -> int | None:
    starts = range(max(position - _REACH, 0), position + _REACH)
    found = (start for start in starts if among[start : start + len(inner)] == inner)
    return min(found, key=lambda start: abs(start - position), default=None)


def _boundary(places: Sequence[_Place], gap: str, is_first: bool, is_last: bool) -> str:
    """The tags between two words, with the space outside the pairs."""
    text = ""
    spaced = False
    for place in places:
        is_lone = place.tag.endswith("/>")
        if not spaced and (is_opener(place.tag) or (is_lone and place.space_before)):
            text += gap or " " * (is_lone and not is_first)
            spaced = True
        elif text and place.space_before and not is_closer(place.tag):
            text += " "
        text += place.tag
    if not spaced:
        return text + gap
    return text + " " * (places[-1].tag.endswith("/>") and places[-1].space_after and not is_last)
