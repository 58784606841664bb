"""Teaching the translator, and asking it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from crowdmt.arrays.threads import cores
from crowdmt.errors import InputError
from crowdmt.formats.lines import NOT_TEXT
from crowdmt.formats.options import ReadOptions
from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt_streams.events.translation import PairRow, Pairs, PostEdit, TargetText
from crowdmt_streams.runtime.project import Project, UnreachableError
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.service.selection import note_translated
from crowdmt_streams.topology import LEARNER, TRANSLATOR

MAX_SEGMENT_CHARACTERS = 10_000
"""For alternatives, completions, matches and explanations, which cost more than translating."""
MAX_REQUEST_TEXTS = 1000
MAX_REQUEST_CHARACTERS = 200_000


def learn(project: Project, rows: Iterable[PairRow], name: str) -> Imported:
    return run_import(project, Pairs, rows, name, followed_by=TRANSLATOR)


def learn_target_text(project: Project, lines: Iterable[str], name: str) -> Imported:
    return run_import(project, TargetText, filter(str.strip, lines), name, followed_by=TRANSLATOR)


def prepare(project: Project) -> None:
    """Bring the translator up to date now, so that the next translation does not wait."""
    project.replica(TRANSLATOR).catch_up(project.progress)


def edit(project: Project, source: str, target: str, event_id: str | None = None) -> int:
    """Learn a post-edit, and give its id. A retry with the same `event_id` changes nothing."""
    check_text(source)
    check_text(target)
    return project.perform(PostEdit(source, target), event_id).position


def reach(project: Project, position: int | None) -> None:
    """Make sure that the reads after this one see the write that returned `position`."""
    if position is not None and project.journal.end() < position:
        project.sync()
        if (end := project.journal.end()) < position:
            raise InputError(f"there is no position {position}: {project.name} is at {end}")


def check_text(text: str, limit: int = MAX_TEXT_CHARACTERS) -> None:
    if len(text) > limit:
        raise InputError(f"a text has {len(text):,} characters; the limit is {limit:,}")
    if NOT_TEXT.search(text):
        raise InputError("a text holds a NUL, or bytes that are not UTF-8")


def check_request(texts: Sequence[str]) -> None:
    """The limits on one HTTP request, which keep it from holding up other people's edits."""
    if len(texts) > MAX_REQUEST_TEXTS or sum(map(len, texts)) > MAX_REQUEST_CHARACTERS:
        raise InputError(
            f"send at most {MAX_REQUEST_TEXTS:,} texts, and {MAX_REQUEST_CHARACTERS:,} "
            "characters in all, in one request"
        )


def translate(project: Project, lines: Sequence[str]) -> list[str]:
    """Translate users' text, which is stored only if the project asks for that."""
    translations = translate_privately(project, lines)
    # Translation goes on while the broker is down.
    with suppress(UnreachableError):
        note_translated(project, lines)
    return translations


def translate_html(project: Project, pages: Sequence[str]) -> list[str]:
    """Pages or fragments, with their markup kept."""
    from crowdmt.formats import documents

    return documents.translate_html(pages, partial(translate, project))


def translate_document(project: Project, file: Path, options: ReadOptions) -> bytes:
    """An HTML, XLIFF or PO file, with machine output wherever it had no translation."""
    from crowdmt.formats import documents

    return documents.read_document(file, options).translated(partial(translate, project))


def translate_privately(project: Project, lines: Sequence[str]) -> list[str]:
    """Translate text that must never be stored, such as a test set."""
    for line in lines:
        check_text(line)
    with project.reading_promptly(TRANSLATOR) as agent:
        translations: list[str] = agent.translator.translate(lines, threads=cores())
    return translations


def align(project: Project, sources: Sequence[str], targets: Sequence[str]) -> list[str]:
    """`i-j` links between the words of lines that are already split at spaces."""
    from crowdmt.mt.alignment.links import format_links

    with project.reading(LEARNER) as learner:
        links = learner.aligner.align_tokens(
            [line.split() for line in sources], [line.split() for line in targets]
        )
    return format_links(links)
