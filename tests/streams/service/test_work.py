from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import msgspec
import pytest

from crowdmt.errors import InputError
from crowdmt.evaluation.results import Rating
from crowdmt_streams.events.crowd import OwnOutput, ReferenceRow, SubmissionRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import (
    campaigns,
    crowd,
    money,
    payouts,
    platforms,
    projects,
    review,
    settings,
    tasks,
    translation,
    verdicts,
    work,
)
from crowdmt_streams.service.books import NotFoundError
from crowdmt_streams.topology import Topic
from harness import eventually


@pytest.fixture
def paying(open_tasks):
    return open_tasks(20, rate_per_task="0.105", budget="1")


def do_task(project, worker, text="an answer"):
    task = work.claim(project, worker)
    work.answer(project, worker, task.grant, text)
    return task


def test_the_budget_holds_under_concurrent_claims(paying):
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(lambda n: work.claim(paying, f"w{n}"), range(24)))
    granted = [result for result in results if isinstance(result, work.Assignment)]
    assert len({task.source for task in granted}) == len(granted) == 9
    assert {result.reason for result in results if result not in granted} == {"budget-spent"}
    assert money.summary(paying).available == Decimal("0.055")
    assert not any(projects.verify(paying).values())


def test_a_double_submit_is_one_answer_paid_once(paying):
    task = work.claim(paying, "ana")
    assert work.claim(paying, "ana") == task
    sent = [work.answer(paying, "ana", task.grant, text) for text in ("first", "first", "second")]
    assert [answered.repeat for answered in sent] == [False, True, True]
    assert work.earnings(paying, "ana").earned == Decimal("0.105")
    assert [answer.translation for answer in review.every_answer(paying)] == ["first"]
    assert work.assignment(paying, "ana", task.grant).status != "open"


def test_a_worker_cannot_touch_the_task_of_another(paying):
    task = work.claim(paying, "ana")
    with pytest.raises(NotFoundError):
        work.answer(paying, "bo", task.grant, "mine now")
    with pytest.raises(NotFoundError):
        work.skip(paying, "bo", task.grant)
    with pytest.raises(InputError, match="empty"):
        work.answer(paying, "ana", task.grant, " ")
    assert work.assignment(paying, "ana", task.grant) == task


def test_a_lease_expires_with_no_other_event_and_its_late_answer_is_paid(paying):
    settings.change(paying, lease_minutes=0.001)
    task = work.claim(paying, "ana")
    eventually(
        lambda: paying.refresh() or work.assignment(paying, "ana", task.grant).status != "open"
    )
    assert money.summary(paying).reserved == 0
    assert work.answer(paying, "ana", task.grant, "at last").late
    assert work.earnings(paying, "ana").owed == Decimal("0.105")


def test_gold_looks_like_any_other_task(paying):
    ordinary = work.claim(paying, "ana")
    crowd.add_gold(paying, [ReferenceRow("el oro brilla", "gold shines")], "gold")
    settings.change(paying, gold_share=1)
    golden = work.claim(paying, "bo")
    assert golden.source == "el oro brilla"
    own = {name: getattr(ordinary, name) for name in ("grant", "source", "expires")}
    assert msgspec.structs.replace(golden, **own) == ordinary


def test_a_report_reaches_the_lead_and_the_skipped_task_takes_no_answer(paying):
    task = work.claim(paying, "ana")
    work.skip(paying, "ana", task.grant, "not Spanish")
    assert [(r.source, r.report) for r in tasks.reports(paying)] == [(task.source, "not Spanish")]
    with pytest.raises(InputError, match="skipped"):
        work.answer(paying, "ana", task.grant, "after all")
    assert work.claim(paying, "ana").source != task.source


def test_a_payout_takes_whole_cents_once(paying, runtime):
    do_task(paying, "ana"), do_task(paying, "bo")
    money.bonus(paying, "ana", "0.5", "careful work")
    paid = payouts.pay_out(paying, event_id="click")
    assert paid.amounts == {"ana": Decimal("0.60"), "bo": Decimal("0.10")}
    assert payouts.pay_out(paying, event_id="click") == paid
    with pytest.raises(InputError, match="nothing is owed"):
        payouts.pay_out(paying)
    platforms.set_id(runtime.registry, paying.name, "ana", "5f3a9")
    assert payouts.bonus_list(paid, platforms.ids(runtime.registry, paying.name)) == ["5f3a9,0.60"]
    do_task(paying, "bo")
    assert payouts.pay_out(paying).amounts == {"bo": Decimal("0.11")}
    payouts.undo(paying, paid.id)
    assert {row.worker: str(row.owed) for row in money.report(paying)} == {
        "ana": "0.605",
        "bo": "0.10",
    }
    assert len(payouts.listing(paying)) == 1


def test_a_currency_without_cents_is_paid_out_in_whole_units(paying):
    settings.change(paying, currency="JPY", rate_per_task="12.5", budget="100")
    do_task(paying, "ana")
    assert str(payouts.pay_out(paying).total) == "12"


