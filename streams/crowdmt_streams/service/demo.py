"""The whole loop on the bundled sample, through the same services as a real project."""

from collections.abc import Iterator
from typing import NamedTuple

from crowdmt.sample import load
from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.events.crowd import SubmissionRow
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import crowd, projects, scoring, selection, translation, tuning

ROUNDS = 5
SENTENCES_PER_ROUND = 60
WORKERS = 12


class Round(NamedTuple):
    round: int
    sentences: int
    answers: int
    bleu: float
    chrf: float
    output: list[str]
    """The translations of the sample's held-out sentences."""


def run(project: Project) -> Iterator[Round]:
    """Select, have simulated workers answer, and learn; scored before and after each round."""
    text = load()
    references = dict(text.pool)
    workers = SimulatedCrowd(size=WORKERS)
    translation.learn(project, (PairRow(*pair) for pair in text.seed), "the sample's first pairs")
    tuning.hold(project, "test", text.test, "the sample's test pairs")
    selection.add(project, map(SentenceRow, references), "the sample's pool")
    yield _scored(project, 0, text.test)
    for number in range(1, ROUNDS + 1):
        answers = [
            SubmissionRow(task.text, answer.worker, answer.text, task.sentence_id)
            for task in selection.select(project, sentences=SENTENCES_PER_ROUND)
            for answer in workers.answers(task.text, references[task.text])
        ]
        crowd.submit(project, answers, f"simulated answers, round {number}")
        yield _scored(project, number, text.test)


def _scored(project: Project, number: int, test: list[tuple[str, str]]) -> Round:
    report = scoring.evaluate(project, [pair[0] for pair in test], [[pair[1] for pair in test]])
    counts = projects.status(project)
    scores = report.cased
    return Round(
        number, counts["translated"], counts["answers"], scores.bleu, scores.chrf, report.output
    )
