"""Campaigns from a rater's side, with the real aggregator granting and paying."""

from decimal import Decimal

import msgspec
import pytest

from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import PROTOCOLS
from crowdmt_streams.events.crowd import Review, Ruling
from crowdmt_streams.events.evaluation import Qualification, Span
from crowdmt_streams.runtime.snapshots import differences
from crowdmt_streams.service import (
    campaign_report,
    campaigns,
    crowd,
    money,
    payouts,
    projects,
    rated,
    raters,
    rating,
    settings,
    work,
)
from crowdmt_streams.service.rating import Answer
from crowdmt_streams.topology import EVALUATOR
from harness import eventually

TEST = Qualification("Hola", ["best", "good", "fair", "poor", "worst"], [5, 4, 3, 2, 1])


@pytest.fixture(scope="module")
def texts(clinic):
    sources, targets = zip(*clinic.pool[:120], strict=True)
    outputs = {
        "system-whole": targets,
        "system-copy": targets,
        "system-junk": [f"junk {line.split()[0]}" for line in targets],
    }
    return campaigns.Texts(sources, outputs)


def shown(page):
    return [item.text for sentence in page.sentences for item in sentence.translations]


def rate(project, texts, rater):
    """A simulated rater who knows the right translations."""
    page = rating.next_page(project, "c", rater)
    if isinstance(page, rating.Page):
        good, bad = (1, page.highest) if page.protocol == "ranking" else (page.highest, page.lowest)
        answers = [Answer(good if t in texts.outputs["system-whole"] else bad) for t in shown(page)]
        rating.submit(project, "c", rater, page.grant, answers)
        project.refresh()
    return page


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_protocol_hides_the_systems_and_ranks_them(project, texts, protocol):
    campaigns.create(project, "c", texts, protocol=protocol, control_share=0)
    pages = [rate(project, texts, rater) for rater in "abab"]
    assert all(len(shown(page)) == 2 for page in pages)
    assert b"system-" not in msgspec.json.encode(pages)
    report = campaign_report.report(project, "c")
    first, second, last = report.systems
    assert (report.ratings, last.system) == (12, "system-junk")
    assert first.score == pytest.approx(second.score) != last.score


def test_a_page_is_the_same_until_answered_and_is_paid_once(project, texts):
    campaigns.create(project, "c", texts, pay=20_000, control_share=0)
    assert rating.next_page(project, "c", "a").reason == "no-budget"
    settings.change(project, budget="1")
    page = rating.next_page(project, "c", "a")
    rate(project, texts, "b")
    assert rating.next_page(project, "c", "a") == page == rating.page(project, "c", "a", page.grant)
    with pytest.raises(InputError, match="no task"):
        rating.submit(project, "c", "b", page.grant, [Answer(1), Answer(2)])
    for score in (2, 2, 5):
        rating.submit(project, "c", "a", page.grant, [Answer(score)] * 2)
    project.refresh()
    assert [row["score"] for row in rated.export(project, "c") if row["rater"] == "a"] == [2] * 3
    report = campaign_report.report(project, "c")
    assert report.cost == money.summary(project).spent == Decimal("0.08")
    assert {row.rater: row.cost for row in report.raters} == dict.fromkeys("ab", Decimal("0.04"))


def test_bad_answers_are_refused_and_error_spans_are_kept(project, texts):
    campaigns.create(project, "c", texts, protocol="esa", control_share=0)
    grant = rating.next_page(project, "c", "a").grant
    for answers, message in [
        ([Answer(50)], "2 translations to rate"),
        ([Answer(50), Answer(101)], "from 0 to 100"),
        ([Answer(50), Answer(50, [Span(0, 999, "minor")])], "outside the text"),
    ]:
        with pytest.raises(InputError, match=message):
            rating.submit(project, "c", "a", grant, answers)
    rating.submit(project, "c", "a", grant, [Answer(50, [Span(0, 4, "major")])] * 2)
    assert all(0 <= row["seconds"] < 600 for row in rated.export(project, "c"))
    assert {row["spans"] for row in rated.export(project, "c")} == {"0-4:major"}


