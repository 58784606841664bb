"""Where spaces go between output tokens: Unicode's habits, until the target text shows its own."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from crowdmt.arrays.columns import Array
from crowdmt.text.tally import ANY, Tally
from crowdmt.text.tokens import Tokens, fold, is_unspaced
from crowdmt.text.written import STRAIGHT_QUOTES, Kind, Written, kind_of

_LEANS_LEFT = regex.compile(r"[\p{Pe}\p{Pf}\p{Terminal_Punctuation}%…/\\°™®]+|['’]s")
_LEANS_RIGHT = regex.compile(r"[\p{Ps}\p{Pi}¿¡$£#@/\\]")
_LIKELY, _UNLIKELY = 0.85, 0.15

# How sure a join must be, by what the source did between the same two tokens.
_THRESHOLDS = {None: 0.5, True: 0.05, False: 0.8}

# A straight quote is counted apart in each role.
_LONE, _OPENING, _CLOSING = range(3)
_ROLES = 3
_UNSPACED_UNIT = -1  # all letters of scripts without spaces are counted as one token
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


class Spacing:
    """Counts of spaced and joined, in `tally`, wherever a symbol or a change of script is:

    (token, ANY)    after a symbol
    (ANY, token)    before a symbol
    (token, token)  between the two
    """

    def __init__(self, tally: Tally) -> None:
        self.tally = tally

    def count(self, text: Written, weight: int) -> None:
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

    def gaps(self, words: Sequence[str], ids: Sequence[int], source: Tokens) -> list[str]:
        """The gap before each of `words`, whose ids in the spellings are `ids`, and a last one."""
        roles = [_LONE] * len(words)
        if any(quote in words for quote in STRAIGHT_QUOTES):
            is_quote = np.array([word in STRAIGHT_QUOTES for word in words])
            roles = _quote_roles(np.array(words), np.zeros(len(words)), is_quote).tolist()
        unspaced = [is_unspaced(word) for word in words]
        mostly_unspaced = 2 * sum(unspaced) >= len(words)
        shown = {
            pair: not gap
            for pair, gap in zip(pairwise(map(fold, source.tokens)), source.gaps[1:], strict=False)
        }

        def token(index: int) -> int | None:
            if unspaced[index] and words[index][0].isalnum():
                return _UNSPACED_UNIT
            return ids[index] * _ROLES + roles[index] if ids[index] >= 0 else None

        def leaning(index: int, leftwards: bool) -> float:
            word = words[index]
            kind = Kind.WORD if word.isalnum() and not unspaced[index] else kind_of(word)
            if kind & Kind.PLACEHOLDER:
                return float(_touches_a_word(word, leftwards, shown))
            if kind & _PLAIN:
                return float(unspaced[index] and mostly_unspaced)
            if kind & Kind.QUOTE:
                leans = (roles[index] != _OPENING) == leftwards
            else:
                pattern = _LEANS_LEFT if leftwards else _LEANS_RIGHT
                leans = pattern.fullmatch(word) is not None or (unspaced[index] and mostly_unspaced)
            sides = (ANY, token(index)) if leftwards else (token(index), ANY)
            return self._joined(*sides, prior=_LIKELY if leans else _UNLIKELY)

        def is_joined(left: int, right: int) -> bool:
            if unspaced[left] == unspaced[right] and (
                unspaced[left] or (words[left].isalnum() and words[right].isalnum())
            ):
                return unspaced[left]
            prior = max(leaning(left, leftwards=False), leaning(right, leftwards=True))
            threshold = _THRESHOLDS[shown.get((words[left], words[right]))]
            return self._joined(token(left), token(right), prior) > threshold

        inner = ["" if is_joined(*pair) else " " for pair in pairwise(range(len(words)))]
        return ["", *inner, ""] if words else [""]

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
