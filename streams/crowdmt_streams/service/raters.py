"""Raters across campaigns: their reliability, and their answers to questionnaires."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from crowdmt.errors import InputError
from crowdmt.evaluation.results import RaterScore
from crowdmt.formats.lines import NOT_TEXT
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaigns
from crowdmt_streams.topology import EVALUATOR, Topic

MAX_ANSWER_CHARACTERS = 2000
QUESTIONNAIRE_COLUMNS = ("rater", "question", "answer")
FLAGS = {
    "constant": "They gave the same score to every translation.",
    "fails-controls": "They did not score spoiled copies lower, or repeats alike.",
    "disagrees": "Their scores have little to do with other raters'.",
}


class RaterStanding(NamedTuple):
    ratings: int
    reliability: float
    uncertainty: float
    flags: tuple[str, ...]


class Questionnaire(msgspec.Struct):
    """Kept in the registry, where it can be erased, and never in the journal."""

    project: str
    campaign: str
    rater: str
    answers: list[str]


def reliabilities(project: Project) -> dict[str, RaterStanding]:
    """Each rater's standing over all campaigns, in which each counts by its precision."""
    if not project.journal.last(Topic.RATINGS):
        return {}
    scores: dict[str, list[RaterScore]] = {}
    with project.reading(EVALUATOR) as evaluator:
        for campaign in evaluator.campaigns.values():
            for row in campaign.raters():
                scores.setdefault(row.rater, []).append(row)
    return {rater: _combined(rows) for rater, rows in scores.items()}


def _combined(rows: list[RaterScore]) -> RaterStanding:
    precision = sum(row.uncertainty**-2 for row in rows)
    return RaterStanding(
        sum(row.ratings for row in rows),
        sum(row.reliability * row.uncertainty**-2 for row in rows) / precision,
        precision**-0.5,
        tuple(dict.fromkeys(flag for row in rows for flag in row.flags)),
    )


def open_questions(registry: Registry, project: Project, name: str, rater: str) -> list[str]:
    """The closing questions, for one who has rated and has not answered them; otherwise none."""
    with campaigns.reading(project, name) as campaign:
        questions = campaign.design.questions if rater in campaign.progress.seen else []
    return [] if registry.get(_key(project.name, rater, name)) else questions


def answer_questions(
    registry: Registry, project: Project, name: str, rater: str, answers: Sequence[str]
) -> None:
    """Store an answer, which may be blank, for each question. Answering again replaces them."""
    questions = campaigns.design_of(project, name).questions
    if len(answers) != len(questions) or not questions:
        raise InputError(f"there are {len(questions)} questions, but {len(answers)} answers")
    if any(len(text) > MAX_ANSWER_CHARACTERS or NOT_TEXT.search(text) for text in answers):
        raise InputError(f"an answer must be text of at most {MAX_ANSWER_CHARACTERS:,} characters")
    stored = Questionnaire(project.name, name, rater, list(answers))
    registry.put(_key(project.name, rater, name), msgspec.json.encode(stored))


def questionnaires(registry: Registry, project: Project, name: str) -> list[dict[str, str]]:
    """A row for each rater and question."""
    questions = campaigns.design_of(project, name).questions
    stored = registry.items(_key(project.name)).values()
    return [
        {"rater": given.rater, "question": question, "answer": answer}
        for given in (msgspec.json.decode(value, type=Questionnaire) for value in stored)
        if given.campaign == name
        for question, answer in zip(questions, given.answers, strict=True)
    ]


def erase_answers(registry: Registry, project: str, rater: str) -> None:
    for key in registry.items(_key(project, rater)):
        registry.put(key, None)


def _key(*parts: str) -> str:
    return "questionnaire/" + "".join(quote(part, safe="") + "/" for part in parts)
