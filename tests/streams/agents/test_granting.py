from crowdmt.pay.money import UNIT
from crowdmt.simulation.workers import SimulatedWorker
from crowdmt_streams.events.crowd import Gold, ReferenceRow, Review, Ruling, Submission
from crowdmt_streams.events.evaluation import QualificationTaken
from crowdmt_streams.events.jobs import Job, Jobs, Verdict
from crowdmt_streams.events.project import ImportCommitted
from crowdmt_streams.events.tasks import Cancel, Claim, Room, Skip, TaskChanges, TaskSettings
from crowdmt_streams.topology import Topic
from desk import Desk

SOURCES = ["uno dos", "tres cuatro", "cinco seis"]


def statuses(desk):
    return [(change.sentence_id, change.status) for change in desk.rows(TaskChanges)]


def add_gold(desk, pairs):
    desk.write(Gold([ReferenceRow(*pair) for pair in pairs], import_id="gold"))
    desk.perform(ImportCommitted("gold", Topic.CROWD, "gold", 1, len(pairs), "digest"))


def test_a_fixed_number_of_answers_is_bought_even_from_claims_that_come_together():
    desk = Desk(SOURCES[:1], fewest_answers=3, most_answers=3)
    claims = [desk.write(Claim(worker)) for worker in ("a", "b", "a", "c", "d")]
    desk.settle()
    a, b, again, c, d = map(desk.outcome, claims)
    assert (again, d) == (a, "no-tasks")
    for grant in (a, b, c):
        assert statuses(desk) == []
        desk.answer(grant)
    assert statuses(desk) == [("uno dos", "done")]


def test_adaptive_buying_stops_at_agreement_and_goes_on_without_it():
    bought = []
    for texts in (["I have a cough"] * 4, ["I cough", "My leg", "Good day", "Where is it"]):
        desk = Desk(["tengo tos"])
        while not statuses(desk):
            desk.work(f"w{len(desk.books.panel)}", texts[len(desk.books.panel)])
        bought.append(len(desk.books.panel))
    assert bought[0] < bought[1] <= 4


def test_a_worker_gets_a_sentence_once_however_it_ended():
    desk = Desk(SOURCES, fewest_answers=2, lease_minutes=10)
    desk.perform(Submission("uno dos", "a", "sent unasked"))
    skipped = desk.claim("a")
    desk.perform(Skip("a", skipped.claim))
    lapsed = desk.claim("a")
    desk.wait(10)
    assert [skipped.item, lapsed.item] == SOURCES[1:]
    assert desk.claim("a") == "no-tasks"


def test_an_expired_lease_frees_its_place_and_its_pay():
    desk = Desk(SOURCES[:1], per_task=1, budget=1, most_answers=1, lease_minutes=10)
    slow = desk.claim("slow")
    desk.wait(9)
    assert desk.claim("quick") == "no-tasks"
    desk.wait(1)
    desk.work("quick")
    desk.answer(slow, "late")
    assert [(line.worker, line.kind) for line in desk.lines()] == [
        ("quick", "task"),
        ("slow", "declined"),
    ]
    assert [answer.text for answer in desk.books.panel.answers("uno dos")] == ["an answer", "late"]
    desk.set_pay(1, 2)
    desk.perform(Review([1], [], None))
    assert desk.books.ledger.account("slow").earned == UNIT


def test_only_the_first_answer_to_a_grant_from_its_worker_is_paid():
    desk = Desk(SOURCES, per_task=1, budget=10)
    grant = desk.claim("a")
    desk.perform(Submission(grant.item, "b", "not mine", grant=grant.claim))
    desk.perform(Submission("otra frase", "a", "another sentence", grant=grant.claim))
    assert desk.lines() == []
    desk.answer(grant, "first"), desk.answer(grant, "second")
    assert [(line.worker, line.amount) for line in desk.lines()] == [("a", UNIT)]
    assert [answer.text for answer in desk.books.panel.answers(grant.item)] == ["not mine", "first"]


def test_a_grant_keeps_the_pay_that_it_promised():
    desk = Desk(SOURCES, per_task=3, budget=10)
    grant = desk.claim("a")
    desk.set_pay(1, 0)
    desk.answer(grant)
    assert desk.books.ledger.account("a").earned == 3 * UNIT
    assert desk.claim("a") == "budget-spent"


def test_each_refusal_gives_its_reason():
    desk = Desk(SOURCES, per_task=1)
    assert desk.claim("a") == "no-budget"
    desk.set_pay(1, 10)
    desk.work("a")
    assert desk.claim("a", limit=1) == "task-limit"
    held = desk.claim("b")
    desk.perform(TaskSettings(paused=True))
    assert (desk.claim("a"), desk.claim("b")) == ("paused", held)
    desk.perform(Ruling("b", "block"))
    assert desk.claim("b") == "blocked"
    assert desk.books.ledger.reserved == 0


def test_a_block_revokes_a_grant_that_was_on_its_way():
    desk = Desk(SOURCES, per_task=1, budget=10)
    claim = desk.write(Claim("a"))
    [grants] = desk.agent.decide()
    desk.write(Ruling("a", "block"))
    desk.perform(grants)
    desk.answer(desk.outcome(claim))
    assert (desk.books.ledger.reserved, desk.lines(), desk.learned()) == (0, [], [])


def test_tasks_close_by_cancelling_reports_and_age():
    desk = Desk(SOURCES, task_days=1, reports_to_close=2)
    held = desk.claim("a")
    desk.perform(Cancel(["uno dos"]))
    desk.answer(held)
    for worker in ("b", "c"):
        desk.perform(Skip(worker, desk.claim(worker).claim, "junk"))
    desk.wait(24 * 60)
    assert statuses(desk) == list(zip(SOURCES, ["cancelled", "reported", "expired"], strict=True))
    assert desk.learned() == [("uno dos", "an answer", "CROWD")]
    assert desk.claim("d") == "no-tasks"
    desk.select(SOURCES[2:])
    assert desk.claim("d").item == "cinco seis"


