"""Which spelling a folded word gets: the target text's usual one, unless the source shows more."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from crowdmt.text.sentences import ends_sentence, is_abbreviation
from crowdmt.text.tally import ANY, Tally
from crowdmt.text.tokens import fold, is_placeholder, is_unspaced
from crowdmt.text.written import Kind, Spellings, Written

# Two capitalised words are a name (New York) if this share of the rarer one's uses are in it.
_NAME_SHARE = 0.3
_SHORTEST_SHOUT = 5


class Casing:
    """Counts, in `tally`:

    (form, ANY)   inside a sentence, and at its start
    (form, form)  two capitalised words side by side, under true
    (ANY, ANY)    lines that start with a small letter, and with a capital
    """

    def __init__(self, spellings: Spellings, tally: Tally) -> None:
        self._spellings = spellings
        self.tally = tally

    def count(self, text: Written, weight: int) -> None:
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

    def spell(self, words: Sequence[str], ids: Sequence[int], source: Sequence[str]) -> list[str]:
        """`words`, whose ids in the spellings are `ids`, given the source's tokens as written."""
        prose = [token for token in source if not is_placeholder(token)]
        letters = "".join(filter(str.isalpha, "".join(prose)))
        # Capitals beside letters that have no case are an acronym, not a shout.
        shouts = len(letters) >= _SHORTEST_SHOUT and all(map(str.isupper, letters))
        opening = next((token for token in prose if token[0].isalnum()), "")
        copies: dict[str, list[str]] = {}
        for token in source:
            copies.setdefault(fold(token), []).append(token)

        counts = [self._counts(word) for word in ids]
        tokens = []
        for word, forms in zip(words, counts, strict=True):
            shown = copies.get(word, [word])
            copy = shown.pop(0) if len(shown) > 1 else shown[0]
            if is_placeholder(word):
                tokens.append(copy)
            elif shouts:
                tokens.append(word.upper())
            else:
                tokens.append(self._usual(word, forms, copy, copy != opening))
        if not shouts:
            self._spell_names(tokens, counts)
            small_starts, capital_starts = self.tally.get(ANY, ANY)
            if capital_starts >= small_starts and not any(map(is_unspaced, words[-2:])):
                self._capitalise(tokens, counts, at_start=not opening[:1].islower())
        return tokens

    def _counts(self, word: int) -> dict[int, tuple[int, int]]:
        return {form: self.tally.get(form, ANY) for form in self._spellings.forms(word)}

    def _usual(
        self, word: str, forms: dict[int, tuple[int, int]], copy: str, copy_is_inside: bool
    ) -> str:
        if len(forms) == 1 and copy == word:
            return word
        spell = self._spellings.vocabulary.word
        inside = {spell(form): count for form, (count, _) in forms.items() if count > 0}
        if copy != word and (not inside or (copy_is_inside and len(copy) > 1 and copy in inside)):
            return copy
        if inside:
            return max(inside, key=lambda form: (inside[form], form))
        # Met only at the start of sentences, where just the later capitals tell (NASA, iPhone).
        opening = self._opening(forms)
        return opening if opening and opening[1:] != opening[1:].lower() else word

    def _opening(self, forms: dict[int, tuple[int, int]]) -> str:
        spell = self._spellings.vocabulary.word
        met = [(count, spell(form)) for form, (_, count) in forms.items() if count > 0]
        return max(met, default=(0, ""))[1]

    def _spell_names(self, tokens: list[str], counts: list[dict[int, tuple[int, int]]]) -> None:
        for index, (left, right) in enumerate(pairwise(counts)):
            if len(left) > 1 and len(right) > 1:
                together, name = max(
                    (self.tally.get(*name)[1], name)
                    for name in product(list(left)[1:], list(right)[1:])
                )
                if together and together >= _NAME_SHARE * min(
                    sum(inside for inside, _ in forms.values()) for forms in (left, right)
                ):
                    tokens[index : index + 2] = self._spellings.vocabulary.decode(name)

    def _capitalise(
        self, tokens: list[str], counts: list[dict[int, tuple[int, int]]], at_start: bool
    ) -> None:
        for index, token in enumerate(tokens):
            if is_placeholder(token):
                at_start = at_start and token[0] in "<["
            elif token[0].isalnum():
                if at_start and token.islower():
                    # The text's own capital is right where Unicode's is not (İyi, IJs).
                    met = self._opening(counts[index]) if token[0] == "i" else ""
                    tokens[index] = met if met[:1].isupper() else token[0].title() + token[1:]
                at_start = False
            elif index and token[:2] != ".." and token != "…" and ends_sentence(token):
                at_start = token != "." or not is_abbreviation(tokens[index - 1])
