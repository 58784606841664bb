"""The table of Ambati, Vogel and Carbonell (LREC 2010): MT trained on each way of using answers."""

from collections.abc import Sequence
from typing import NamedTuple

from crowdmt.crowd.methods import AGREEMENT, ALL, MAJORITY, RANDOM, VOTE
from crowdmt.crowd.panel import Panel
from crowdmt.evaluation.metrics import score
from crowdmt.mt.origin import Origin
from crowdmt.simulation.training import Pair, new_engine, teach
from crowdmt.simulation.workers import SimulatedCrowd, machine_output

_EXPERT = "expert"
# The five published rows in their order, then the default method.
ROWS = {
    RANDOM: "a random answer",
    MAJORITY: "the most agreed answer",
    VOTE: "the same, ties by rel(w)",
    _EXPERT: "expert translations",
    ALL: "all the answers",
    AGREEMENT: "graded agreement",
}


class Row(NamedTuple):
    trained_on: str
    bleu: list[float]


def published_table(
    start: Sequence[Pair],
    rounds: Sequence[Sequence[Pair]],
    test: Sequence[Pair],
    crowd: SimulatedCrowd,
    *,
    answers: int = 3,
    languages: tuple[str, str] = ("und", "und"),
    target_text: Sequence[str] = (),
    lowercase: bool = False,
) -> list[Row]:
    """Test BLEU after each round. Every row starts alike, and draws on the same answers.

    Pairs are a source and its reference. With `target_text`, the language model learns only that.
    """
    first = new_engine(languages, target_text)
    teach(first, start, Origin.CORPUS)
    panel = Panel()
    bought = [_buy(pairs, crowd, panel, answers) for pairs in rounds]
    sources, references = [source for source, _ in test], [reference for _, reference in test]
    rows = []
    for method, label in ROWS.items():
        engine, bleu = first.copy(), []
        for by_method in bought:
            teach(engine, by_method[method], Origin.CROWD)
            output = engine.translate(sources)
            bleu.append(score(output, [references], languages[1], lowercase).bleu)
        rows.append(Row(label, bleu))
    return rows


def _buy(
    pairs: Sequence[Pair], crowd: SimulatedCrowd, panel: Panel, answers: int
) -> dict[str, list[Pair]]:
    """What each row learns from one round."""
    bought: dict[str, list[Pair]] = {_EXPERT: list(pairs), ALL: []}
    for source, reference in pairs:
        panel.add_machine(source, source, machine_output(source, reference))
        for answer in crowd.answers(source, reference, answers):
            panel.learn(source, source, *answer)
            bought[ALL].append((source, answer.text))
    panel.refresh()
    for method in (RANDOM, MAJORITY, VOTE, AGREEMENT):
        choices = [(source, panel.best(source, method)) for source, _ in pairs]
        bought[method] = [(source, choice.text) for source, choice in choices if choice]
    return bought
