from types import SimpleNamespace

from crowdmt_streams.events.evaluation import CampaignCreated, Rating
from crowdmt_streams.runtime import background
from crowdmt_streams.topology import EVALUATOR


def test_costly_fits_are_spaced_but_the_lead_is_not_kept_waiting(project, monkeypatch):
    clock = SimpleNamespace(now=0.0, cpu=0.0)

    def thread_time():
        clock.cpu += 0.52
        return clock.cpu

    fake = SimpleNamespace(monotonic=lambda: clock.now, thread_time=thread_time)
    monkeypatch.setattr(background, "time", fake)
    shift = background._Shift(project, EVALUATOR)

    def turn_after(event):
        project.write(event)
        return shift.take_turn()

    ratings = (Rating("c", str(number), "a", "ana", number) for number in range(9))
    assert [turn_after(next(ratings)) for _ in range(4)] == [True, True, False, False]
    assert turn_after(CampaignCreated("another"))
    assert not turn_after(next(ratings))
    clock.now += 10.1
    assert shift.take_turn() and not project.is_due(EVALUATOR)
