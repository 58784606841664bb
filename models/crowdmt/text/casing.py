"""Which spelling a folded word gets: the target text's usual one, unless the source shows more."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from crowdmt.text.memo import Memo
from crowdmt.text.sentences import ends_sentence, is_abbreviation
from crowdmt.text.tally import ANY, Tally
from crowdmt.text.tokens import is_placeholder, is_unspaced
from crowdmt.text.written import Kind, Spellings, Written

# Two capitalised words are a name (New York) if this share of the rarer one's uses are in it.
_NAME_SHARE = 0.3
_SHORTEST_SHOUT = 5


class _Usage(NamedTuple):
    """How the target text writes one word."""

    usual: str
    opening: str  # at the start of a sentence
    inside: dict[str, int]  # each form's count, away from the start of a sentence
    capitalised: list[int]  # the ids of those forms that have a capital
    is_placeholder: bool


class Casing:
    """Counts, in `tally`:

    (form, ANY)   inside a sentence, and at its start
    (form, form)  two capitalised words side by side, under true
    (ANY, ANY)    lines that start with a small letter, and with a capital
    """

    def __init__(self, spellings: Spellings, tally: Tally) -> None:
        self._spellings = spellings
        self.tally = tally
        self._usages = Memo(self._usage)
        self._names = Memo(self._name)

    def count(self, text: Written, weight: int) -> None:
        self._usages.clear()
        self._names.clear()
        places = np.flatnonzero(text.are(Kind.WORD))
        if not len(places):
            return
        forms, lines = text.forms[places], text.lines[places]
        capital, small = text.are(Kind.CAPITAL)[places], text.are(Kind.SMALL)[places]
        opens_line = np.diff(lines, prepend=-1) > 0
        initial = opens_line | (np.diff(np.cumsum(text.are(Kind.BREAK))[places], prepend=0) > 0)
        shouted = (np.bincount(lines, small) == 0) & (np.bincount(lines, capital) > 1)
        telling = (capital | small) & ~shouted[lines]
        self.tally.add(forms[telling], ANY, initial[telling], weight)
        self.tally.add(ANY, ANY, capital[opens_line & telling], weight)
        named = capital & telling & ~initial
        names = named[:-1] & named[1:] & (np.diff(places) == 1)
        self.tally.add(forms[:-1][names], forms[1:][names], names[names], weight)

    def spell(self, words: Sequence[str], source: list[str], folded: list[str]) -> list[str]:
        """`words` as they should be written, given the source's tokens and their folded forms."""
        opening = next((t for t in source if t[0].isalnum() and not is_placeholder(t)), "")
        shouts = opening[1:] == opening[1:].upper() and is_shouted(source)
        copies: dict[str, list[str]] = {}
        for word, token in zip(folded, source, strict=True):
            copies.setdefault(word, []).append(token)

        usages = [self._usages[word] for word in words]
        tokens = [word.upper() for word in words] if shouts else [use.usual for use in usages]
        for index, word in enumerate(words):
            usage, shown = usages[index], copies.get(word)
            copy = (shown.pop(0) if len(shown) > 1 else shown[0]) if shown else word
            if usage.is_placeholder:
                tokens[index] = copy
            elif shouts:
                continue
            elif copy != word and (
                not usage.inside or (copy in usage.inside and copy != opening and len(copy) > 1)
            ):
                tokens[index] = copy
            if index and usage.capitalised and usages[index - 1].capitalised and not shouts:
                name = self._names[words[index - 1], word]
                tokens[index - 1 : index + 1] = name or tokens[index - 1 : index + 1]

        small_starts, capital_starts = self.tally.get(ANY, ANY)
        if capital_starts >= small_starts and not any(map(is_unspaced, words[-2:])):
            _capitalise(tokens, usages, at_start=not opening[:1].islower())
        return tokens

    def _usage(self, word: str) -> _Usage:
        vocabulary = self._spellings.vocabulary
        ids = list(self._spellings.forms(vocabulary.id(word)))
        inside, initial, capitalised = {}, {}, []
        for form, text in zip(ids, [word, *vocabulary.decode(ids[1:])], strict=False):
            count_inside, count_initial = self.tally.get(form, ANY)
            if count_inside > 0:
                inside[text] = count_inside
                capitalised += [form] * (text != word)
            if count_initial > 0:
                initial[text] = count_initial
        first = _commonest(initial)
        # At the start of a sentence, only the later capitals tell anything (NASA, iPhone).
        usual = _commonest(inside) or (first if first[1:] != first[1:].lower() else word)
        # The text's own capital is right where Unicode's is not (İyi, IJs).
        has_own_capital = word[0] == "i" and first[:1].isupper()
        opening = first if has_own_capital else word[0].title() + word[1:]
        return _Usage(usual, opening, inside, capitalised, is_placeholder(word))

    def _name(self, words: tuple[str, str]) -> list[str]:
        """How two words are written together, if they make a name."""
        left, right = (self._usages[word] for word in words)
        together, name = max(
            (self.tally.get(*name)[1], name)
            for name in product(left.capitalised, right.capitalised)
        )
        rarer = min(sum(usage.inside.values()) for usage in (left, right))
        return self._spellings.vocabulary.decode(name) if together >= _NAME_SHARE * rarer else []


def _commonest(counts: dict[str, int]) -> str:
    return max(counts, key=lambda form: (counts[form], form), default="")


def is_shouted(tokens: Sequence[str]) -> bool:
    """Whether a sentence is all in capitals."""
    text = "".join(token for token in tokens if not is_placeholder(token))
    # Capitals beside letters that have no case are an acronym, not a shout.
    letters = list(filter(str.isalpha, text)) if text.isupper() else []
    return len(letters) >= _SHORTEST_SHOUT and all(map(str.isupper, letters))


def _capitalise(tokens: list[str], usages: list[_Usage], at_start: bool) -> None:
    for index, token in enumerate(tokens):
        if usages[index].is_placeholder:
            at_start = at_start and token[0] in "<["  # markup is not the first word
        elif token[0].isalnum():
            if at_start and token.islower():
                tokens[index] = usages[index].opening
            at_start = False
        elif 0 < index < len(tokens) - 1 and token[:2] not in ("..", "…") and ends_sentence(token):
            at_start = token != "." or not is_abbreviation(tokens[index - 1])
