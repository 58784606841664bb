"""Terms that must be translated one way, or left as they are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from crowdmt.errors import InputError
from crowdmt.state import State
from crowdmt.text.tokens import normalise, words

MAX_TERM_WORDS = 32


class Term(NamedTuple):
    source: str
    target: str | None = None
    """None means do not translate."""


def check_term(source: str, target: str | None) -> Term:
    """The term as it would be stored, or `InputError`."""
    for side, text in (("source", source), ("target", target)):
        if text is not None and not 0 < len(words(text)) <= MAX_TERM_WORDS:
            raise InputError(f"a glossary term's {side} needs 1 to {MAX_TERM_WORDS} words")
    return Term(normalise(source), None if target is None else normalise(target))


class Glossary:
    """Terms match whole words in any case, leftmost and then longest first.

    >>> glossary = Glossary()
    >>> glossary.set("banco", "bench")
    >>> glossary.broken("El Banco.", "The bank.")
    [Term(source='banco', target='bench')]
    """

    def __init__(self) -> None:
        self._terms: dict[tuple[str, ...], Term] = {}
        self._longest_from: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._terms)

    def __iter__(self) -> Iterator[Term]:
        return iter(self._terms.values())

    def set(self, source: str, target: str | None = None) -> None:
        """Add a term or replace it."""
        term = check_term(source, target)
        self._put(tuple(words(source)), term)

    def _put(self, key: tuple[str, ...], term: Term) -> None:
        self._terms[key] = term
        self._longest_from[key[0]] = max(len(key), self._longest_from.get(key[0], 0))

    def remove(self, source: str) -> bool:
        """Remove a term, and say whether it was there."""
        return self._terms.pop(tuple(words(source)), None) is not None

    def find(self, sentence: Sequence[str]) -> Iterator[tuple[int, int, Term]]:
        """The start, end and entry of each term among folded words."""
        free = 0
        for start, word in enumerate(sentence):
            if start >= free and word in self._longest_from:
                for end in range(min(start + self._longest_from[word], len(sentence)), start, -1):
                    if term := self._terms.get(tuple(sentence[start:end])):
                        yield start, end, term
                        free = end
                        break

    def broken(self, source: str, target: str) -> list[Term]:
        """The terms in `source` whose translation is missing from `target`."""
        if not self._terms:
            return []
        used = dict.fromkeys(term for _, _, term in self.find(words(source)))
        written = _delimited(target)
        return [term for term in used if _delimited(term.target or term.source) not in written]

    def state(self) -> State:
        return {"terms": [[list(key), *term] for key, term in self._terms.items()]}

    @classmethod
    def from_state(cls, state: State) -> Self:
        glossary = cls()
        for key, source, target in state["terms"]:
            glossary._put(tuple(key), Term(source, target))
        return glossary


def _delimited(text: str) -> str:
    return "\n".join(["", *words(text), ""])