@pytest.mark.parametrize(
    ("scores", "admitted"),
    [([5, 5, 3, 1, 2], True), ([1, 2, 3, 4, 5], False), ([3] * 5, False), ([3, 5, 2, 1, 4], False)],
)
def test_the_qualification_test_comes_first(project, texts, scores, admitted):
    campaigns.create(project, "c", texts, qualification=TEST)
    page = rating.next_page(project, "c", "a")
    assert page.is_test
    answers = [Answer(scores[TEST.translations.index(text)]) for text in shown(page)]
    rating.submit(project, "c", "a", page.grant, answers)
    after = rating.next_page(project, "c", "a")
    assert not after.is_test if admitted else after.reason == "failed-test"
    assert campaign_report.report(project, "c").raters[0].qualified is admitted


def test_a_campaign_narrows_then_stops_and_can_be_resumed(project, texts):
    campaigns.create(project, "c", texts)
    pages = []
    while isinstance(page := rate(project, texts, "abc"[len(pages) % 3]), rating.Page):
        pages.append(page)
    [summary] = campaigns.listing(project)
    assert (summary.status, summary.can_stop, page.reason) == ("settled", True, "no-tasks")
    assert [row.cluster for row in summary.systems] == [1, 1, 2] and len(pages) < 120
    assert not any(text.startswith("junk") for text in shown(pages[-1])[:1])
    assert all(
        row.controls == row.controls_passed for row in campaign_report.report(project, "c").raters
    )
    assert {row["kind"] for row in rated.export(project, "c")} == {
        "plain",
        "degraded",
        "repeat",
    }

    campaigns.switch(project, "c", opened=True)
    assert isinstance(rate(project, texts, "a"), rating.Page)
    campaigns.switch(project, "c", opened=False)
    assert isinstance(rate(project, texts, "a"), work.Refused)

    replayed = project.private_copy(EVALUATOR)
    replayed.restore(replayed.state())
    with project.reading(EVALUATOR) as live:
        assert not differences(live.state(), replayed.state())


def test_nobody_rates_a_sentence_twice_and_the_pages_run_out(project):
    texts = campaigns.Texts(
        ["uno", "", "dos"], {"system-whole": ["1", "", "2"], "b": ["", "", "x"]}
    )
    campaigns.create(project, "c", texts, rounds=2, control_share=0)
    granted = [isinstance(rate(project, texts, rater), rating.Page) for rater in "aaabbc"]
    assert granted == [True, True, False, True, True, False]
    report = campaign_report.report(project, "c")
    assert report.status == "complete" and {row.segment_id for row in report.segments} == {"1", "3"}


def test_a_blocked_rater_leaves_the_scores(project, texts):
    campaigns.create(project, "c", texts, control_share=0)
    for rater in "ab":
        rate(project, texts, rater)
    project.perform(Ruling("a", "block"))
    assert campaigns.listing(project)[0].ratings == 3
    project.perform(Ruling("a", "unblock"))
    assert campaigns.listing(project)[0].ratings == 6


def test_a_rejected_page_leaves_the_scores_until_it_is_approved(project, texts):
    campaigns.create(project, "c", texts, control_share=0)
    first, second = (rate(project, texts, "a").grant for _ in range(2))
    project.perform(Review([], [first], "Rated at random."))
    assert campaigns.listing(project)[0].ratings == 3
    assert {row["grant"] for row in rated.export(project, "c")} == {second}
    project.perform(Review([], [first], None))
    assert campaigns.listing(project)[0].ratings == 6


def test_a_test_on_another_scale_is_refused(project, texts):
    with pytest.raises(InputError, match="scale of good-bad"):
        campaigns.create(project, "c", texts, protocol="good-bad", qualification=TEST)
    scored = Qualification("Hola", ["best", "fair", "worst"], [5, 3, 1])
    with pytest.raises(InputError, match="1 to 3, where 1 is best"):
        campaigns.create(project, "c", texts, protocol="ranking", qualification=scored)


def test_a_test_that_was_skipped_or_left_is_given_again_and_paid_once(project, texts):
    settings.change(project, budget="1")
    campaigns.create(project, "c", texts, qualification=TEST, pay=10_000)
    work.skip(project, "a", rating.next_page(project, "c", "a").grant)
    settings.change(project, lease_minutes=0.005)
    left = rating.next_page(project, "c", "a")
    settings.change(project, lease_minutes=30)
    eventually(
        lambda: project.refresh() or work.assignment(project, "a", left.grant).status == "expired"
    )
    last = rating.next_page(project, "c", "a")
    assert left.is_test and last.is_test
    with pytest.raises(InputError, match="skipped"):
        rating.submit(project, "c", "a", left.grant, [Answer(3)] * 5)
    rating.submit(project, "c", "a", last.grant, [Answer(3)] * 5)
    assert rating.next_page(project, "c", "a").reason == "failed-test"
    assert money.pay_of(project, "a").earned == Decimal("0.05")


