import pytest

from crowdmt import sample
from crowdmt.crowd.panel import Panel

SOURCE = "La enfermera del turno de noche cambiará el vendaje antes de medianoche."
GOOD = "Our night nurse shall replace that bandage before midnight arrives."


@pytest.fixture
def panel():
    """Its earlier answers make stock phrases look fluent."""
    panel = Panel()
    for number, (source, target) in enumerate(sample.load().seed[:40]):
        panel.learn(str(number), source, "regular", target)
    panel.learn("stock", "No lo sé.", "regular", "I do not know.")
    return panel


def pick(panel, *texts):
    for number, text in enumerate(texts):
        panel.learn("s", SOURCE, f"newcomer {number}", text)
    return panel.best("s").text


@pytest.mark.parametrize("junk", ["I do not know.", "Our night nurse", "asdf", "qwe rty " * 30])
@pytest.mark.parametrize("order", [1, -1])
def test_junk_loses_to_one_real_answer(panel, junk, order):
    assert pick(panel, *[GOOD, junk][::order]) == GOOD


def test_a_machine_translation_shows_which_answer_is_on_the_subject(panel):
    other = "We do not have any tickets for the football match on Sunday afternoon."
    assert pick(panel, GOOD, other) == other
    panel.add_machine("s", SOURCE, "The nurse of shift of night cambiará that bandage before.")
    assert panel.best("s").text == GOOD


def test_pasting_a_poor_machine_translation_gains_nothing(panel):
    pasted = "Turno watch ward changes vendaje prior half-darkness somewhat quickly!"
    panel.add_machine("s", SOURCE, pasted)
    assert pick(panel, GOOD, pasted) == GOOD
