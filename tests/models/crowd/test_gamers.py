from itertools import combinations

import pytest

from crowdmt.simulation.workers import GAMERS, SimulatedCrowd, SimulatedWorker, machine_output


def perfect(source, reference):
    return reference


@pytest.mark.parametrize("kind", GAMERS)
def test_each_kind_is_flagged_within_ten_answers_with_evidence(project, kind):
    names = ["x", "y"] if kind == "pastes-in-group" else ["x"]
    project.work(5)
    project.work(10, *[SimulatedWorker(name, 0.5, kind) for name in names])
    assert sorted(project.flagged()) == names
    assert project.panel.worker("x").status == "flagged"
    assert project.panel.workers()[-1].worker in names
    [evidence] = [each for each in project.panel.evidence("x") if each.flag == kind]
    assert "of the last 10 answers" in evidence.summary
    assert ("those of y" in evidence.summary) == (kind == "pastes-in-group")
    for example in evidence.examples:
        assert project.panel.answers(example.sentence)[4][:4:3] == (example.answer, example.text)
    assert len(evidence.examples) == 3


def test_fluent_text_about_something_else_is_flagged(project):
    project.work(8)
    project.work(8, ("x", lambda *_: project.sentence()[2]))
    assert project.flagged() == {"x": ("unrelated",)}


def test_a_gamer_who_comes_first_does_not_set_the_script(project):
    project.work(50, SimulatedWorker("x", 0.5, "wrong-script"), honest=0)
    project.work(10)
    project.panel.refresh()
    assert project.flagged() == {"x": ("wrong-script",)}


def test_closeness_to_machine_output_alone_never_convicts(project):
    project.work(30, ("x", machine_output), honest=0)
    assert project.flagged() == {}


@pytest.mark.parametrize("gold", [False, True])
def test_experts_who_equal_good_machine_output_and_each_other_are_not_flagged(project, gold):
    project.work(30, ("x", perfect), ("y", perfect), gold=gold, machine=perfect)
    assert project.flagged() == {}
    assert {report.worker for report in project.panel.workers()[:2]} == {"x", "y"}


def test_gold_convicts_a_lone_paster_even_if_it_comes_after_the_answers(project):
    sentences = [project.sentence() for _ in range(10)]
    for name, source, reference in sentences:
        project.panel.learn(name, source, "x", machine_output(source, reference))
    for name, source, reference in sentences:
        project.panel.set_gold(name, source, reference)
    assert project.flagged() == {}
    for name, source, reference in sentences:
        project.panel.add_machine(name, source, machine_output(source, reference))
    assert project.flagged() == {"x": ("pastes-machine",)}


def test_a_flagged_group_does_not_outvote_honest_workers(project):
    group = [SimulatedWorker(name, 0.5, "pastes-in-group") for name in "xyz"]
    project.work(40)
    project.work(15, *group)
    project.work(5, *group, honest=2)
    project.panel.refresh()
    picks = [project.panel.best(str(sentence)).worker for sentence in range(41, 61)]
    assert not set(picks) & set("xyz")


def test_overruling_lasts_but_covers_only_the_flags_that_were_seen(project):
    quick = SimulatedWorker("x", 0.9, "too-fast")
    project.work(10, quick)
    lowered = project.panel.worker("x").reliability
    assert len(project.panel.overrule("x")) == 10
    project.work(10, quick)
    assert project.flagged() == {}
    assert project.panel.worker("x").reliability > lowered
    assert [each.overruled for each in project.panel.evidence("x")] == [True]
    project.work(10, SimulatedWorker("x", 0.9, "copies-source"))
    assert "copies-source" in project.flagged()["x"]


def test_an_honest_simulated_crowd_is_left_alone(project):
    crowd, ever = SimulatedCrowd(8), set()
    for _ in range(600):
        name, source, reference = project.sentence()
        for answer in crowd.answers(source, reference):
            project.panel.learn(name, source, *answer)
        ever.update(project.flagged().items())
    assert ever == set()


def test_forgetting_machine_output_lifts_its_flag(project):
    sentences = [project.sentence() for _ in range(10)]
    for name, source, reference in sentences:
        project.panel.set_gold(name, source, reference)
        project.panel.learn(name, source, "x", machine_output(source, reference))
        for text in (machine_output(source, reference), "another service"):
            project.panel.add_machine(name, source, text)
        project.panel.forget_machine(name, "never added")
    assert project.flagged() == {"x": ("pastes-machine",)}
    for name, source, reference in sentences:
        project.panel.forget_machine(name, machine_output(source, reference))
    assert project.flagged() == {}


def test_a_large_group_is_found_though_any_two_members_seldom_meet(project):
    group = [SimulatedWorker(f"member-{n}", 0.5, "pastes-in-group") for n in range(5)]
    project.work(40)
    for first, second in [*combinations(group, 2)] * 3:
        project.work(1, first, second)
    assert project.flagged() == {member.name: ("pastes-in-group",) for member in group}
