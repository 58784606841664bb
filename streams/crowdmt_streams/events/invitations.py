"""Events about invitations. The invitations, and who joined by them, are in the registry."""

from crowdmt_streams.events.base import Event, Name, Positive
from crowdmt_streams.topology import Topic


class PlaceTaken(Event, tag="place-taken"):
    """Someone joined. The journal takes each place once, so a cap holds across servers."""

    TOPIC = Topic.PROJECT

    invitation: Name
    place: Positive

    def reference(self) -> str:
        return places_of(self.invitation)


def places_of(invitation: str) -> str:
    return f"invitation:{invitation}"
