"""What all events have in common.

Events are stored for good, so a released type may gain fields with defaults and nothing else.
"""

from collections.abc import Callable
from typing import Annotated, ClassVar, NamedTuple, Self

import msgspec

from crowdmt.limits import MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS
from crowdmt_streams.topology import Topic

Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT_CHARACTERS, pattern=r"\S")]
Name = Annotated[str, msgspec.Meta(max_length=MAX_ID_CHARACTERS, pattern=r"\S")]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
Positive = Annotated[int, msgspec.Meta(ge=1, lt=2**53)]

RowId = tuple[int, int]
"""A pair or a pool sentence: the position of the event that brought it, and its row there."""


class Event(
    msgspec.Struct, tag_field="type", kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    TOPIC: ClassVar[Topic]
    PUBLIC: ClassVar[bool] = False
    """Whether an outside producer may write it to its topic."""
    UNDOABLE: ClassVar[bool] = False

    @classmethod
    def type_name(cls) -> str:
        return str(cls.__struct_config__.tag)

    def filed_under(self) -> Topic:
        return self.TOPIC

    def reference(self) -> str | None:
        """A key by which the journal finds this event again without a scan."""
        return None


class Decision(Event, kw_only=True):
    """What an agent decided. It is a fact: a replay applies it and never decides it again."""

    answers: int
    """The position of the input that it answers, or of the last one if there are several."""


class Chunk(Event, kw_only=True):
    """Some rows of an import. Agents see it when the import is committed, or never."""

    import_id: Name

    def reference(self) -> str:
        return chunks_of(self.import_id)


class Settings(Event):
    """One group of a project's settings, whole. The latest of each type holds."""

    def reference(self) -> str:
        return self.type_name()

    def objection(self, earlier: Self, has_entries: Callable[[Topic], bool]) -> str | None:
        """Why these settings cannot follow the earlier ones, at this point in a project's life."""
        return None


class Row(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """A row of a chunk, sent without field names."""


def chunks_of(import_id: str) -> str:
    return f"import:{import_id}"


class Entry(NamedTuple):
    """An event in its place in the journal."""

    position: int
    time: int
    """Milliseconds since 1970. It never goes back, and agents know no other time."""
    id: str
    event: Event
    undoes: "Entry | None" = None
    """With an `Undone` event, the entry to take back; an import's chunks come one by one."""
