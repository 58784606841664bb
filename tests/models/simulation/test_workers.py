import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.simulation.workers import GAMERS, HONEST, SimulatedCrowd, SimulatedWorker

SOURCE, REFERENCE = "El perro duerme en la casa grande.", "The dog sleeps in the big house."


def test_answers_depend_on_the_seed_and_not_on_earlier_questions():
    crowd = SimulatedCrowd(seed=1)
    crowd.answers("Hola.", "Hello.")
    answers = crowd.answers(SOURCE, REFERENCE)
    assert answers == SimulatedCrowd(seed=1).answers(SOURCE, REFERENCE)
    assert answers != SimulatedCrowd(seed=2).answers(SOURCE, REFERENCE)
    assert len({answer.worker for answer in answers}) == 3
    assert all(answer.worker.startswith("simulated-") for answer in answers)


def test_skill_gives_more_right_answers():
    def right(skill):
        workers = [SimulatedWorker("simulated", skill, seed=seed) for seed in range(200)]
        return sum(worker.answer(SOURCE, REFERENCE).text == REFERENCE for worker in workers)

    assert right(0) < right(0.6) < right(1)


def test_gamers_come_in_every_kind_and_a_group_has_two():
    kinds = [worker.kind for worker in SimulatedCrowd(20, gamers=0.4).workers]
    assert sorted(kinds) == sorted([HONEST] * 12 + [*GAMERS, "pastes-in-group"])


@given(st.text(max_size=30), st.text(min_size=1, max_size=30))
def test_everyone_answers_any_text(source, reference):
    answers = SimulatedCrowd(10, gamers=0.8).answers(source, reference, 99)
    assert len(answers) == 10
    assert all(answer.seconds > 0 for answer in answers)


def test_an_impossible_crowd_is_refused():
    with pytest.raises(InputError):
        SimulatedCrowd(gamers=1.5)
