"""Workers who joined on the web: their secrets, what they accepted, and their personal details.

A secret is `PROJECT.WORKER.RANDOM`, of which only the hash is stored.
"""

import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from crowdmt.formats.lines import NOT_TEXT
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import keys, locales, platforms, raters, records
from crowdmt_streams.service.books import NotFoundError, reading_books, require_worker

SECRET = re.compile(r"([\w-]{1,64})\.([\w-]{1,64})\.[\w-]{32,64}", re.ASCII)

Use = Literal["cookie", "recovery"]

changes = threading.RLock()
"""Held from reading a member to storing them."""


class Consent(BaseModel):
    version: str = Field(description="Of the terms and the licence.")
    time: datetime


class Place(BaseModel):
    """A member's place under one invitation."""

    campaign: str
    taken_before: int
    answered_before: int
    """Earlier work of the same kind, which does not count towards this invitation."""


class Member(BaseModel):
    project: str
    worker: str
    digests: dict[Use, str] = {}
    consents: list[Consent] = []
    places: dict[str, Place] = {}
    """By invitation, in order of joining."""
    region: str = ""
    languages: list[str] = []
    other_languages: str = ""
    contact: str = ""
    erased: bool = False

    def has_accepted(self, version: str) -> bool:
        return any(consent.version == version for consent in self.consents)

    def accept(self, version: str) -> None:
        if not self.has_accepted(version):
            self.consents.append(Consent(version=version, time=datetime.now(UTC)))

    def new_secret(self, use: Use, random: str | None = None) -> str:
        """It replaces the last one for this use."""
        secret = f"{self.project}.{self.worker}.{random or secrets.token_urlsafe(32)}"
        self.digests[use] = keys.digest(secret)
        return secret


class Details(BaseModel):
    """All that is known of a worker outside the journal, apart from questionnaires."""

    worker: str
    platform_id: str | None
    region: str
    region_name: str
    languages: list[str]
    other_languages: str
    contact: str = Field(description="Their name and how to pay them, in their own words.")
    joined: datetime | None
    consents: list[Consent]
    invitations: list[str]
    erased: bool


def load(registry: Registry, project: str, worker: str) -> Member | None:
    if NOT_TEXT.search(worker):
        return None
    return records.load(registry, f"member/{project}/{worker}", Member)


def store(registry: Registry, member: Member) -> None:
    records.store(registry, f"member/{member.project}/{member.worker}", member)


@contextmanager
def changing(registry: Registry, project: str, worker: str) -> Iterator[Member]:
    with changes:
        member = load(registry, project, worker)
        if not member or member.erased:
            raise NotFoundError(f"no worker {worker!r:.80} joined on the web, or they were erased")
        yield member
        store(registry, member)


def holding(registry: Registry, secret: str | None, use: Use) -> Member | None:
    """The member whose secret this is."""
    if not (match := SECRET.fullmatch(secret or "")):
        return None
    member = load(registry, match[1], match[2])
    return member if member and member.digests.get(use) == keys.digest(match[0]) else None


def renew(registry: Registry, project: str, worker: str, use: Use) -> str:
    """A new secret, which cannot be shown again. The last one stops working."""
    with changing(registry, project, worker) as member:
        return member.new_secret(use)


def recovery_path(registry: Registry, project: str, worker: str) -> str:
    return f"/join/again/{renew(registry, project, worker, 'recovery')}"


def recovering(registry: Registry, secret: str) -> Member:
    if member := holding(registry, secret, "recovery"):
        return member
    raise NotFoundError("this recovery link is not valid; ask the project's lead for a new one")


def details(registry: Registry, project: Project, worker: str) -> Details | None:
    """None if the worker did not join on the web, and has no platform id."""
    member = load(registry, project.name, worker)
    platform_id = platforms.id_of(registry, project.name, worker)
    if not (member or platform_id):
        return None
    member = member or Member(project=project.name, worker=worker)
    return Details(
        **member.model_dump(exclude={"project", "digests", "places"}),
        platform_id=platform_id,
        region_name=locales.regions().get(member.region, ""),
        joined=member.consents[0].time if member.consents else None,
        invitations=list(member.places),
    )


def named(registry: Registry, project: Project, given: str) -> str | None:
    """The worker with this id or platform id, if any details are held on them."""
    worker = platforms.holder(registry, project.name, given) or given
    return worker if given and details(registry, project, worker) else None


def contacts(registry: Registry, project: str) -> dict[str, str]:
    """By worker, for those who gave one."""
    joined = records.load_all(registry, f"member/{project}/", Member)
    return {member.worker: member.contact for member in joined if member.contact}


def required_details(registry: Registry, project: Project, worker: str) -> Details:
    if found := details(registry, project, worker):
        return found
    raise NotFoundError(f"no personal details are kept of a worker {worker!r:.80}")


def erase(registry: Registry, project: Project, worker: str) -> None:
    """Erase personal details and sign the worker out for good. It is safe to run again.

    Their work and pay stay under their id, with the record of the licence that they gave.
    """
    if not details(registry, project, worker):
        with reading_books(project) as books:
            require_worker(books, worker)
    with changes:
        if member := load(registry, project.name, worker):
            kept = member.model_dump(include={"project", "worker", "consents", "places"})
            store(registry, Member(**kept, erased=True))
        raters.erase_answers(registry, project.name, worker)
        platforms.set_id(registry, project.name, worker, None)
