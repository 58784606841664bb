"""What the lead does: settings, gold and machine outputs, rulings, reviews and choices."""

from crowdmt_streams.agents.collection import intake, judging
from crowdmt_streams.agents.collection.books import Books
from crowdmt_streams.agents.collection.payments import Pay, Reverse, UndoPayout
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.crowd import (
    CrowdSettings,
    Gold,
    LeadChoice,
    MachineOutputs,
    Review,
    Ruling,
    Submissions,
)
from crowdmt_streams.events.money import Payout, PaySettings
from crowdmt_streams.events.tasks import TaskSettings


def change_terms(books: Books, settings: CrowdSettings | TaskSettings | PaySettings) -> None:
    terms = books.terms
    method, buying = terms.method, (terms.rule, terms.tasks.held_out_answers)
    terms.change(settings)
    if terms.method != method:
        judging.mark_stale(books, books.sentences.ids)
    if (terms.rule, terms.tasks.held_out_answers) != buying:
        judging.mark_stale(books, books.tasks.open_ids())


def upload(books: Books, entry: Entry, chunk: Gold | MachineOutputs) -> None:
    add = books.sentences.add_gold if isinstance(chunk, Gold) else books.sentences.add_machine
    for number, row in enumerate(chunk.rows):
        judging.mark_stale(books, add((entry.position, number), row.source, row.translation))


def undo(books: Books, entry: Entry, undone: Entry, only_row: int | None) -> None:
    event, sentences = undone.event, books.sentences
    if isinstance(event, Payout):
        books.cashier.ask(entry, UndoPayout(undone.position))
    if not isinstance(event, Submissions | Gold | MachineOutputs):
        return
    rows = range(len(event.rows)) if only_row is None else range(only_row, only_row + 1)
    sources = [((undone.position, row), event.rows[row].source) for row in rows]
    match event:
        case Submissions():
            intake.forget_imported(books, entry, undone.position, rows)
        case Gold():
            judging.mark_stale(books, sentences.forget_gold(sources), reopen=True)
        case MachineOutputs():
            for row_id, source in sources:
                judging.mark_stale(books, sentences.forget_machine(row_id, source))
    judging.after_bulk(books, entry, len(rows))


def rule(books: Books, entry: Entry, ruling: Ruling) -> None:
    panel, action = books.panel, ruling.action
    act = {"block": panel.block, "unblock": panel.unblock, "overrule": panel.overrule}[action]
    judging.mark_stale(books, act(ruling.worker), reopen=action == "block")
    if action != "overrule":
        books.leases.set_blocked(ruling.worker, action == "block")
    books.desk.untold_workers[ruling.worker] = entry.position


def review(books: Books, entry: Entry, event: Review) -> None:
    log, grants = books.answers, list(event.grants)
    for answer in filter(log.stands, event.answers):
        origin = log[answer]
        books.panel.review(answer, approved=event.rejection is None)
        if event.rejection is None:
            log.saved.rejections.pop(answer, None)
        else:
            log.saved.rejections[answer] = event.rejection
        books.desk.untold_workers[log.worker_names[origin.worker]] = entry.position
        judging.mark_stale(
            books, [books.sentences.ids[origin.sentence]], reopen=event.rejection is not None
        )
        grants.append(origin.grant)
    known = filter(None, map(books.leases.by_grant.get, dict.fromkeys(grants)))
    answered = [lease for lease in known if lease.status == "answered"]
    for lease in answered:
        lease.rejection = event.rejection
        if event.rejection:
            books.leases.seat(lease.worker, lease.queue).rejected[lease.grant] = None
    if paid := [lease.grant for lease in answered if lease.pay]:
        books.cashier.ask(entry, Reverse(paid, event.rejection) if event.rejection else Pay(paid))


def choose(books: Books, choice: LeadChoice) -> None:
    if sentence := books.sentences.by_id.get(choice.sentence_id):
        sentence.lead_choice = choice.translation
        sentence.needs_pick |= choice.translation is not None
        judging.mark_stale(books, [choice.sentence_id], reopen=True)
