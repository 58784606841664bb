"""Help for someone who is editing a translation. Offsets count Unicode code points."""

from dataclasses import dataclass

from crowdmt.errors import InputError
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.audit import LearnedPair, learned_pair
from crowdmt_streams.service.translation import MAX_SEGMENT_CHARACTERS, check_text
from crowdmt_streams.topology import TRANSLATOR

MAX_LISTED = 100


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    confidence: float


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float
    """The model's score, less that of the best translation."""
    words: list[Word]


@dataclass(frozen=True)
class Match:
    pair: LearnedPair
    similarity: float


def alternatives(project: Project, text: str, count: int = 5) -> list[Alternative]:
    """The best translations, best first, with a confidence from 0 to 1 for each word."""
    check_text(text, MAX_SEGMENT_CHARACTERS)
    with project.reading_promptly(TRANSLATOR) as agent:
        found = agent.translator.alternatives(text, count)
    return [
        Alternative(
            each.text,
            float(each.score),
            [Word(w.text, w.start, w.end, float(w.confidence)) for w in each.words],
        )
        for each in found
    ]


def matches(project: Project, text: str, count: int = 3, threshold: float = 0.5) -> list[Match]:
    """The learned pairs whose source is most like `text`."""
    check_text(text, MAX_SEGMENT_CHARACTERS)
    if not 1 <= count <= MAX_LISTED:
        raise InputError(f"ask for 1 to {MAX_LISTED} matches, not {count}")
    with project.reading_promptly(TRANSLATOR) as agent:
        return [
            Match(learned_pair(agent, match.pair.number), match.similarity)
            for match in agent.translator.matches(text, count, threshold)
        ]


def complete(project: Project, text: str, prefix: str) -> str:
    """A whole translation that starts with `prefix`, which may stop inside a word."""
    check_text(text, MAX_SEGMENT_CHARACTERS)
    check_text(prefix, MAX_SEGMENT_CHARACTERS)
    with project.reading_promptly(TRANSLATOR) as agent:
        return str(agent.translator.complete(text, prefix))
