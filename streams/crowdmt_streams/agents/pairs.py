"""Which sentence pairs stand: the one reading of the journal that every model of pairs shares."""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column
from crowdmt.mt.origin import Origin
from crowdmt.state import State
from crowdmt_streams.agents.rows import RowNumbers
from crowdmt_streams.events.base import Entry, Event, RowId
from crowdmt_streams.events.crowd import (
    Alternative,
    Alternatives,
    Translation,
    Translations,
    Withdrawals,
)
from crowdmt_streams.events.project import Undone
from crowdmt_streams.events.translation import Pairs, PostEdit

NOTHING = np.zeros(0, np.int64)


class Brought(NamedTuple):
    """The pairs that one event holds."""

    origin: Origin
    sources: list[str]
    targets: list[str]
    sentence_ids: list[str | None]


class Change(NamedTuple):
    brought: Brought | None
    added: range
    removed: Array


def pairs_in(event: Event) -> Brought | None:
    match event:
        case PostEdit(source=source, target=target):
            return Brought(Origin.EDIT, [source], [target], [None])
        case Pairs(rows=pairs):
            sources, targets = [row.source for row in pairs], [row.target for row in pairs]
            return Brought(Origin.CORPUS, sources, targets, [row.sentence_id for row in pairs])
        case Translations(rows=picks, by_lead=by_lead) if picks:
            return _answers(Origin.LEAD if by_lead else Origin.CROWD, picks)
        case Alternatives(rows=others) if others:
            # As background, they add to the counts but never displace their sentence's pick.
            return _answers(Origin.CORPUS, others)
    return None


def withdrawn_by(event: Event) -> list[RowId]:
    match event:
        case Translations(rows=picks):
            return [pick.replaces for pick in picks if pick.replaces]
        case Withdrawals(rows=withdrawn):
            return [row.pair for row in withdrawn]
    return []


def texts_of(parts: list[Brought]) -> tuple[list[str], list[str]]:
    """The sources and the targets of them all."""
    sources = [source for part in parts for source in part.sources]
    return sources, [target for part in parts for target in part.targets]


def _answers(origin: Origin, rows: list[Translation] | list[Alternative]) -> Brought:
    sources, targets = [row.source for row in rows], [row.translation for row in rows]
    return Brought(origin, sources, targets, [row.sentence_id for row in rows])


class PairBook:
    """Numbers pairs as the models do, and takes each one back at most once."""

    def __init__(self) -> None:
        self.rows = RowNumbers()
        self._standing = Column(np.bool_)

    @property
    def standing(self) -> Array:
        return self._standing.view

    def apply(self, entry: Entry) -> Change:
        removed = self._withdrawn(entry)
        removed = removed[self.standing[removed]]
        self.standing[removed] = False
        brought = pairs_in(entry.event)
        added = self.rows.add(entry.position, len(brought.sources)) if brought else range(0)
        self._standing.extend(np.ones(len(added), np.bool_))
        return Change(brought, added, removed)

    def _withdrawn(self, entry: Entry) -> Array:
        if isinstance(entry.event, Undone) and entry.undoes:
            return self.rows.at(entry.undoes.position, entry.event.row)
        ids = withdrawn_by(entry.event)
        return self.rows.numbers(ids) if ids else NOTHING

    def state(self) -> State:
        return {"rows": self.rows.state(), "standing": self._standing.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        book = cls()
        book.rows = RowNumbers.from_state(state["rows"])
        book._standing = Column.from_state(state["standing"])
        return book
