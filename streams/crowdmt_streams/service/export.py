"""The project's corpus, as it stands."""

from collections.abc import Iterator
from typing import NamedTuple

from crowdmt.mt.origin import Origin
from crowdmt.text.tokens import normalise
from crowdmt_streams.agents.pairs import PairBook, pairs_in
from crowdmt_streams.events.selection import sentence_id_for
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import PAIRS


class Pair(NamedTuple):
    sentence_id: str | None
    source: str
    translation: str
    origin: Origin
    id: str


def standing_pairs(project: Project, end: int | None = None) -> Iterator[Pair]:
    """Every pair that has not been replaced or undone, oldest first, without holding their text."""
    end = end or project.journal.end()
    book = PairBook()
    for entry in project.journal.read(PAIRS, until=end):
        book.apply(entry)
    for entry in project.journal.read(PAIRS, until=end):
        if brought := pairs_in(entry.event):
            for row in book.standing[book.rows.at(entry.position)].nonzero()[0].tolist():
                yield Pair(
                    brought.sentence_ids[row],
                    brought.sources[row],
                    brought.targets[row],
                    brought.origin,
                    f"{entry.position}.{row}",
                )


def best_pairs(project: Project) -> Iterator[Pair]:
    """One row for each crowd sentence and corpus pair; a sentence's newest edit overrides them."""
    end = project.journal.end()
    edits = {
        normalise(pair.source): pair
        for pair in standing_pairs(project, end)
        if pair.origin is Origin.EDIT
    }
    written: set[tuple[str, str | None]] = set()
    for pair in standing_pairs(project, end):
        edit = edits.get(normalise(pair.source)) if edits else None
        if pair.origin is Origin.EDIT or (edit and (edit.id, pair.sentence_id) in written):
            continue
        if edit:
            written |= {(edit.id, pair.sentence_id), (edit.id, None)}
            pair = edit._replace(sentence_id=pair.sentence_id)
        yield _identified(pair)
    yield from (_identified(edit) for edit in edits.values() if (edit.id, None) not in written)


def _identified(pair: Pair) -> Pair:
    return pair if pair.sentence_id else pair._replace(sentence_id=sentence_id_for(pair.source))
