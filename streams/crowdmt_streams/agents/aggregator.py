"""Gives out tasks, pays for them, and turns the answers into one translation for each sentence.

Only this agent's decisions spend money or fill a task's places, and they form one chain. All that
can happen between a decision and its arrival in the journal (an expiry, a skip, a block) frees
money and places, so limits that held when it was made still hold when it takes effect.
"""

import msgspec

from crowdmt.state import State
from crowdmt.text.tokens import count_words
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.agents.collection import granting, intake, judging, oversight
from crowdmt_streams.agents.collection.books import Books
from crowdmt_streams.agents.collection.tasks import Task
from crowdmt_streams.events.base import Decision, Entry
from crowdmt_streams.events.crowd import (
    CrowdSettings,
    Gold,
    LeadChoice,
    MachineOutputs,
    OwnOutput,
    Review,
    Ruling,
    Submission,
    Submissions,
    Worker,
    Workers,
)
from crowdmt_streams.events.jobs import JobAnswer, Jobs
from crowdmt_streams.events.money import Bonus, Payments, Payout, PaySettings
from crowdmt_streams.events.project import ImportCommitted, ProjectCreated, Undone
from crowdmt_streams.events.selection import Selected
from crowdmt_streams.events.tasks import (
    Cancel,
    Claim,
    Grants,
    Room,
    Skip,
    TaskChanges,
    TaskSettings,
)
from crowdmt_streams.events.wire import pack
from crowdmt_streams.topology import AGGREGATOR, Topic

ENTRIES_UNANNOUNCED = 200


