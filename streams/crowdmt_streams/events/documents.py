"""Documents on the post-edit desk. No agent reads these; the desk finds them by reference."""

from typing import Annotated

import msgspec

from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt_streams.events.base import Count, Event, Name, Positive, Text
from crowdmt_streams.topology import Topic

ALL_DOCUMENTS = "documents"


class DocumentPart(Event, tag="document-part"):
    """Some bytes of a file, exactly as they came."""

    TOPIC = Topic.DOCUMENTS

    data: bytes


class DocumentAdded(Event, tag="document-added"):
    """Its position is the document's id."""

    TOPIC = Topic.DOCUMENTS

    name: Text
    encoding: Name
    parts: list[Positive]
    """The positions of its bytes, in order."""
    segments: Count

    def reference(self) -> str:
        return ALL_DOCUMENTS


class DocumentRemoved(Event, tag="document-removed"):
    TOPIC = Topic.DOCUMENTS

    document: Positive

    def reference(self) -> str:
        return removal_of(self.document)


class SegmentSaved(Event, tag="segment-saved"):
    """A segment is named by its text, since another release may number a document differently."""

    TOPIC = Topic.DOCUMENTS

    document: Positive
    source: Text
    occurrence: Count
    """How many earlier segments have the same source."""
    target: Annotated[str, msgspec.Meta(max_length=MAX_TEXT_CHARACTERS)] | None
    """None discards the draft."""
    edit: str | None = None
    """The event id of the post-edit that confirmed it. Without one it is a draft."""

    def reference(self) -> str:
        return segments_of(self.document)


def removal_of(document: int) -> str:
    return f"document-removed:{document}"


def segments_of(document: int) -> str:
    return f"document-segments:{document}"
