"""Terms that the translator must obey. Only a person's edit may break them."""

from collections.abc import Iterable

from crowdmt.errors import InputError
from crowdmt.mt.glossary import Term, check_term
from crowdmt.text.tokens import words
from crowdmt_streams.events.translation import TermRemoved, TermRow, Terms, TermSet
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.service.translation import check_text
from crowdmt_streams.topology import TRANSLATOR, Topic


def terms(project: Project) -> list[Term]:
    if not project.journal.last(Topic.ENGINE):
        return []  # No term was ever set, so the translator need not be loaded to know.
    with project.reading(TRANSLATOR) as agent:
        return sorted(agent.translator.glossary, key=lambda term: term.source.casefold())


def add(project: Project, source: str, target: str | None = None) -> int:
    """Add or replace a term, and give the change's id. Without a target it is left as it is."""
    return project.perform(TermSet(*_checked(source, target))).position


def remove(project: Project, source: str) -> int:
    project.sync()
    wanted = words(source)
    if not any(words(term.source) == wanted for term in terms(project)):
        raise InputError(f"the glossary has no term {source!r:.80}")
    return project.perform(TermRemoved(source)).position


def import_terms(project: Project, rows: Iterable[tuple[str, str | None]], name: str) -> Imported:
    return run_import(project, Terms, (TermRow(*_checked(*row)) for row in rows), name)


def _checked(source: str, target: str | None) -> Term:
    check_text(source)
    check_text(target or "")
    try:
        return check_term(source, target)
    except InputError as error:
        raise InputError(f"{error}, unlike that of {source[:60]!r}") from None


def broken_by(project: Project, source: str, target: str) -> list[Term]:
    """The terms of `source` that `target` does not translate as the glossary says."""
    if not project.journal.last(Topic.ENGINE):
        return []
    with project.reading_promptly(TRANSLATOR) as agent:
        return list(agent.translator.glossary.broken(source, target))
