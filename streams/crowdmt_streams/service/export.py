"""The project's corpus, as it stands."""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress, repeat
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from crowdmt.formats.files import write_pairs, write_terms
from crowdmt.mt.origin import Origin
from crowdmt.text.tokens import normalise
from crowdmt_streams.agents.pairs import PairBook, pairs_in
from crowdmt_streams.events.crowd import Alternatives
from crowdmt_streams.events.selection import sentence_id_for
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import glossary, review
from crowdmt_streams.service.books import reading_books
from crowdmt_streams.service.languages import pair_of
from crowdmt_streams.topology import PAIRS, Topic


class Pair(msgspec.Struct, gc=False):
    sentence_id: str | None
    source: str
    translation: str
    origin: Origin
    id: str
    confidence: float | None = None
    """Of a crowd's pick, in `filtered_pairs`."""


def standing_pairs(
    project: Project, end: int | None = None, topics: Sequence[Topic] = PAIRS
) -> Iterator[Pair]:
    """Every pair that has not been replaced or undone, oldest first, without holding their text."""
    end = end or project.journal.end()
    book = PairBook()
    for entry in project.journal.read(topics, until=end):
        book.apply(entry)
    for entry in project.journal.read(topics, until=end):
        if not isinstance(entry.event, Alternatives) and (brought := pairs_in(entry.event)):
            origin, sources, targets, sentence_ids = brought
            ids = [f"{entry.position}.{row}" for row in range(len(sources))]
            pairs = map(Pair, sentence_ids, sources, targets, repeat(origin), ids)
            yield from compress(pairs, book.standing[book.rows.at(entry.position)].tolist())


def best_pairs(project: Project) -> Iterator[Pair]:
    """One row for each crowd sentence and corpus pair; a sentence's newest edit overrides them."""
    end = project.journal.end()
    edits = {normalise(p.source): p for p in standing_pairs(project, end, [Topic.POST_EDITS])}
    written: set[tuple[str, str | None]] = set()
    for pair in standing_pairs(project, end, [Topic.CORPUS, Topic.TRANSLATIONS]):
        edit = edits.get(normalise(pair.source)) if edits else None
        if edit and (edit.id, pair.sentence_id) in written:
            continue
        if edit:
            written |= {(edit.id, pair.sentence_id), (edit.id, None)}
            pair = replace(edit, sentence_id=pair.sentence_id)
        yield _identified(pair)
    yield from (_identified(edit) for edit in edits.values() if (edit.id, None) not in written)


def filtered_pairs(
    project: Project, origins: Collection[Origin] = (), min_confidence: float = 0.0
) -> Iterator[Pair]:
    """The best pairs of these origins, or of any. The confidence limit is for crowd picks alone."""
    confidences: dict[str | None, float | None] = {}
    if project.journal.last(Topic.TRANSLATIONS):
        with reading_books(project) as books:
            confidences = {name: known.confidence for name, known in books.sentences.by_id.items()}
    for pair in best_pairs(project):
        confidence = confidences.get(pair.sentence_id) if pair.origin is Origin.CROWD else None
        is_sure = confidence is None or confidence >= min_confidence
        if is_sure and (not origins or pair.origin in origins):
            yield pair if confidence is None else replace(pair, confidence=confidence)


def held_out_pairs(project: Project, part: str, min_confidence: float = 0.0) -> list[Pair]:
    """The translations that were bought as the dev or the test set, which no model learns."""
    with reading_books(project) as books:
        return [
            Pair(name, known.source, text, origin, "", known.confidence)
            for name, known in books.sentences.by_id.items()
            if known.held_out == part and (text := books.picks.translation(name))
            if (known.confidence or 0.0) >= min_confidence
            for origin in [Origin.LEAD if known.trusted else Origin.CROWD]
        ]


def write(
    project: Project,
    out: Path,
    target_out: Path | None = None,
    origins: Collection[Origin] = (),
    min_confidence: float = 0.0,
    held_out: str | None = None,
) -> int:
    """Write the best pairs, or a held-out set, in the format that the name says; say how many."""
    pairs = (
        held_out_pairs(project, held_out, min_confidence)
        if held_out
        else filtered_pairs(project, origins, min_confidence)
    )
    names = {origin: origin.name.lower() for origin in Origin}
    rows = (asdict(pair) | {"origin": names[pair.origin]} for pair in pairs)
    return write_pairs(out, target_out, rows, Pair.__struct_fields__, pair_of(project))


def write_answers(project: Project, out: Path, target_out: Path | None = None) -> int:
    rows = map(msgspec.to_builtins, review.every_answer(project))
    return write_pairs(out, target_out, rows, review.Answer.__struct_fields__, pair_of(project))


def write_glossary(project: Project, out: Path) -> int:
    return write_terms(out, glossary.terms(project), pair_of(project))


def _identified(pair: Pair) -> Pair:
    return pair if pair.sentence_id else replace(pair, sentence_id=sentence_id_for(pair.source))
