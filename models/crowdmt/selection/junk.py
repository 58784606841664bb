"""Lines that nobody should be paid to translate: numbers, markup, and text in another script."""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged
from crowdmt.arrays.kernel import kernel
from crowdmt.selection.scripts import script_of, usual_scripts
from crowdmt.state import State
from crowdmt.text.tokens import is_placeholder
from crowdmt.text.vocabulary import Vocabulary

# A token's kind is one of these or a script. So is a sentence's.
PUNCTUATION, NOT_TEXT, TOO_LONG, FIRST_SCRIPT = range(4)
MAX_TOKENS = 400
# `<b>Hola</b>` and `¡¿Qué...?!` are text; `Tel. 91 555 01 23` and a table's ruling are not.
_FIGURES_PER_WORD = 2
_PUNCTUATION_PER_WORD = 5
# Languages such as Serbian use two scripts, so only a much rarer one is taken for a mistake.
_RAREST_SCRIPT = 1 / 2
# With less than this in its usual script, the language is being written in another on purpose.
_LEAST_EXPECTED = 0.1


@kernel
def _judge(kinds: Array, offsets: Array, verdicts: Array) -> None:
    for row in range(len(verdicts)):
        words = figures = punctuation = lead = 0
        script = NOT_TEXT
        for position in range(offsets[row], offsets[row + 1]):
            kind = kinds[position]
            if kind == PUNCTUATION:
                punctuation += 1
            elif kind == NOT_TEXT:
                figures += 1
            else:
                words += 1
                if lead == 0:  # Boyer and Moore's majority vote
                    script = kind
                lead += 1 if kind == script else -1
        if figures > _FIGURES_PER_WORD * words or punctuation > _PUNCTUATION_PER_WORD * words:
            script = NOT_TEXT
        elif words + figures + punctuation > MAX_TOKENS:
            script = TOO_LONG
        verdicts[row] = script


class JunkFilter:
    """Expects the language's usual script, or failing that the one that most of the text is in."""

    def __init__(self, language: str | None = None) -> None:
        self._scripts = usual_scripts(language) if language else []
        self._expected = len(self._scripts)
        self._token_kinds = Column(np.int16)

    @property
    def token_kinds(self) -> Array:
        return self._token_kinds.view

    @property
    def kinds(self) -> int:
        return FIRST_SCRIPT + len(self._scripts)

    def judge(self, sentences: Ragged, vocabulary: Vocabulary) -> Array:
        """Each sentence's kind: its script, `NOT_TEXT` or `TOO_LONG`."""
        new_tokens = vocabulary.decode(range(len(self._token_kinds), len(vocabulary)))
        self._token_kinds.extend([self._kind(token) for token in new_tokens])
        verdicts = np.empty(sentences.rows, np.int16)
        _judge(self.token_kinds[sentences.values], sentences.offsets, verdicts)
        return verdicts

    def usable(self, sentences_by_kind: Array) -> Array:
        """Which kinds of sentence may be picked, given how many there are of each."""
        scripts = sentences_by_kind[FIRST_SCRIPT:]
        usable = scripts > _RAREST_SCRIPT * scripts.max(initial=0)
        if self._expected and scripts[:1].sum() > _LEAST_EXPECTED * scripts.sum():
            usable[0], usable[self._expected :] = True, False
        return np.concatenate((np.zeros(FIRST_SCRIPT, np.bool_), usable))

    def _kind(self, token: str) -> int:
        letter = next(filter(str.isalpha, token), None)
        if letter is None or is_placeholder(token):
            return PUNCTUATION if len(token) == 1 and not token.isalnum() else NOT_TEXT
        script = script_of(letter)
        if script not in self._scripts:
            self._scripts.append(script)
        return FIRST_SCRIPT + self._scripts.index(script)

    def state(self) -> State:
        return {
            "scripts": list(self._scripts),
            "expected": self._expected,
            "token_kinds": self._token_kinds.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        junk = cls()
        junk._scripts, junk._expected = list(state["scripts"]), state["expected"]
        junk._token_kinds = Column.from_state(state["token_kinds"])
        return junk