def test_a_platform_id_cannot_add_lines_to_the_bonus_list(runtime):
    with pytest.raises(InputError, match="platform id"):
        platforms.set_id(runtime.registry, "es-en", "ana", "me,500\nother")


def test_a_bonus_cannot_pass_the_budget(paying):
    do_task(paying, "ana")
    with pytest.raises(InputError, match=r"the budget has 0\.895 left"):
        money.bonus(paying, "ana", "0.9", "too generous")
    assert [line.kind for line in money.ledger(paying, "ana")] == ["task", "declined"]
    assert money.summary(paying).spent == Decimal("0.105")


def test_a_worker_sees_why_work_was_rejected(paying):
    task = do_task(paying, "ana")
    assert verdicts.reject(paying, "half is missing", worker="ana").reviewed == 1
    earnings = work.earnings(paying, "ana")
    assert earnings.rejections == [work.Rejection(task.grant, task.source, "half is missing")]
    assert earnings.earned == 0
    verdicts.approve(paying, [0])
    earnings = work.earnings(paying, "ana")
    assert (earnings.rejections, earnings.earned) == ([], Decimal("0.105"))


def test_a_verdict_says_what_pay_it_could_not_move(paying):
    do_task(paying, "ana"), do_task(paying, "ana")
    rejected = verdicts.reject(paying, "careless", worker="ana")
    assert rejected.summary == "Rejected 2 answers. 0.21 USD is taken back."
    settings.change(paying, budget="0.15")
    approved = verdicts.approve(paying, worker="ana")
    assert approved.moved == approved.unmoved == Decimal("0.105")
    assert "cannot cover 0.105 USD" in approved.summary
    settings.change(paying, budget="1")
    assert verdicts.approve(paying, worker="ana").unmoved == 0
    payouts.pay_out(paying)
    late = verdicts.reject(paying, "careless", [0])
    assert late.summary == "Rejected 1 answer. 0.105 USD was paid out already, and stays theirs."


def test_a_rejection_says_whose_flags_it_lifted(paying):
    while isinstance(task := work.claim(paying, "copier"), work.Assignment):
        work.answer(paying, "copier", task.grant, task.source)
    assert task.reason == "flagged"
    assert verdicts.reject(paying, "copied", [0, 1]).readmitted == ["copier"]
    assert isinstance(work.claim(paying, "copier"), work.Assignment)


def test_a_payout_refuses_a_mistyped_name(runtime, paying):
    do_task(paying, "ana"), do_task(paying, "bo")
    with pytest.raises(NotFoundError, match="no worker 'bob'"):
        payouts.payees(runtime.registry, paying, ["ana", "bob"])


def test_cost_is_per_bought_word_that_has_a_translation(paying):
    crowd.submit(paying, [SubmissionRow("unas palabras gratis", "cy", "free words")], "old.csv")
    settings.change(paying, rate_per_task=0, rate_per_word="0.02", most_answers=1)
    do_task(paying, "ana"), do_task(paying, "bo")
    assert [row.worker for row in sorted(money.report(paying), key=str)] == ["ana", "bo"]
    summary = money.summary(paying)
    assert summary.cost_per_accepted_word == Decimal("0.02")
    assert tasks.overview(paying).answers_last_hour == 2
    crowd.rule(paying, "bo", "block")
    assert money.summary(paying).cost_per_accepted_word > Decimal("0.02")


def test_our_own_translation_is_noted_once_before_the_first_answer(paying, clinic):
    translation.learn(paying, [PairRow(*pair) for pair in clinic.seed], "seed")
    settings.change(paying, fewest_answers=3)
    task = work.claim(paying, "ana")
    before = translation.translate(paying, [task.source])
    work.answer(paying, "ana", task.grant, "an answer")
    assert work.claim(paying, "bo").source == task.source
    events = [entry.event for entry in paying.journal.read([Topic.SUBMISSIONS])]
    assert [event.translation for event in events if isinstance(event, OwnOutput)] == before


@pytest.mark.parametrize(
    ("name", "value"),
    [("budget", "-1"), ("budget", "NaN"), ("rate_per_word", "0.0000001"), ("fewest_answers", 5)],
)
def test_bad_terms_are_refused_by_name(project, name, value):
    with pytest.raises(InputError, match=name):
        settings.change(project, **{name: value})


def test_someone_who_only_rates_is_listed_and_can_be_blocked(project):
    campaigns.create(project, "c")
    ratings = [
        Rating(str(segment), system, rater, segment % 3 + lead)
        for segment in range(10)
        for system, lead in (("a", 2), ("b", 0))
        for rater in ("x", "y")
    ]
    campaigns.import_ratings(project, "c", ratings, "ratings.csv")
    rows = crowd.workers(project)
    assert [(row["answers"], row["ratings"]) for row in rows] == [(0, 20), (0, 20)]
    assert all(row["reliability"] == row["rater_reliability"] for row in rows)
    crowd.rule(project, "x", "block")
    assert crowd.worker(project, "x")["status"] == "blocked"
