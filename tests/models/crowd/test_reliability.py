import pytest

from crowdmt.simulation.workers import SimulatedWorker, machine_output


def test_workers_are_ranked_by_skill_with_growing_certainty(project):
    guests = [SimulatedWorker("best", 1.0), SimulatedWorker("worst", 0.0)]
    project.work(5, *guests)
    early = project.panel.worker("best").uncertainty
    project.work(60, *guests)
    ranked = project.panel.workers()
    assert (ranked[0].worker, ranked[-1].worker) == ("best", "worst")
    assert ranked[0].uncertainty < early / 2 < project.panel.worker("new").uncertainty


def test_hard_sentences_cost_a_worker_nothing(project):
    # Each is exactly as good as the others on their sentences, but agreement there is far apart.
    def writer(seed, skill):
        return lambda *pair: SimulatedWorker("", skill, seed=seed).answer(*pair).text

    for _ in range(60):
        for name, skill in (("easy", 0.8), ("hard", 0.0)):
            names = [name, *"abcde"]
            project.work(1, *[(w, writer(n, skill)) for n, w in enumerate(names)], honest=0)
    project.panel.refresh()
    easy, hard = (project.panel.worker(name).reliability for name in ("easy", "hard"))
    assert easy == pytest.approx(hard, abs=0.08)


def test_a_long_good_record_does_not_hide_a_turn_for_the_bad(project):
    project.work(200, SimulatedWorker("x", 1.0))
    assert project.panel.workers()[0].worker == "x"
    project.work(12, SimulatedWorker("x", -0.7))
    assert project.panel.workers()[-1].worker == "x"
    history = project.panel.history("x")
    assert history[-1] == (212, pytest.approx(project.panel.worker("x").reliability))
    assert history[-5][1] > history[-1][1] + 0.15
    assert len(history) <= 50


def test_gold_outweighs_a_majority_that_is_wrong_together(project):
    workers = [*[(name, machine_output) for name in "xyz"], ("good", lambda _, right: right)]
    project.work(10, *workers, honest=0, gold=True, machine=lambda *_: "unused")
    project.work(30, *workers, honest=0, machine=lambda *_: "unused")
    project.panel.refresh()
    assert project.panel.workers()[0].worker == "good"
    assert project.panel.worker("good").gold_score == pytest.approx(1)
    assert [project.panel.best(str(n)).worker for n in range(1, 41)].count("good") >= 36
