"""Keeps a glossary in step with the journal, so that any change to it can be undone."""

from contextlib import suppress
from typing import Self

import msgspec

from crowdmt.arrays.columns import TextColumn
from crowdmt.errors import InputError
from crowdmt.mt.glossary import Glossary
from crowdmt.state import State
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.translation import TermRemoved, Terms, TermSet

TermChange = TermSet | TermRemoved | Terms


class TermLog:
    """Every change so far. Undoing one replays the others, which uncovers what it had replaced."""

    def __init__(self) -> None:
        self._changes = TextColumn()
        self._standing: dict[int, int] = {}

    def apply(self, entry: Entry, glossary: Glossary) -> Glossary:
        """The glossary after `entry`, which is a `TermChange` or undoes one."""
        if isinstance(entry.event, TermChange):
            self._standing[entry.position] = len(self._changes)
            self._changes.extend([msgspec.json.encode(entry.event).decode()])
            _change(glossary, entry.event)
        elif entry.undoes:
            self._standing.pop(entry.undoes.position, None)
            glossary = Glossary()
            for index in self._standing.values():
                _change(glossary, msgspec.json.decode(self._changes[index], type=TermChange))
        return glossary

    def state(self) -> State:
        return {"changes": self._changes.state(), "standing": list(self._standing.items())}

    @classmethod
    def from_state(cls, state: State) -> Self:
        log = cls()
        log._changes = TextColumn.from_state(state["changes"])
        log._standing = dict(state["standing"])
        return log


def _change(glossary: Glossary, change: TermChange) -> None:
    if isinstance(change, TermRemoved):
        glossary.remove(change.source)
        return
    for term in change.rows if isinstance(change, Terms) else [change]:
        # Under another tokeniser a term may have become too long.
        with suppress(InputError):
            glossary.set(term.source, term.target)
