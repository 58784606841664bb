"""Where spaces go between output tokens: Unicode's habits, until the target text shows its own."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from crowdmt.arrays.columns import Array
from crowdmt.text.memo import Memo
from crowdmt.text.tally import ANY, Tally
from crowdmt.text.tokens import is_unspaced
from crowdmt.text.written import STRAIGHT_QUOTES, Kind, Spellings, Written, kind_of

_LEANS_LEFT = regex.compile(r"[\p{Pe}\p{Pf}\p{Terminal_Punctuation}%…/\\°™®]+|['’]s")
_LEANS_RIGHT = regex.compile(r"[\p{Ps}\p{Pi}¿¡$£#@/\\]")
_LIKELY, _UNLIKELY = 0.85, 0.15

# How sure a join must be, by what the source did between the same two tokens.
_THRESHOLDS = {None: 0.5, True: 0.05, False: 0.8}

# A straight quote is counted apart in each role.
_LONE, _OPENING, _CLOSING = range(3)
_ROLES = 3
_UNSPACED_UNIT = -1  # all letters of scripts without spaces are counted as one token
_WORD = int(Kind.WORD)
_PLAIN = Kind.WORD | Kind.PLACEHOLDER | Kind.UNSPACED


def _quote_roles(words: Array, lines: Array, is_quote: Array) -> Array:
    roles = np.full(len(words), _LONE)
    unclosed: dict[tuple[int, int], int] = {}
    for place in np.flatnonzero(is_quote).tolist():
        opening = unclosed.pop((lines[place], words[place]), None)
        if opening is None:
            unclosed[lines[place], words[place]] = place
        else:
            roles[opening], roles[place] = _OPENING, _CLOSING
    return roles


class _Habit(NamedTuple):
    """How one word, in one role, stands among its neighbours."""

    key: int | None  # in the counts
    kind: int
    unspaced: bool
    leftwards: float  # the chance that it joins what comes before it
    rightwards: float


class Spacing:
    """Counts of spaced and joined, in `tally`, wherever a symbol or a change of script is:

    (token, ANY)    after a symbol
    (ANY, token)    before a symbol
    (token, token)  between the two
    """

    def __init__(self, spellings: Spellings, tally: Tally) -> None:
        self._spellings = spellings
        self.tally = tally
        self._habits = Memo(self._habit)

    def count(self, text: Written, weight: int) -> None:
        self._habits.clear()
        roles = _quote_roles(text.words, text.lines, text.are(Kind.QUOTE))
        unspaced, symbol = text.are(Kind.UNSPACED), ~text.are(_PLAIN)
        tokens = np.where(unspaced, _UNSPACED_UNIT, text.words * _ROLES + roles)
        left, right, joined = tokens[:-1], tokens[1:], ~text.spaced[1:]
        inside = text.lines[:-1] == text.lines[1:]
        after, before = inside & symbol[:-1], inside & symbol[1:]
        between = after | before | (inside & (unspaced[:-1] != unspaced[1:]))
        # Between two symbols, there is no telling which of them drew the other.
        after, before = after & ~before, before & ~after
        self.tally.add(left[after], ANY, joined[after], weight)
        self.tally.add(ANY, right[before], joined[before], weight)
        self.tally.add(left[between], right[between], joined[between], weight)

    def gaps(self, words: Sequence[str], folded: list[str], source_gaps: list[str]) -> list[str]:
        """The gap before each of `words` and a last one, given the source's words and gaps."""
        roles = [_LONE] * len(words)
        if any(quote in words for quote in STRAIGHT_QUOTES):
            is_quote = np.array([word in STRAIGHT_QUOTES for word in words])
            roles = _quote_roles(np.array(words), np.zeros(len(words)), is_quote).tolist()
        habits = [self._habits[key] for key in zip(words, roles, strict=True)]
        mostly_unspaced = 2 * sum(habit.unspaced for habit in habits) >= len(words)
        shown = dict(zip(pairwise(folded), (not gap for gap in source_gaps[1:]), strict=False))

        def is_joined(pair: tuple[str, str], left: _Habit, right: _Habit) -> bool:
            if left.unspaced and right.unspaced:
                return True
            if (mostly_unspaced and (left.unspaced or right.unspaced)) or (
                (left.kind == Kind.PLACEHOLDER and _touches_a_word(pair[0], False, shown))
                or (right.kind == Kind.PLACEHOLDER and _touches_a_word(pair[1], True, shown))
            ):
                prior = 1.0
            else:
                prior = max(left.rightwards, right.leftwards)
            return self._joined(left.key, right.key, prior) > _THRESHOLDS[shown.get(pair)]

        inner = [
            " " if left.kind & right.kind & _WORD or not is_joined(pair, left, right) else ""
            for pair, (left, right) in zip(pairwise(words), pairwise(habits), strict=True)
        ]
        return ["", *inner, ""] if words else [""]

    def _habit(self, word_and_role: tuple[str, int]) -> _Habit:
        word, role = word_and_role
        kind, word_id = int(kind_of(word)), self._spellings.vocabulary.id(word)
        key = word_id * _ROLES + role if word_id >= 0 else None
        if kind & _PLAIN:
            unspaced = kind == Kind.UNSPACED
            return _Habit(_UNSPACED_UNIT if unspaced else key, kind, unspaced, 0.0, 0.0)
        if kind & Kind.QUOTE:
            leans_left, leans_right = role != _OPENING, role == _OPENING
        else:
            leans_left, leans_right = (bool(p.fullmatch(word)) for p in (_LEANS_LEFT, _LEANS_RIGHT))
        leftwards = self._joined(ANY, key, _LIKELY if leans_left else _UNLIKELY)
        rightwards = self._joined(key, ANY, _LIKELY if leans_right else _UNLIKELY)
        return _Habit(key, kind, is_unspaced(word), leftwards, rightwards)

    def _joined(self, left: int | None, right: int | None, prior: float) -> float:
        spaced, joined = (0, 0) if left is None or right is None else self.tally.get(left, right)
        return (joined + prior) / (spaced + joined + 1)


def _touches_a_word(placeholder: str, leftwards: bool, shown: dict[tuple[str, str], bool]) -> bool:
    """Whether the source has it against a word on that side, as `<b>` is in `<b>Save</b>`."""
    for (left, right), joined in shown.items():
        own, other = (right, left) if leftwards else (left, right)
        if own == placeholder and joined:
            is_tag = own[0] == "<" and own[-2] != "/"
            if is_tag and (own[1] == "/") == leftwards:
                return True
            if kind_of(other) & (Kind.WORD | Kind.PLACEHOLDER):
                return True
    return False
