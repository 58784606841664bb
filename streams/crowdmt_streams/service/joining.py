"""How someone with an invitation becomes a worker."""

import base64
import secrets
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from crowdmt.errors import InputError
from crowdmt.pay.money import to_decimal
from crowdmt_streams.events.money import PaySettings
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import (
    campaigns,
    invitations,
    keys,
    labels,
    locales,
    members,
    platforms,
    records,
    settings,
    wording,
)
from crowdmt_streams.service.books import reading_books
from crowdmt_streams.service.invitations import Invitation
from crowdmt_streams.service.languages import base_of, pair_of
from crowdmt_streams.service.members import Member, Place

ID_CHARACTERS = 12


class Application(BaseModel):
    accepted_version: records.Line = Field(description="Of the terms that the worker accepts.")
    platform_id: records.Line = ""
    region: records.Line = Field("", description="An ISO 3166 code.")
    languages: list[Annotated[str, Field(pattern=locales.LANGUAGE_CODE)]] = Field(
        [], max_length=300
    )
    other_languages: records.Line = ""
    contact: records.Line = Field("", description="Their name, and how to pay them.")


class Offer(BaseModel):
    source_language: str
    target_language: str
    is_rating: bool
    has_entry_test: bool
    currency: str
    rates: dict[str, Decimal] = Field(description="Pay, by the label that names its unit.")
    max_tasks: int | None
    needs_region: bool
    languages: list[str] = Field(description="Those to ask about.")
    version: str = Field(description="Of the terms and the licence in `wording`.")
    wording: wording.Wording


def offer(registry: Registry, project: Project, invitation: Invitation) -> Offer:
    pay, texts = settings.current(project, PaySettings), wording.current(registry, project.name)
    if invitation.campaign:
        design = campaigns.design_of(project, invitation.campaign)
        prices, has_test = {"per-rating": to_decimal(design.pay)}, bool(design.qualification)
    else:
        prices = {"per-task": pay.rate_per_task, "per-word": pay.rate_per_word}
        with reading_books(project) as books:
            has_test = bool(books.terms.tasks.entry_answers and books.sentences.gold_ids)
    source, target = pair_of(project)
    return Offer(
        source_language=source,
        target_language=target,
        is_rating=bool(invitation.campaign),
        has_entry_test=has_test,
        currency=pay.currency,
        rates={unit: price for unit, price in prices.items() if price},
        max_tasks=invitation.max_tasks,
        needs_region=bool(invitation.regions),
        languages=list(dict.fromkeys([base_of(source), base_of(target), *invitation.languages])),
        version=texts.version,
        wording=texts.model_copy(update={"labels": labels.DEFAULTS | texts.labels}),
    )


def obstacle(
    registry: Registry,
    project: Project,
    invitation: Invitation,
    platform_id: str,
    member: Member | None,
) -> str | None:
    """The label that says why this browser cannot join or go on, whatever is declared."""
    has_place = bool(member and invitation.id in member.places)
    if not has_place and (status := invitations.status(project, invitation)) != "open":
        return status
    if not invitation.platform_parameter or (has_place and not platform_id):
        return None
    if not platforms.PLATFORM_ID.fullmatch(platform_id):
        return "no-platform-id"
    if member and (own := platforms.id_of(registry, project.name, member.worker)):
        return None if own == platform_id else "other-worker"
    # Anyone can type an id into a link, so it proves nothing, and can only be used once.
    holder = platforms.holder(registry, project.name, platform_id)
    return "joined-already" if holder and members.load(registry, project.name, holder) else None


def join(
    registry: Registry,
    project: Project,
    invitation: Invitation,
    application: Application,
    cookie: str | None = None,
    attempt: str | None = None,
) -> tuple[Member, str]:
    """The member and their cookie. One who has a `cookie` for the project keeps their id.

    `attempt` is a secret that the browser had beforehand. A retry with it gives the same worker.
    """
    texts = wording.current(registry, project.name)
    with members.changes:
        member, cookie = _member_for(registry, project.name, cookie, attempt)
        known = member if member.places else None
        refusal = obstacle(registry, project, invitation, application.platform_id, known)
        if not refusal and invitation.id in member.places:
            return member, cookie
        if refusal := refusal or _unmet(invitation, application, texts.version):
            raise InputError(texts.label(refusal))
        if not invitations.take_place(project, invitation):
            raise InputError(texts.label("full"))
        member.accept(texts.version)
        member.places[invitation.id] = _place(project, invitation, member.worker)
        member.region, member.other_languages = application.region, application.other_languages
        member.languages = sorted(set(map(base_of, application.languages)))
        member.contact = application.contact or member.contact
        # The id goes first: a worker must never exist whom the lead cannot pay.
        if invitation.platform_parameter:
            platforms.set_id(registry, project.name, member.worker, application.platform_id)
        members.store(registry, member)
    return member, cookie


def _member_for(
    registry: Registry, project: str, cookie: str | None, attempt: str | None
) -> tuple[Member, str]:
    member = members.holding(registry, cookie, "cookie")
    if cookie and member and member.project == project:
        return member, cookie
    random = keys.digest(f"{project}/{attempt or secrets.token_urlsafe(32)}")
    letters = base64.b32encode(bytes.fromhex(keys.digest(random))).decode().lower()
    new = Member(project=project, worker=f"w-{letters[:ID_CHARACTERS]}")
    cookie = new.new_secret("cookie", random)
    if not members.load(registry, project, new.worker):
        return new, cookie
    retried = members.holding(registry, cookie, "cookie")
    return (retried, cookie) if retried else _member_for(registry, project, None, None)


def _unmet(invitation: Invitation, application: Application, version: str) -> str | None:
    if application.region and application.region not in locales.regions():
        raise InputError(f"{application.region!r} is not the code of a region")
    if application.accepted_version != version:
        return "new-terms"
    is_elsewhere = invitation.regions and application.region not in invitation.regions
    lacking = set(invitation.languages) - set(map(base_of, application.languages))
    return "not-eligible" if is_elsewhere or lacking else None


def _place(project: Project, invitation: Invitation, worker: str) -> Place:
    with reading_books(project) as books:
        seat = books.leases.seats_of(worker).get(invitation.campaign)
        taken, answered = (seat.taken, seat.answered) if seat else (0, 0)
    return Place(campaign=invitation.campaign, taken_before=taken, answered_before=answered)
