"""The selector alone, with the test standing in for the journal and the aggregator."""

import copy

import numpy as np
import pytest

from crowdmt.text.tokens import count_words
from crowdmt_streams.agents.selector import Selector
from crowdmt_streams.events import wire
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.crowd import Translation, Translations, Withdrawal, Withdrawals
from crowdmt_streams.events.project import ProjectCreated
from crowdmt_streams.events.selection import Asked, SelectionRequested, SelectionSettings, Sentence
from crowdmt_streams.events.tasks import Room, TaskChange, TaskChanges
from crowdmt_streams.events.translation import Aligned, PostEdit

CREATED = ProjectCreated("es", "en")


class Driver:
    """Restarts the selector from its state at every step, and checks that deciding leaves it."""

    def __init__(self, texts=()):
        self.selector, self.position = Selector(CREATED), 0
        self.send(*map(Sentence, texts))

    def apply(self, event):
        self.position += 1
        self.selector.apply(Entry(self.position, 0, "id", event))

    def send(self, *events):
        for event in events:
            self.apply(event)
        tasks = []
        while self.selector.unanswered():
            before = copy.deepcopy(self.selector.state())
            first, *_ = self.selector.decide()
            np.testing.assert_equal(self.selector.state(), before)
            self.selector = Selector(CREATED)
            self.selector.restore(before)
            self.apply(first)
            tasks += first.tasks
        return tasks

    def select(self, sentences, strategy="gain"):
        return self.send(SelectionRequested(strategy, None, sentences))


def closed(tasks, status):
    return TaskChanges([TaskChange(t.sentence_id, t.pool_row, status) for t in tasks], answers=1)


def texts(tasks):
    return [task.text for task in tasks]


@pytest.fixture
def sources(clinic):
    return [source for source, _ in clinic.pool[:120]]


def test_a_set_number_of_tasks_stays_open_as_the_pool_grows(sources):
    driver = Driver(sources[:2])
    first = driver.send(SelectionSettings(open_tasks=5))
    assert len(first) == 2
    assert len(driver.send(*map(Sentence, sources[2:20]))) == 3
    assert len(driver.send(closed(first, "done"))) == 2
    assert driver.send(closed(first[:1], "open"), closed(first[:1], "done")) == []


def test_an_input_that_overtakes_a_refill_is_still_answered(sources):
    driver = Driver(sources[:1])
    driver.apply(SelectionSettings(open_tasks=5))
    [late] = driver.selector.decide()
    assert texts(driver.send(Sentence(sources[1]), late)) == sources[1:2]


def test_continuous_collection_stays_within_the_budget(sources):
    driver = Driver(sources)
    room = Room(500, per_word=10, per_task=20, answers=driver.position)
    tasks = driver.send(room, SelectionSettings(open_tasks=100))
    assert 400 < sum(20 + 10 * count_words(task.text) for task in tasks) <= 500
    assert driver.send(Sentence("Una frase que llega antes que la factura."), room) == []
    assert driver.send(Room(500, per_word=10, per_task=20, answers=driver.position))


@pytest.mark.parametrize("status", ["cancelled", "expired"])
def test_a_task_that_ends_unanswered_gives_its_ngrams_back(sources, status):
    driver = Driver(sources)
    tasks = driver.select(6)
    driver.send(closed(tasks, status))
    assert driver.select(6) == tasks


def test_a_cancelled_task_is_not_reopened_at_once_nor_a_reported_one_ever(sources):
    driver = Driver(sources[:3] * 2)
    [cancelled] = driver.send(SelectionSettings(open_tasks=1))
    [reported] = driver.send(closed([cancelled], "cancelled"))
    [last] = driver.send(closed([reported], "reported"))
    assert len({cancelled.text, reported.text, last.text}) == 3
    assert driver.select(9) == []


def test_a_withdrawn_translation_frees_its_sentence(sources):
    driver = Driver(sources[:1])
    driver.send(Translations([Translation("s", sources[0], "x", "w", 1.0, None)], answers=1))
    pair = (driver.position, 0)
    assert driver.select(1) == []
    driver.send(Withdrawals([Withdrawal("s", sources[0], pair)], answers=1))
    assert texts(driver.select(1)) == sources[:1]


def test_a_share_of_tasks_is_held_out_however_few_are_opened_at_a_time(sources):
    for step in (1, 40):
        driver = Driver(sources)
        driver.send(SelectionSettings(held_out_share=0.2))
        tasks = [task for _ in range(40 // step) for task in driver.select(step)]
        parts = [task.held_out for task in tasks]
        assert (len(set(texts(tasks))), parts.count("dev"), parts.count("test")) == (40, 4, 4)


def test_a_selection_cut_short_is_finished_by_the_next_owner(sources, monkeypatch):
    whole = Driver(sources).select(30)
    monkeypatch.setattr(wire, "RECORD_BYTES", 1000)
    assert Driver(sources).select(30) == whole


def test_only_badly_handled_requests_join_the_pool_and_only_if_asked():
    asked = Asked(["el gato negro", "el gato", "un tractor", "un tractor"])
    for setting, joined in (("count", []), ("pool", ["un tractor"])):
        driver = Driver()
        driver.send(SelectionSettings(requests=setting), PostEdit("gato negro el", "black cat the"))
        assert texts(driver.send(asked) + driver.select(9)) == joined


def test_a_word_that_failed_to_align_is_bought_again():
    for links, again in (("0-0", "beta gamma"), ("1-1", "alfa gamma")):
        driver = Driver(["alfa gamma", "beta gamma", "alfa eta zeta pi", "beta iota mu nu"])
        driver.send(PostEdit("alfa beta", "a b"))
        driver.send(Aligned([(driver.position, 0)], [links], [""], [""], 1, answers=1))
        assert texts(driver.select(1)) == [again]