class Aggregator(Agent):
    def __init__(self, _: ProjectCreated) -> None:
        self.books = Books()

    def apply(self, entry: Entry) -> None:
        topic = entry.event.filed_under()
        if topic in AGGREGATOR.emits:
            self._apply_decision(entry)
            return
        expired = self._pass_time(entry)
        if self._apply_work(entry) or expired:
            desk = self.books.desk
            desk.latest_input = entry.position
            desk.unannounced.setdefault(topic, entry.position)

    def _pass_time(self, entry: Entry) -> bool:
        """Expire leases and tasks, and say whether there are tasks to announce."""
        books = self.books
        books.leases.expire(entry.time)
        expired = 0
        while expired < judging.SENTENCES_PER_STEP and (due := self._next_task_expiry()):
            if due[0] > entry.time:
                break
            books.tasks.close(due[1], "expired", entry.position)
            expired += 1
        return expired > 0

    def _next_task_expiry(self) -> tuple[int, str] | None:
        length = self.books.terms.task_length
        oldest = next(self.books.tasks.open(), None) if length else None
        return (oldest.opened + length, oldest.sentence_id) if length and oldest else None

    def _apply_work(self, entry: Entry) -> bool:
        """Apply an input, and say whether it calls for a round of announcements."""
        books = self.books
        match entry.event:
            case Submission() as answer:
                intake.submission(books, entry, answer)
                return True
            case Claim() as claim:
                intake.claim(books, entry, claim)
            case Skip() as skip:
                intake.skip(books, entry, skip)
                return skip.report is not None
            case JobAnswer() as answer:
                intake.job_answer(books, entry, answer)
            case Jobs() as jobs:
                books.jobs.apply(jobs)
            case OwnOutput(source=source, translation=text):
                for sentence_id in books.sentences.add_machine((entry.position, 0), source, text):
                    books.sentences.by_id[sentence_id].has_own_output = True
            case Selected() as selected:
                self._open_tasks(entry, selected)
                return True
            case Submissions(rows=rows):
                intake.imported(books, entry, rows)
            case Gold() | MachineOutputs() as chunk:
                oversight.upload(books, entry, chunk)
            case _ if entry.event.filed_under() in (Topic.SUBMISSIONS, Topic.CROWD):
                self._apply_oversight(entry)
                return True
        return False

    def _apply_oversight(self, entry: Entry) -> None:
        books = self.books
        match entry.event:
            case Undone(row=row) if entry.undoes:
                # An import is undone chunk by chunk, so the round's end takes the first step.
                oversight.undo(books, entry, entry.undoes, row)
                return
            case ImportCommitted(rows=rows):
                judging.after_bulk(books, entry, rows)
            case CrowdSettings() | TaskSettings() | PaySettings() as settings:
                oversight.change_terms(books, settings)
            case Ruling() as ruling:
                oversight.rule(books, entry, ruling)
            case Review() as review:
                oversight.review(books, entry, review)
            case LeadChoice() as choice:
                oversight.choose(books, choice)
            case Cancel(sentence_ids=sentence_ids):
                for sentence_id in sentence_ids:
                    books.tasks.close(sentence_id, "cancelled", entry.position)
            case Bonus() | Payout() as demand:
                books.cashier.ask(entry, demand)
        judging.catch_up(books, entry)

    def _open_tasks(self, entry: Entry, selected: Selected) -> None:
        books = self.books
        books.desk.latest_selection = entry.position
        for chosen in selected.tasks:
            sentence_id = books.sentences.select(chosen.text, chosen.sentence_id, chosen.held_out)
            task = Task(sentence_id, chosen.pool_row, count_words(chosen.text), entry.time)
            books.tasks.add(task, entry.position)
            judging.reconsider(books, sentence_id, entry)

    def _apply_decision(self, entry: Entry) -> None:
        books = self.books
        match entry.event:
            case Grants() as grants:
                self._apply_grants(grants, entry.time)
            case Payments() as payments:
                books.cashier.apply(payments)
            case TaskChanges() as changes:
                books.tasks.apply(changes)
            case Room() as room:
                books.desk.room = room
            case Workers(more=False, answers=position):
                self._end_round(entry, position)
            case _:
                books.picks.apply(entry)

    def _apply_grants(self, grants: Grants, now: int) -> None:
        claims, leases = self.books.desk.claims, self.books.leases
        for refusal in grants.refused:
            claim = claims.pop(refusal.claim)
            leases.seat(claim.worker, claim.queue).refusal = refusal.reason
        for grant in grants.granted:
            del claims[grant.claim]
            leases.grant(grant, now)
        for resumed in grants.resumed:
            del claims[resumed.claim]

    def _end_round(self, entry: Entry, position: int) -> None:
        books, desk = self.books, self.books.desk
        books.picks.close_round(position)
        books.tasks.close_round()
        desk.untold_workers = {w: due for w, due in desk.untold_workers.items() if due > position}
        if judging.is_behind(books):
            judging.catch_up(books, entry)
            desk.latest_input = entry.position
        elif desk.latest_input > position:
            desk.unannounced = {t: max(due, position + 1) for t, due in desk.unannounced.items()}
        else:
            desk.unannounced = {}

    def decide(self) -> list[Decision]:
        books = self.books
        payments, available = books.cashier.decide(books.terms.budget or 0)
        decisions: list[Decision] = [*payments, *granting.Granting(books, available).decide()]
        return decisions + self._announce(available) if self._must_announce() else decisions

    def _must_announce(self) -> bool:
        """A round for claims leaves recent picks to a later one: models learn a batch cheaply."""
        claims, unannounced = self.books.desk.claims, self.books.desk.unannounced
        if claims and unannounced:
            return max(claims) - min(unannounced.values()) >= ENTRIES_UNANNOUNCED
        return bool(unannounced)

    def _announce(self, available: int) -> list[Decision]:
        books, position = self.books, self.books.desk.latest_input
        reports = (books.panel.worker(name) for name in books.desk.untold_workers)
        workers = (Worker(r.worker, r.answers, r.reliability, r.status) for r in reports)
        parts = list(pack(workers)) or [[]]
        return [
            *books.picks.decide(position),
            *(TaskChanges(rows, answers=position) for rows in pack(books.tasks.changes())),
            *self._new_room(granting.room(books, available, position)),
            *(Workers(part, part is not parts[-1], answers=position) for part in parts),
        ]

    def _new_room(self, room: Room) -> list[Room]:
        told = self.books.desk.room or Room(None, answers=0)
        is_outdated = room.money is not None and told.answers < self.books.desk.latest_selection
        return (
            [room]
            if is_outdated or msgspec.structs.replace(told, answers=room.answers) != room
            else []
        )

    def unanswered(self) -> dict[Topic, int]:
        desk = self.books.desk
        oldest = dict(desk.unannounced)
        waiting = [
            (request.topic, request.position) for request in self.books.cashier.saved.requests
        ]
        if desk.claims:
            waiting.append((Claim.TOPIC, next(iter(desk.claims))))
        for topic, position in waiting:
            oldest[topic] = min(position, oldest.get(topic, position))
        return oldest

    def deadline(self) -> int | None:
        task = self._next_task_expiry()
        return min(filter(None, (self.books.leases.next_expiry(), task and task[0])), default=None)

    def backlog(self) -> int:
        books = self.books
        return len(books.picks.saved.wishes) + len(books.desk.stale) + len(books.desk.claims)

    def counts(self) -> dict[str, int]:
        books = self.books
        return {
            "answers": len(books.answers) - len(books.answers.saved.forgotten),
            "workers": books.answers.saved.active_workers,
            "translated": books.picks.saved.translated,
            "open_tasks": books.tasks.saved.statuses.get("open", 0),
        }

    def state(self) -> State:
        return self.books.state()

    def restore(self, state: State) -> None:
        self.books = Books(state)