def test_questionnaire_answers_stay_out_of_the_journal_and_can_be_erased(runtime, project, texts):
    registry = runtime.registry
    campaigns.create(project, "c", texts, questions=["Where did you learn English?"])
    assert not raters.open_questions(registry, project, "c", "a")
    for rater in ("a", "a/b"):
        rate(project, texts, rater)
        assert raters.open_questions(registry, project, "c", rater)
        raters.answer_questions(registry, project, "c", rater, ["Quito"])
    assert not raters.open_questions(registry, project, "c", "a")
    assert not any(b"Quito" in record.body for record in project.journal.records())
    raters.erase_answers(registry, project.name, "a")
    assert [row["rater"] for row in raters.questionnaires(registry, project, "c")] == ["a/b"]


def rate_all_alike_until_refused(project, name, rater):
    for _ in range(30):
        if isinstance(page := rating.next_page(project, name, rater), work.Refused):
            return page.reason
        rating.submit(project, name, rater, page.grant, [Answer(3)] * len(shown(page)))
        project.refresh()
    return None


def test_a_flagged_rater_gets_no_paid_page_until_the_lead_overrules(project, texts):
    settings.change(project, budget="10")
    for name, pay in (("c", 10_000), ("other", 10_000), ("unpaid", 0)):
        campaigns.create(project, name, texts, pay=pay, control_share=0, adaptive=False)
    assert rate_all_alike_until_refused(project, "c", "lazy") == "flagged"
    assert rating.next_page(project, "other", "lazy").reason == "flagged"
    assert isinstance(rating.next_page(project, "unpaid", "lazy"), rating.Page)
    assert isinstance(rate(project, texts, "keen"), rating.Page)
    assert payouts.suspects(project) == {"lazy": "flagged"}
    assert [found["flag"] for found in crowd.worker(project, "lazy")["evidence"]] == ["constant"]

    crowd.rule(project, "lazy", "overrule")
    assert rate_all_alike_until_refused(project, "other", "lazy") is None
    assert crowd.worker(project, "lazy")["status"] == "active" and not payouts.suspects(project)
    assert not any(row.flags for row in campaign_report.report(project, "c").raters)
    assert not any(projects.verify(project).values())


def test_the_lead_sees_each_page_as_it_was_shown_and_scored(project, texts, crowdmt, tmp_path):
    campaigns.create(project, "c", texts, qualification=TEST, control_share=1, adaptive=False)
    test = rating.next_page(project, "c", "a")
    answers = [Answer(TEST.scores[TEST.translations.index(text)]) for text in shown(test)]
    rating.submit(project, "c", "a", test.grant, answers)
    done = [rate(project, texts, "a") for _ in range(15)]

    *seen, taken = rated.pages(project, "a")
    assert taken.passed and all(given.score == given.expected for given in taken.ratings)
    assert [[given.translation for given in page.ratings] for page in seen[::-1]] == [
        shown(page) for page in done
    ]
    given = [each for page in seen for each in page.ratings]
    assert {each.kind for each in given} == {"plain", "degraded", "repeat"}
    assert all((g.score == 5) == (g.translation in texts.outputs["system-whole"]) for g in given)
    assert rated.pages(project, "a", limit=2, offset=1) == seen[1:3]
    assert shown(done[-1])[0] in crowdmt("campaign", "pages", "a")

    rows = rated.export(project, "c")
    assert {(row["source"], row["translation"]) for row in rows} == {
        (each.source, each.translation) for each in given
    }
    crowdmt("campaign", "export", "c", tmp_path / "out.csv")
    campaigns.create(project, "again", texts)
    crowdmt("campaign", "import", "again", tmp_path / "out.csv")
    assert [(row["source"], row["translation"]) for row in rated.export(project, "again")] == [
        (row["source"], None if row["kind"] == "degraded" else row["translation"]) for row in rows
    ]

    crowdmt("reject", "--rater", "a", "--reason", "Rushed.")
    assert {page.rejection for page in rated.pages(project, "a")} == {"Rushed."}
