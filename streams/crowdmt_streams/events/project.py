"""Events about the project and its journal as a whole."""

from typing import Annotated

import msgspec

from crowdmt_streams.events.base import Count, Event, Name, Positive
from crowdmt_streams.topology import Topic

Language = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,4}$")]


class ProjectCreated(Event, tag="project-created"):
    """The first entry of every journal."""

    TOPIC = Topic.PROJECT

    source_language: Language
    target_language: Language


class ImportCommitted(Event, tag="import-committed"):
    """Makes an import's chunks take effect, all at once."""

    UNDOABLE = True

    import_id: Name
    topic: Topic
    name: str
    chunks: Positive
    rows: Positive
    digest: Name

    def filed_under(self) -> Topic:
        return self.topic

    def reference(self) -> str:
        return commits_of(self.digest)


class Undone(Event, tag="undone"):
    """Takes back the event or import at `position`, or one row of the chunk there."""

    topic: Topic
    position: Positive
    row: Count | None = None

    def filed_under(self) -> Topic:
        return self.topic

    def reference(self) -> str:
        return undoing_of(self.position, self.row)


class Tick(Event, tag="tick"):
    """Moves the journal's time on, once an agent's deadline has passed."""

    TOPIC = Topic.CLOCK


def commits_of(digest: str) -> str:
    return f"content:{digest}"


def undoing_of(position: int, row: int | None = None) -> str:
    return f"undone:{position}" if row is None else f"undone:{position}.{row}"
