"""What a file can be to a project: how each kind is read into rows, and where the rows go."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from crowdmt.errors import InputError
from crowdmt.formats.doubts import watched_files
from crowdmt.formats.files import read_answers, read_pairs, read_sentences, read_terms
from crowdmt.formats.lines import read_aligned, read_lines
from crowdmt.formats.options import ReadOptions
from crowdmt_streams.events.crowd import ReferenceRow, SubmissionRow
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.imports import Imported

PREVIEW_ROWS = 6
PREVIEW_READS = 2000
PREVIEW_CHARACTERS = 300

Kind = Literal[
    "pool", "memory", "target-text", "answers", "gold", "mt-outputs", "glossary", "dev", "test"
]


class Preview(msgspec.Struct):
    columns: list[str]
    rows: list[list[str]]
    read: int
    whole: bool
    """Whether the file ended within the rows that were read."""
    skipped: dict[str, int]
    remarks: list[str]


def sentences(files: Sequence[Path], options: ReadOptions) -> Iterator[SentenceRow]:
    for file in files:
        yield from (SentenceRow(row.text, row.sentence_id) for row in read_sentences(file, options))


def pairs(files: Sequence[Path], options: ReadOptions) -> Iterator[PairRow]:
    """From one bilingual file, or two line-aligned ones."""
    for row in read_pairs(files[0], files[1] if files[1:] else None, options):
        yield PairRow(row.source, row.target, row.sentence_id)


def target_lines(files: Sequence[Path], options: ReadOptions) -> Iterator[tuple[str]]:
    lines = read_lines(_only(files), options.encoding)
    return ((line,) for line in lines if line.strip())


def references(files: Sequence[Path], options: ReadOptions) -> Iterator[ReferenceRow]:
    return (ReferenceRow(row.source, row.target) for row in pairs(files, options))


def answers(files: Sequence[Path], options: ReadOptions) -> Iterator[SubmissionRow]:
    for row in read_answers(_only(files), options):
        yield SubmissionRow(row.source, row.worker, row.translation, row.sentence_id, row.seconds)


def terms(files: Sequence[Path], options: ReadOptions) -> Iterator[tuple[str, str | None]]:
    return read_terms(_only(files), options)


def referenced_rows(files: Sequence[Path], options: ReadOptions) -> Iterator[Sequence[str]]:
    """A source and then its references, from line-aligned files or one bilingual file."""
    if files[1:]:
        return watched_files(read_aligned(files, options.encoding), options)
    return ((row.source, row.target) for row in pairs(files, options))


def held_rows(files: Sequence[Path], options: ReadOptions) -> Iterator[Sequence[str]]:
    """`referenced_rows`, without what is blank."""
    for source, *targets in referenced_rows(files, options):
        given = [target for target in targets if target.strip()]
        if source.strip() and given:
            yield source, *given
        else:
            options.skipped["empty target" if source.strip() else "empty source"] += 1


def _only(files: Sequence[Path]) -> Path:
    if files[1:]:
        raise InputError("answers, glossaries and target text come in one file, not two")
    return files[0]


class _Reading(NamedTuple):
    read: Callable[[Sequence[Path], ReadOptions], Iterable[Any]]
    things: str
    columns: tuple[str, ...] = ("source", "translation")
    """What a row's first fields are."""


READINGS: dict[Kind, _Reading] = {
    "pool": _Reading(sentences, "sentences", ("source",)),
    "memory": _Reading(pairs, "pairs"),
    "target-text": _Reading(target_lines, "lines", ("translation",)),
    "answers": _Reading(answers, "answers", ("source", "worker", "translation")),
    "gold": _Reading(references, "gold sentences"),
    "mt-outputs": _Reading(references, "MT outputs"),
    "glossary": _Reading(terms, "terms"),
    "dev": _Reading(held_rows, "dev pairs"),
    "test": _Reading(held_rows, "test pairs"),
}


def take(project: Project, kind: Kind, files: Sequence[Path], options: ReadOptions) -> Imported:
    """Import the files, whole or not at all. `options` is told what was skipped or doubted."""
    from crowdmt_streams.service import crowd, glossary, selection, translation, tuning

    rows, name = READINGS[kind].read(files, options), files[0].name
    match kind:
        case "pool":
            return selection.add(project, rows, ", ".join(file.name for file in files))
        case "memory":
            return translation.learn(project, rows, name)
        case "target-text":
            return translation.learn_target_text(project, (line for (line,) in rows), name)
        case "answers":
            return crowd.submit(project, rows, name)
        case "gold":
            return crowd.add_gold(project, rows, name)
        case "mt-outputs":
            return crowd.add_machine_outputs(project, rows, name)
        case "glossary":
            return glossary.import_terms(project, rows, name)
        case "dev" | "test":
            return tuning.hold(project, kind, rows, name)


def preview(kind: Kind, files: Sequence[Path], options: ReadOptions) -> Preview:
    """The first rows as `take` would read them. Nothing is stored."""
    reading = READINGS[kind]
    rows = list(islice(reading.read(files, options), PREVIEW_READS))
    if not rows:
        raise InputError(f"{files[0].name}: there is nothing in it to import")
    width = len(reading.columns)
    fields = (
        msgspec.structs.astuple(row) if isinstance(row, msgspec.Struct) else row
        for row in rows[:PREVIEW_ROWS]
    )
    return Preview(
        list(reading.columns),
        [[(cell or "")[:PREVIEW_CHARACTERS] for cell in row[:width]] for row in fields],
        len(rows),
        len(rows) < PREVIEW_READS,
        dict(options.skipped),
        options.remarks(),
    )
