"""The experiment of Ambati, Vogel and Carbonell (LREC 2010): select, buy, learn, score, repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from crowdmt.crowd.panel import Panel
from crowdmt.errors import InputError
from crowdmt.evaluation.metrics import score
from crowdmt.mt.origin import Origin
from crowdmt.selection.names import DEFAULT_STRATEGY
from crowdmt.selection.pool import Pool
from crowdmt.simulation.curves import Point
from crowdmt.simulation.table import Row, published_table
from crowdmt.simulation.training import Pair, new_engine, teach
from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt.text.tokens import count_words, normalise

PUBLISHED_SIZE = 1000
FEWEST_PAIRS = 3
_SMALL_SHARE = 10


@dataclass(frozen=True)
class Plan:
    """Sizes left as `None` are the published 1,000, or a tenth of a smaller corpus."""

    start: int | None = None
    round_sentences: int | None = None
    round_words: int | None = None  # replaces `round_sentences`
    rounds: int = 5
    answers: int = 3  # with none, the reference itself is bought
    gamers: float = 0.0
    price: float = 0.01  # for one worker's translation of one source word
    target_text: Sequence[str] = ()  # if given, all that the language model ever learns
    wanted: Sequence[str] = ()  # for the default strategy; the others cannot use it
    languages: tuple[str, str] = ("und", "und")
    lowercase: bool = False


class Corpus(NamedTuple):
    training: list[Pair]
    test: list[Pair]
    blank: int
    overlapping: int  # training pairs left out because the test set has their source


def split(pairs: Sequence[Pair], test: Sequence[Pair] | None = None) -> Corpus:
    """Hold out a test set unless there is one, and keep its sources out of the training pairs."""
    usable = _without_blanks(pairs)
    held_out = _without_blanks(test or ())
    blank = len(pairs) - len(usable) + len(test or ()) - len(held_out)
    if test is None:
        drawn = set(Random(0).sample(range(len(usable)), min(len(usable), _size(len(usable)))))
        held_out = [pair for index, pair in enumerate(usable) if index in drawn]
        usable = [pair for index, pair in enumerate(usable) if index not in drawn]
    tested = {normalise(source).casefold() for source, _ in held_out}
    training = [pair for pair in usable if normalise(pair[0]).casefold() not in tested]
    if len(training) < FEWEST_PAIRS - 1 or not held_out:
        raise InputError(
            f"A simulation needs at least {FEWEST_PAIRS} different pairs: there are "
            f"{len(training):,} to learn from and {len(held_out):,} to test on."
        )
    return Corpus(training, held_out, blank, len(usable) - len(training))


def rehearse(corpus: Corpus, strategy: str, seed: int, plan: Plan) -> Iterator[Point]:
    """A point for the starting pairs, then one for each round until the pool runs out."""
    start, rest = _draw_start(corpus, seed, plan)
    engine = new_engine(plan.languages, plan.target_text)
    pool = Pool()
    pool.add([source for source, _ in rest])
    engine.on_aligned = lambda pairs, alignments: pool.align(pairs, alignments.links)
    wanted = plan.wanted if strategy == DEFAULT_STRATEGY else ()
    crowd, panel = SimulatedCrowd(seed=seed, gamers=plan.gamers), Panel()
    test_sources, references = map(list, zip(*corpus.test, strict=True))
    size = _round_sentences(corpus, plan)

    bought, origin, sentences, words = start, Origin.CORPUS, 0, 0
    for turn in range(plan.rounds + 1):
        if turn:
            picks = pool.select(
                strategy, words=plan.round_words, sentences=size, seed=seed, wanted=wanted
            )
            if not picks:
                return
            bought = _buy([rest[pick.number] for pick in picks], crowd, panel, plan.answers)
            origin = Origin.CROWD
            sentences += len(bought)
            words += sum(count_words(source) for source, _ in bought)
        pool.learn([source for source, _ in bought])
        teach(engine, bought, origin)
        output = engine.translate(test_sources)
        scores = score(output, [references], plan.languages[1], plan.lowercase)
        money = words * max(1, plan.answers) * plan.price
        yield Point(strategy, seed, turn, sentences, words, money, scores.bleu, scores.chrf)


def compare_answers(corpus: Corpus, plan: Plan) -> list[Row]:
    """The paper's table: MT trained on each way of using the answers to what DWDS selects."""
    start, rest = _draw_start(corpus, 0, plan)
    pool = Pool()
    pool.add([source for source, _ in rest])
    pool.learn([source for source, _ in start])
    size = _round_sentences(corpus, plan)
    rounds = (
        pool.select("dwds", words=plan.round_words, sentences=size) for _ in range(plan.rounds)
    )
    return published_table(
        start,
        [[rest[pick.number] for pick in picks] for picks in rounds if picks],
        corpus.test,
        SimulatedCrowd(gamers=plan.gamers),
        answers=max(1, plan.answers),
        languages=plan.languages,
        target_text=plan.target_text,
        lowercase=plan.lowercase,
    )


def _round_sentences(corpus: Corpus, plan: Plan) -> int | None:
    return None if plan.round_words else plan.round_sentences or _size(len(corpus.training))


def _draw_start(corpus: Corpus, seed: int, plan: Plan) -> tuple[list[Pair], list[Pair]]:
    """The pairs to start from, which are the same for every strategy, and the pool."""
    pairs = Random(seed).sample(corpus.training, len(corpus.training))
    start = _size(len(pairs)) if plan.start is None else plan.start
    if start >= len(pairs):
        raise InputError(f"Starting from {start:,} of {len(pairs):,} pairs leaves none to select.")
    return pairs[:start], pairs[start:]


def _buy(pairs: list[Pair], crowd: SimulatedCrowd, panel: Panel, answers: int) -> list[Pair]:
    if not answers:
        return pairs
    for source, reference in pairs:
        for answer in crowd.answers(source, reference, answers):
            panel.learn(source, source, answer.worker, answer.text)
    panel.refresh()
    return [(source, best.text) for source, _ in pairs if (best := panel.best(source))]


def _size(pairs: int) -> int:
    return max(1, min(PUBLISHED_SIZE, pairs // _SMALL_SHARE))


def _without_blanks(pairs: Sequence[Pair]) -> list[Pair]:
    return [pair for pair in pairs if pair[0].strip() and pair[1].strip()]
