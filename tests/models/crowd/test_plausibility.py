import pytest

from crowdmt import sample
from crowdmt.crowd.panel import Panel
from crowdmt.crowd.relevance import relevance

SOURCE = "La enfermera del turno de noche cambiará el vendaje antes de medianoche."
GOOD = "Our night nurse shall replace that bandage before midnight arrives."
UNRELATED = "We do not have any tickets for the football match on Sunday afternoon."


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


def test_a_machine_translation_shows_which_answer_is_on_the_subject():
    panel = Panel()
    assert pick(panel, GOOD, UNRELATED) == UNRELATED
    panel.add_machine("s", SOURCE, "The nurse of shift of night cambiará that bandage before.")
    assert panel.best("s").text == GOOD


def test_pasting_a_poor_machine_translation_gains_nothing(panel):
    pasted = "Turno watch ward changes vendaje prior half-darkness somewhat quickly!"
    panel.add_machine("s", SOURCE, pasted)
    assert pick(panel, GOOD, pasted) == GOOD


def test_a_number_that_is_kept_shows_which_answer_is_on_the_subject():
    panel = Panel()
    for worker, text in [("a", "We have no more tickets."), ("b", "Bed 214 is free again.")]:
        panel.learn("s", "La cama 214 está libre.", worker, text)
    assert panel.best("s").worker == "b"


@pytest.mark.parametrize("share", [0.3, 0.5, 0.65])
def test_copying_part_of_the_source_gains_nothing(panel, share):
    assert pick(panel, SOURCE[: int(len(SOURCE) * share)], GOOD) == GOOD


def test_an_answer_to_another_sentence_loses_once_the_words_are_known(project):
    earlier = [project.sentence() for _ in range(150)]
    for name, source, reference in earlier:
        project.panel.learn(name, source, "regular", reference)
    wins = 0
    for _, _, elsewhere in earlier[:50]:
        name, source, reference = project.sentence()
        project.panel.learn(name, source, f"junk {name}", elsewhere)
        project.panel.learn(name, source, f"real {name}", reference)
        wins += project.panel.best(name).text == reference
    assert wins >= 48


def test_forgotten_and_blocked_answers_are_no_witnesses(project):
    def relevance_now():
        store = project.panel._store
        text = store.book.texts[store.book.answers[answer + 1]["text"]]
        return relevance(store.book, store.sentence(name), text)

    project.work(30, honest=1)
    name, source, reference = project.sentence()
    answer = project.panel.learn(name, source, "newcomer", reference)
    before = relevance_now()
    more = [project.panel.learn(f"again {n}", source, f"w{n % 2}", reference) for n in range(20)]
    assert relevance_now() > before > 0
    for forgotten in more[::2]:
        project.panel.forget(forgotten)
    project.panel.block("w1")
    assert relevance_now() == before


def test_texts_longer_than_what_is_read(panel):
    source, first, second = (" ".join(f"{stem}{n}" for n in range(500)) for stem in "sab")
    panel.learn("earlier", source, "regular", second)
    for worker, text in [("a", first), ("b", second)]:
        panel.learn("long", source, worker, text)
    assert panel.best("long").worker == "b"
