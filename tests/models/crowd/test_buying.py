import pytest

from crowdmt.crowd.buying import BuyingRule
from crowdmt.errors import InputError
from crowdmt.simulation.workers import SimulatedWorker

EXPERT, POOR = SimulatedWorker("expert", 1.0), SimulatedWorker("poor", -1.0)


def wanted_after(project, rule, *workers):
    name, source, reference = project.sentence()
    for worker in workers:
        project.panel.learn(name, source, *worker.answer(source, reference))
    return rule.wanted(project.panel, name)


def test_a_fixed_number_ignores_confidence(project):
    project.work(30, EXPERT)
    rule, workers = BuyingRule(3, 3), [EXPERT, *project.honest]
    assert [wanted_after(project, rule, *workers[:n]) for n in range(5)] == [3, 2, 1, 0, 0]


def test_one_answer_is_enough_only_from_a_proven_worker(project):
    project.work(40, EXPERT, POOR)
    rule = BuyingRule()
    assert wanted_after(project, rule, EXPERT) == 0
    assert wanted_after(project, rule, POOR) == 1
    assert wanted_after(project, rule, SimulatedWorker("new", 1.0)) == 1


def test_two_newcomers_who_write_the_same_are_enough(project):
    for worker in "ab":
        project.panel.learn("1", "Buenos días.", worker, "Good morning.")
    assert BuyingRule().wanted(project.panel, "1") == 0


def test_a_proven_worker_is_still_checked_now_and_then(project):
    project.work(40, EXPERT)
    assert sum(wanted_after(project, BuyingRule(), EXPERT) for _ in range(41)) == 4


def test_newcomers_come_after_proven_workers_and_before_poor_ones(project):
    project.work(40, EXPERT, POOR, SimulatedWorker("copier", 1, "copies-source"))
    project.panel.block("blocked")
    rule, names = BuyingRule(), ["expert", "new", "poor", "copier"]
    assert sorted(names, key=lambda name: -rule.priority(project.panel, name)) == names
    admissions = [rule.admission(project.panel, name) for name in [*names, "blocked"]]
    assert admissions == ["admitted", "admitted", "unreliable", "flagged", "blocked"]
    assert BuyingRule(3, 3).admission(project.panel, "poor") == "admitted"


def test_the_entry_test(project):
    rule, panel = BuyingRule(entry_answers=3, entry_score=0.5), project.panel
    project.work(2, EXPERT, POOR, honest=0, gold=True)
    assert rule.admission(panel, "expert") == "testing"
    project.work(1, EXPERT, POOR, honest=0, gold=True)
    assert [rule.admission(panel, name) for name in ("expert", "poor")] == [
        "admitted",
        "failed-test",
    ]


def test_the_approval_floor(project):
    project.work(10, EXPERT, honest=0)
    for answer in range(10):
        project.panel.review(answer, approved=answer > 0)
    assert BuyingRule().admission(project.panel, "expert") == "admitted"
    project.panel.review(1, approved=False)
    assert BuyingRule().admission(project.panel, "expert") == "low-approval"


@pytest.mark.parametrize(
    ("answers", "rejected", "admission"),
    [(4, 4, "low-approval"), (2, 2, "admitted"), (9, 3, "admitted"), (100, 10, "admitted")],
)
def test_answers_that_were_not_rejected_count_as_approved(project, answers, rejected, admission):
    project.work(answers, EXPERT, honest=0)
    for answer in range(rejected):
        project.panel.review(answer, approved=False)
    assert BuyingRule().admission(project.panel, "expert") == admission


@pytest.mark.parametrize(
    "settings", [{"fewest": 0}, {"fewest": 5}, {"confidence": float("nan")}, {"entry_answers": -1}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        BuyingRule(**settings)
