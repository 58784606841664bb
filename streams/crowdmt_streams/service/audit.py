"""Why the translator said what it said, down to the word links of one pair, and mending those.

The method is Callison-Burch's, in "Improved Statistical MT" (Linear B).
"""

from collections.abc import Iterable
from dataclasses import dataclass

from crowdmt.errors import InputError
from crowdmt.mt.alignment.aligner import MAX_TOKENS
from crowdmt.mt.batch import Batch
from crowdmt.mt.provenance import pairs_behind
from crowdmt.mt.results import Basis
from crowdmt.text.tokens import tokenise
from crowdmt_streams.agents.corrections import Link, Spans, as_spans
from crowdmt_streams.agents.translator import TranslatorAgent
from crowdmt_streams.events.translation import AlignmentCorrected
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.ids import format_id, parse_id
from crowdmt_streams.service.translation import MAX_SEGMENT_CHARACTERS, check_text
from crowdmt_streams.topology import TRANSLATOR

MAX_PAIRS_PER_PHRASE = 100
MAX_CHOICES = 20
MAX_LINKS = 5000


@dataclass(frozen=True)
class LearnedPair:
    id: str
    source: str
    target: str
    origin: str
    """corpus, crowd, lead or edit."""


@dataclass(frozen=True)
class Phrase:
    source: str
    target: str
    start: int
    """Where `target` is in the translation, in Unicode code points."""
    end: int
    basis: Basis
    pairs: list[LearnedPair]


@dataclass(frozen=True)
class Explanation:
    text: str
    phrases: list[Phrase]


@dataclass(frozen=True)
class PhrasePair:
    source: str
    target: str
    count: int
    probability: float


@dataclass(frozen=True)
class Choice(PhrasePair):
    pairs: list[LearnedPair]


@dataclass(frozen=True)
class Alignment:
    pair: LearnedPair
    source_words: list[str]
    target_words: list[str]
    links: list[Link]
    """Indices into the two lists of words."""
    correction: str | None
    """The id of the correction that gave these links, if a person did."""


def explain(project: Project, text: str, pairs_per_phrase: int = 5) -> Explanation:
    """The translation, the phrase pairs that made it, and training pairs behind each."""
    _check_query(text, pairs_per_phrase)
    phrases, end = [], 0
    with project.reading(TRANSLATOR) as agent:
        translation, used = agent.translator.explain(text, pairs_per_phrase)
        for source, target, basis, numbers in used:
            start = max(translation.find(target, end), end)
            end = start + len(target)
            pairs = [learned_pair(agent, number) for number in numbers]
            phrases.append(Phrase(source, target, start, end, basis, pairs))
    return Explanation(translation, phrases)


def phrase_pairs(project: Project, text: str) -> list[PhrasePair]:
    """What the phrase table holds for every run of words in `text`."""
    check_text(text, MAX_SEGMENT_CHARACTERS)
    with project.reading(TRANSLATOR) as agent:
        return [PhrasePair(*found) for found in agent.translator.phrase_pairs(text)]


def choices(project: Project, phrase: str, pairs_per_phrase: int = 5) -> list[Choice]:
    """The likeliest translations of one whole phrase, and training pairs behind each."""
    _check_query(phrase, pairs_per_phrase)
    found = []
    with project.reading(TRANSLATOR) as agent:
        batch, store = Batch(agent.translator, [phrase]), agent.translator.store
        ids, whole = batch.ids[batch.is_word], " ".join(filter(None, batch.words))
        own = [each for each in agent.translator.phrase_pairs(phrase) if each.source == whole]
        for source, target, count, probability in own[:MAX_CHOICES]:
            numbers = pairs_behind(store, ids, batch.target_ids(target.split()), pairs_per_phrase)
            pairs = [learned_pair(agent, number) for number in numbers]
            found.append(Choice(source, target, count, probability, pairs))
    return found


def _check_query(text: str, pairs_per_phrase: int) -> None:
    check_text(text, MAX_SEGMENT_CHARACTERS)
    if not 0 <= pairs_per_phrase <= MAX_PAIRS_PER_PHRASE:
        raise InputError(f"ask for 0 to {MAX_PAIRS_PER_PHRASE} pairs, not {pairs_per_phrase}")


def alignment(project: Project, pair_id: str) -> Alignment:
    with project.reading(TRANSLATOR) as agent:
        number = _number(agent, pair_id)
        pair, links = learned_pair(agent, number), agent.translator.pair(number).links
        corrections = agent.corrections.ids(number)
    return Alignment(
        pair,
        tokenise(pair.source).tokens,
        tokenise(pair.target).tokens,
        links,
        str(corrections[-1]) if corrections else None,
    )


def correct(
    project: Project, pair_id: str, links: Iterable[Link], event_id: str | None = None
) -> int:
    """Replace all of a pair's links, and give the correction's id."""
    project.sync()
    pair, ordered = alignment(project, pair_id).pair, sorted(set(links))
    source, target = Spans(pair.source), Spans(pair.target)
    if max(len(source), len(target)) > MAX_TOKENS or len(ordered) > MAX_LINKS:
        raise InputError(
            f"an alignment has at most {MAX_TOKENS:,} words a side and {MAX_LINKS:,} links"
        )
    for i, j in ordered:
        if not (0 <= i < len(source) and 0 <= j < len(target)):
            raise InputError(
                f"link {i}-{j} is outside pair {pair.id}, whose source words are numbered 0 to "
                f"{len(source) - 1} and whose target words 0 to {len(target) - 1}"
            )
    position, row = parse_id(pair.id)
    spans = as_spans(source, target, ordered)
    correction = AlignmentCorrected((position, row or 0), pair.source, pair.target, spans)
    return project.perform(correction, event_id).position


def learned_pair(agent: TranslatorAgent, number: int) -> LearnedPair:
    pair, [row_id] = agent.translator.pair(number), agent.book.rows.ids([number])
    return LearnedPair(format_id(row_id), pair.source, pair.target, pair.origin.name.lower())


def _number(agent: TranslatorAgent, pair_id: str) -> int:
    position, row = parse_id(pair_id)
    numbers = agent.book.rows.at(position)
    if (row or 0) >= len(numbers) or (row is None and len(numbers) > 1):
        raise InputError(f"no pair has the id {pair_id}; `explain` and `export` give pairs' ids")
    number = int(numbers[row or 0])
    if not agent.book.standing[number]:
        raise InputError(f"pair {pair_id} has been undone or replaced")
    return number