def test_the_room_allows_for_the_open_tasks():
    desk = Desk(SOURCES, per_task=1, budget=10, fewest_answers=2, most_answers=2)
    room = desk.events(Room)[-1]
    assert (room.money, room.per_task) == (4 * UNIT, 2 * UNIT)
    desk.work("a")
    assert desk.events(Room)[-1] == room
    desk.perform(Cancel(SOURCES))
    assert desk.events(Room)[-1].money == 9 * UNIT


def test_the_entry_test_admits_by_gold_which_is_paid_and_never_learned(clinic):
    gold = dict(clinic.seed[:5])
    desk = Desk(SOURCES, per_task=1, budget=100, entry_answers=2, gold_share=0)
    assert desk.claim("before there is gold").item in SOURCES
    add_gold(desk, gold.items())
    for number in range(2):
        for worker in ("good", "bad"):
            grant = desk.claim(worker)
            source = desk.books.sentences.by_id[grant.item].source
            desk.answer(grant, gold[source] if worker == "good" else f"xyzzy {number}")
    assert desk.claim("good").item in SOURCES
    assert desk.claim("bad") == "failed-test"
    assert (desk.books.ledger.account("bad").earned, desk.learned()) == (2 * UNIT, [])


def test_gold_comes_at_its_share_and_only_beside_real_work(clinic):
    desk = Desk(gold_share=0.25)
    add_gold(desk, clinic.seed)
    assert desk.claim("early") == "no-tasks"
    desk.select([source for source, _ in clinic.pool[:200]])
    items = [desk.claim(f"w{number}").item for number in range(200)]
    assert 30 <= sum(item in desk.books.sentences.gold_ids for item in items) <= 70


def test_many_rejections_end_a_workers_tasks(clinic):
    desk, references = Desk([s for s, _ in clinic.pool[:20]]), dict(clinic.pool)
    for _ in range(10):
        grant = desk.claim("a")
        desk.now += 60_000
        desk.answer(grant, references[grant.item])
    desk.perform(Review([0, 1], [], "careless"))
    assert desk.claim("a").worker == "a"
    desk.perform(Skip("a", desk.books.leases.seats_of("a")[""].lease))
    desk.perform(Review(list(range(2, 10)), [], None))
    assert desk.claim("a") == "low-approval"


def test_a_flag_stops_paid_tasks_but_not_pay_until_it_is_overruled(clinic):
    desk = Desk([source for source, _ in clinic.pool[:40]], per_task=1, budget=100)
    done = 0
    while (grant := desk.claim("copier")) != "flagged":
        desk.now += 60_000
        desk.answer(grant, grant.item)
        done += 1
    assert desk.books.ledger.account("copier").earned == done * UNIT
    desk.perform(Ruling("copier", "overrule"))
    assert desk.claim("copier") != "flagged"


def test_a_weaker_worker_waits_only_while_a_better_one_is_at_work(clinic):
    desk = Desk([source for source, _ in clinic.pool[100:110]], per_task=1, budget=100)
    crowd = [SimulatedWorker(f"good{n}", 1.0) for n in range(3)] + [SimulatedWorker("weak", 0.55)]
    for source, reference in clinic.pool[:100]:
        for worker in crowd:
            desk.write(Submission(source, worker.name, worker.answer(source, reference).text))
    desk.work("good0")
    assert desk.claim("weak") == "others-first"
    desk.set_pay(per_task=1, budget=1)
    assert desk.claim("weak") == "budget-spent"
    desk.set_pay(per_task=1, budget=100)
    assert desk.claim("newcomer").worker == "newcomer"
    desk.wait(5)
    assert desk.claim("weak").worker == "weak"


def rate(desk, grant):
    desk.perform(QualificationTaken("c", grant.worker, [], None, True, grant=grant.claim))


def test_jobs_go_by_rank_quota_and_subject_and_are_paid_once():
    desk = Desk(budget=10)
    jobs = [
        Job("low", "c", 1, rank=0, pay=UNIT),
        Job("high", "c", 1, rank=2, pay=UNIT, subject="s"),
        Job("same subject", "c", 1, rank=1, pay=UNIT, subject="s"),
    ]
    desk.perform(Jobs(jobs, answers=0))
    first = desk.claim("a", "c")
    rate(desk, first), rate(desk, first)
    assert [first.item, desk.claim("a", "c").item] == ["high", "low"]
    assert desk.books.ledger.account("a").earned == UNIT
    desk.perform(Jobs(closed=[("c", "same subject")], answers=0))
    assert desk.claim("b", "c") == "no-tasks"
    desk.perform(Jobs([Job("high", "c", 2)], answers=0))
    assert desk.claim("b", "c").item == "high"


def test_a_queue_with_an_entry_test_waits_for_the_verdict():
    desk = Desk()
    desk.perform(Jobs([Job("test", "c", None, entry_test=True), Job("real", "c", 5)], answers=0))
    for worker in ("a", "b"):
        grant = desk.claim(worker, "c")
        assert grant.item == "test"
        rate(desk, grant)
    assert desk.claim("a", "c") == "test-unfinished"
    desk.perform(Jobs(verdicts=[Verdict("c", "a", True), Verdict("c", "b", False)], answers=0))
    assert (desk.claim("a", "c").item, desk.claim("b", "c")) == ("real", "failed-test")
