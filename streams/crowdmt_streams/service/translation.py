"""Teaching the translator, and asking it."""

import os
from collections.abc import Iterable, Sequence

from crowdmt_streams.events.translation import PairRow, Pairs, PostEdit, TargetText
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.topology import LEARNER, TRANSLATOR

THREADS = os.cpu_count() or 1


def learn(project: Project, rows: Iterable[PairRow], name: str) -> Imported:
    imported = run_import(project, Pairs, rows, name)
    prepare(project)
    return imported


def learn_target_text(project: Project, lines: Iterable[str], name: str) -> Imported:
    imported = run_import(project, TargetText, filter(str.strip, lines), name)
    prepare(project)
    return imported


def prepare(project: Project) -> None:
    """Bring the translator up to date now, so that the next translation does not wait."""
    project.replica(TRANSLATOR).catch_up(project.progress)


def edit(project: Project, source: str, target: str, event_id: str | None = None) -> int:
    """Learn a post-edit, and give its id. A retry with the same `event_id` changes nothing."""
    return project.perform(PostEdit(source, target), event_id).position


def translate(project: Project, lines: Sequence[str]) -> list[str]:
    with project.reading(TRANSLATOR) as agent:
        translations: list[str] = agent.translator.translate(lines, threads=THREADS)
    return translations


def align(project: Project, sources: Sequence[str], targets: Sequence[str]) -> list[str]:
    """`i-j` links between the words of lines that are already split at spaces."""
    from crowdmt.mt.alignment.links import format_links

    with project.reading(LEARNER) as learner:
        links = learner.aligner.align_tokens(
            [line.split() for line in sources], [line.split() for line in targets]
        )
    return format_links(links)
