from concurrent.futures import wait

import pytest

from crowdmt.errors import InputError
from crowdmt_streams.runtime import errands
from crowdmt_streams.runtime.database import StorageError
from crowdmt_streams.runtime.project import UnreachableError
from crowdmt_streams.service import money, projects, review, work
from crowdmt_streams.topology import AGGREGATOR


@pytest.fixture
def paying(open_tasks):
    return open_tasks(30, rate_per_task="0.10", budget="2")


def doing_a_task(project, worker, text="an answer"):
    task = yield from work.claiming(project, worker)
    if isinstance(task, work.Refused):
        return task.reason
    yield from work.answering(project, worker, task.grant, text)
    return "done"


def test_a_rush_shares_its_flushes_and_keeps_the_budget(paying, monkeypatch):
    appends, append = [], paying.append
    monkeypatch.setattr(paying, "append", lambda batch: appends.append(batch) or append(batch))
    started = [errands.start(paying, doing_a_task(paying, f"w{n}")) for n in range(100)]
    results = [each.result(120) for each in started]
    assert (results.count("done"), results.count("budget-spent")) == (20, 80)
    assert len(appends) < 30
    assert len(list(review.every_answer(paying))) == 20
    assert money.summary(paying).available == 0
    paying.refresh()
    assert not any(projects.verify(paying).values())


def test_one_errands_error_is_its_own(paying):
    blank, good = (errands.start(paying, doing_a_task(paying, f"w{t}", t)) for t in (" ", "fine"))
    assert isinstance(blank.exception(120), InputError)
    assert good.result(120) == "done"


def test_a_failed_flush_acknowledges_nothing_and_later_errands_run(paying, monkeypatch):
    def fail(_):
        raise StorageError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(paying, "append", fail)
        started = [errands.start(paying, work.claiming(paying, name)) for name in "ab"]
        assert all(isinstance(each.exception(120), StorageError) for each in started)
    assert errands.start(paying, doing_a_task(paying, "a")).result(120) == "done"


def test_answers_pass_a_claim_that_waits_for_another_owner(paying):
    task = work.claim(paying, "ana")
    with paying.owning(AGGREGATOR) as owner:
        claim = errands.start(paying, work.claiming(paying, "bo"))
        answer = errands.start(paying, work.answering(paying, "ana", task.grant, "mine"))
        assert owner and not answer.result(120).repeat
        assert wait([claim], 0.1).not_done
    assert claim.result(120).status == "open"


def test_a_claim_ends_when_its_agent_is_given_up_on(paying, monkeypatch):
    def give_up(*_):
        raise UnreachableError("no aggregator is running")

    monkeypatch.setattr(paying, "check_on", give_up)
    with paying.owning(AGGREGATOR):
        claim = errands.start(paying, work.claiming(paying, "bo"))
        assert isinstance(claim.exception(120), UnreachableError)
