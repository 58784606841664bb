"""Which of the projects' languages a text is in, judged by how many of its words each knows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from crowdmt.text.tokens import words
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.languages import base_of
from crowdmt_streams.topology import TRANSLATOR

CHARACTERS_EXAMINED = 3000


class Guess(NamedTuple):
    language: str
    known: float
    """The share of the text's words that the project has seen in that language."""


def detect(projects: Iterable[Project], texts: Sequence[str]) -> list[Guess]:
    """Each language once, likeliest first."""
    best: dict[str, float] = {}
    for project in projects:
        for language, known in guesses(project, texts):
            best[language] = max(known, best.get(language, 0))
    return sorted(map(Guess._make, best.items()), key=lambda guess: -guess.known)


def source_language(
    projects: Iterable[Project], texts: Sequence[str], target: str | None
) -> str | None:
    """The likeliest among the projects that translate into `target`, if one is given."""
    found = [
        guesses(project, texts)[0]
        for project in projects
        if not target or base_of(target) == base_of(project.created.target_language)
    ]
    return max(found, key=lambda guess: guess.known).language if found else None


def guesses(project: Project, texts: Sequence[str]) -> tuple[Guess, Guess]:
    """For the project's source language, and for its target language."""
    sample = [word for word in words(" ".join(texts)[:CHARACTERS_EXAMINED]) if word[0].isalpha()]
    with project.reading_promptly(TRANSLATOR) as agent:
        source, target = (
            int((side.vocabulary.ids(sample, grow=False) >= 0).sum()) / max(len(sample), 1)
            for side in (agent.translator.source_words, agent.translator.target_words)
        )
    created = project.created
    return Guess(created.source_language, source), Guess(created.target_language, target)
