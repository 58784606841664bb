"""Links by which workers join a project."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from crowdmt.errors import InputError
from crowdmt_streams.events.invitations import PlaceTaken, places_of
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaigns, keys, locales, records, wording
from crowdmt_streams.service.books import NotFoundError

PREFIX = "invitation/"
ID = re.compile(r"[0-9a-f]{12}")
MOST = 1_000_000

Status = Literal["open", "expired", "revoked", "full"]


def _split(value: object) -> object:
    if value is None or isinstance(value, str):
        return [part.strip() for part in (value or "").split(",") if part.strip()]
    return value


Names = Annotated[
    list[records.Line],
    Field(max_length=300),
    BeforeValidator(_split, json_schema_input_type=list[str] | str | None),
]


class Conditions(BaseModel):
    """What a lead chooses for an invitation."""

    model_config = ConfigDict(extra="forbid")

    label: records.Line = Field(default="", description="For the lead alone.")
    campaign: records.Line = Field(
        default="", description="The campaign to rate; blank is translation."
    )
    days: float = Field(default=14, gt=0, le=3650, description="For how long people can join.")
    max_joins: int = Field(default=100, ge=1, le=MOST)
    max_tasks: int | None = Field(default=None, ge=1, le=MOST, description="For each worker.")
    regions: Names = Field(default=[], description="A worker must declare one of these.")
    languages: Names = Field(default=[], description="A worker must declare all of these.")
    platform_parameter: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,49}$",
        description="The link's query parameter that holds a worker's id, such as PROLIFIC_PID.",
    )
    completion_code: records.Line = ""
    completion_url: str | None = Field(
        default=None, pattern=r"^https?://[^\s/]\S*$", max_length=2000
    )


class Invitation(Conditions):
    project: str
    id: str
    token: str = Field(description="The secret part of the link.")
    expires: datetime
    revoked: bool = False

    @property
    def path(self) -> str:
        return f"/join/{self.token}"


class Report(Invitation):
    status: Status
    joins: int
    link: str


def create(registry: Registry, project: Project, conditions: Conditions) -> Invitation:
    if conditions.campaign and not campaigns.design_of(project, conditions.campaign).systems:
        raise InputError(f"the campaign {conditions.campaign!r} has no translations to rate")
    token = secrets.token_urlsafe(18)
    fields: dict[str, Any] = conditions.model_dump() | {
        "regions": sorted(set(map(locales.region_code, conditions.regions))),
        "languages": sorted(set(map(locales.language_code, conditions.languages))),
    }
    expires = datetime.now(UTC) + timedelta(days=conditions.days)
    made = Invitation(
        **fields, project=project.name, id=keys.id_of(token), token=token, expires=expires
    )
    wording.fix_defaults(registry, project.name)
    records.store(registry, PREFIX + made.id, made)
    return made


def with_id(registry: Registry, name: str) -> Invitation | None:
    return records.load(registry, PREFIX + name, Invitation) if ID.fullmatch(name) else None


def with_token(registry: Registry, token: str) -> Invitation:
    found = with_id(registry, keys.id_of(token))
    if not found or keys.digest(found.token) != keys.digest(token):
        raise NotFoundError("this invitation link is not valid; check that you have all of it")
    return found


def listing(registry: Registry, project: Project) -> list[Invitation]:
    """The one that lasts longest first."""
    found = (i for i in records.load_all(registry, PREFIX, Invitation) if i.project == project.name)
    return sorted(found, key=lambda invitation: invitation.expires, reverse=True)


def revoke(registry: Registry, project: Project, name: str) -> None:
    """Nobody can join, and those who have get no new task. Their pay stands."""
    found = with_id(registry, name)
    if not found or found.project != project.name:
        raise NotFoundError(f"there is no invitation {name!r:.60} in this project")
    records.store(registry, PREFIX + name, found.model_copy(update={"revoked": True}))


def joins(project: Project, invitation: Invitation) -> int:
    record = project.journal.latest(places_of(invitation.id))
    event = project.journal.entry(record).event if record else None
    return event.place if isinstance(event, PlaceTaken) else 0


def status(project: Project, invitation: Invitation) -> Status:
    if invitation.revoked:
        return "revoked"
    if invitation.expires <= datetime.now(UTC):
        return "expired"
    return "full" if joins(project, invitation) >= invitation.max_joins else "open"


def report(project: Project, invitation: Invitation, public_url: str) -> Report:
    return Report(
        **invitation.model_dump(),
        status=status(project, invitation),
        joins=joins(project, invitation),
        link=public_url + invitation.path,
    )


def take_place(project: Project, invitation: Invitation) -> bool:
    """False if none is left. Of all who try for one place, the journal accepts the first."""
    while (place := joins(project, invitation) + 1) <= invitation.max_joins:
        receipt = project.write(PlaceTaken(invitation.id, place), f"place/{invitation.id}/{place}")
        if receipt.outcome == "accepted":
            return True
    return False
