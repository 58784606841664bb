"""A member at work under one invitation: their next task, and when they have finished."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from crowdmt.errors import InputError
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.runtime.errands import Errand
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaigns, members, own_outputs, raters, rating, wording, work
from crowdmt_streams.service.books import reading_books
from crowdmt_streams.service.invitations import Invitation
from crowdmt_streams.service.members import Member

# These may pass, or are the worker's own doing, so they earn no completion code.
UNFINISHED = (None, "paused", "blocked")


class Stop(BaseModel):
    reason: str
    message: str = Field(description="In the workers' language.")


class Standing(BaseModel):
    worker: str
    answered: int = Field(description="Under this invitation.")
    max_tasks: int | None
    stop: Stop | None = Field(description="Why the latest claim was refused, if it was.")
    questions: list[str] = Field(description="A campaign's closing questions, until answered.")
    completion_code: str | None
    completion_url: str | None


@dataclass
class Enrolment:
    registry: Registry
    project: Project
    invitation: Invitation
    member: Member

    @property
    def worker(self) -> str:
        return self.member.worker

    @property
    def campaign(self) -> str:
        if not self.invitation.campaign:
            raise InputError("this invitation is to translate, not to rate")
        return self.invitation.campaign

    @property
    def is_closed(self) -> bool:
        """A later invitation to the same work replaces this one, so that no task counts twice."""
        places, campaign = self.member.places, self.invitation.campaign
        latest = next(name for name in reversed(places) if places[name].campaign == campaign)
        return self.invitation.revoked or latest != self.invitation.id

    def texts(self) -> wording.Wording:
        return wording.current(self.registry, self.project.name)

    def claim_page(self) -> rating.Page | Stop:
        texts = self.texts()
        if stop := self._hindrance(texts):
            return stop
        given = rating.next_page(self.project, self.campaign, self.worker, self._limit)
        return self._refusal(texts, given.reason) if isinstance(given, work.Refused) else given

    def claiming_sentence(self) -> Errand[work.Assignment | Stop]:
        texts = self.texts()
        if stop := self._hindrance(texts):
            return stop
        given = yield from work.claiming(self.project, self.worker, limit=self._limit)
        if isinstance(given, work.Refused):
            return _stop(texts, given.reason)
        own_outputs.note_soon(self.project, given.grant)
        return given

    def _refusal(self, texts: wording.Wording, reason: str) -> Stop:
        if reason == "no-tasks" and self.invitation.campaign:
            with campaigns.reading(self.project, self.campaign) as campaign:
                if campaign.progress.status != "collecting":
                    return Stop(reason=reason, message=texts.label("campaign-over"))
        return _stop(texts, reason)

    def _hindrance(self, texts: wording.Wording) -> Stop | None:
        if self.is_closed:
            return _stop(texts, "revoked")
        return None if self.member.has_accepted(texts.version) else _stop(texts, "new-terms")

    @property
    def _limit(self) -> int | None:
        cap = self.invitation.max_tasks
        return cap and cap + self.member.places[self.invitation.id].taken_before

    def accept(self, version: str) -> None:
        if version != (texts := self.texts()).version:
            raise InputError(texts.label("new-terms"))
        with members.changing(self.registry, self.project.name, self.worker) as member:
            member.accept(version)

    def set_contact(self, contact: str) -> None:
        with members.changing(self.registry, self.project.name, self.worker) as member:
            member.contact = contact

    def progress(self) -> tuple[int, str | None]:
        """The tasks answered under this invitation, and why there are no more."""
        places, campaign = self.member.places, self.invitation.campaign
        with reading_books(self.project) as books:
            seat = books.leases.seats_of(self.worker).get(campaign)
            answered, refusal = (seat.answered, seat.refusal) if seat else (0, None)
            is_blocked = self.worker in books.leases.saved.blocked
        alike = [name for name, place in places.items() if place.campaign == campaign]
        if later := alike[alike.index(self.invitation.id) + 1 :]:
            answered = places[later[0]].answered_before
        answered -= places[self.invitation.id].answered_before
        return answered, "blocked" if is_blocked else "revoked" if self.is_closed else refusal

    def standing(self) -> Standing:
        invitation, (answered, reason) = self.invitation, self.progress()
        has_done_enough = answered >= (invitation.max_tasks or 1) and reason != "blocked"
        is_complete = has_done_enough or (answered > 0 and reason not in UNFINISHED)
        # Closing one's own place by taking another is no way to finish early.
        if reason == "revoked" and not invitation.revoked:
            is_complete = has_done_enough
        questions = []
        if invitation.campaign:
            questions = raters.open_questions(
                self.registry, self.project, self.campaign, self.worker
            )
        return Standing(
            worker=self.worker,
            answered=answered,
            max_tasks=invitation.max_tasks,
            stop=self._refusal(self.texts(), reason) if reason else None,
            questions=questions,
            completion_code=(invitation.completion_code or None) if is_complete else None,
            completion_url=invitation.completion_url if is_complete else None,
        )

    def answer_questions(self, answers: list[str]) -> None:
        # As a change to the member, so that it cannot come just after their erasure.
        with members.changing(self.registry, self.project.name, self.worker):
            raters.answer_questions(
                self.registry, self.project, self.campaign, self.worker, answers
            )


def _stop(texts: wording.Wording, reason: str) -> Stop:
    return Stop(reason=reason, message=texts.label(reason))
