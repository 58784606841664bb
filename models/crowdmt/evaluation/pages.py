"""Lays out what one rater is shown, with controls mixed in."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from crowdmt.evaluation.outputs import Outputs
from crowdmt.evaluation.protocols import PROTOCOLS, Kind
from crowdmt.text.tokens import Tokens, join, normalise, tokenise

SHORTEST_TO_DEGRADE = 4
REPEAT_AFTER_PAGES = 3
"""A translation is repeated only once this many pages have come between."""


class Item(NamedTuple):
    text: str
    systems: list[int]
    """All that gave this translation, or the one that it was degraded from."""
    kind: Kind = Kind.PLAIN


class Block(NamedTuple):
    """One sentence, and translations of it."""

    segment: int
    source: str
    items: list[Item]


def lay_out(
    outputs: Outputs,
    segment: int,
    systems: Sequence[int],
    protocol: str,
    control_share: float,
    seen: Sequence[tuple[int, int]],
    chance: Random,
) -> list[Block]:
    """`seen` is a segment and a system from each of the rater's latest pages, oldest first."""
    texts = outputs.segment(segment)
    items = [Item(texts.outputs[group[0]], group) for group in outputs.alike(segment, systems)]
    blocks = [Block(segment, texts.source, items)]
    if chance.random() < control_share:
        earlier = seen[:-REPEAT_AFTER_PAGES]
        # One translation alone cannot be ranked.
        if earlier and not PROTOCOLS[protocol].is_ranking and chance.random() < 1 / 3:
            number, system = chance.choice(earlier)
            again = outputs.segment(number)
            repeat = Item(again.outputs[system], [system], Kind.REPEAT)
            blocks.append(Block(number, again.source, [repeat]))
        else:
            original = chance.choice(items)
            other = outputs.segment(chance.randrange(len(outputs))).outputs[original.systems[0]]
            damaged = degrade(original.text, None if protocol == "fluency" else other, chance)
            if normalise(damaged) not in {normalise(item.text) for item in items}:
                items.append(Item(damaged, original.systems[:1], Kind.DEGRADED))
    chance.shuffle(items)
    return blocks


def degrade(text: str, donor: str | None, chance: Random) -> str:
    """A worse copy, of the same length and with the same ends so that it must be read to be found.

    Its meaning is spoiled with words from `donor`; with none, its word order is. A text that is
    too short comes back unchanged.
    """
    tokens, gaps = tokenise(text)
    if len(tokens) < SHORTEST_TO_DEGRADE:
        return text
    inner = [place for place in range(1, len(tokens) - 1) if _is_word(tokens[place])]
    if donor is None:
        places = inner
        words = chance.sample([tokens[place] for place in inner], len(inner))
    else:
        own = set(tokens)
        words = [token for token in tokenise(donor).tokens[1:] if _is_word(token)]
        length = min(len(words), max(2, len(inner) * 2 // 3), len(inner))
        start = chance.randint(0, len(inner) - length)
        places = inner[start : start + length] if set(words[:length]) - own else []
    changed = dict(zip(places, words, strict=False))
    return join(Tokens([changed.get(place, token) for place, token in enumerate(tokens)], gaps))


def _is_word(token: str) -> bool:
    return token[0].isalnum()


def mid_ranks(items: Sequence[Item], places: Sequence[float]) -> list[float]:
    """Each item's rank among the page's systems. Ties share the mean, and a control takes none."""
    taken = [
        place
        for item, place in zip(items, places, strict=True)
        if item.kind is Kind.PLAIN
        for _ in item.systems
    ]
    return [
        0.5 + sum(other < place for other in taken) + taken.count(place) / 2 for place in places
    ]
