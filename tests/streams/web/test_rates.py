from types import SimpleNamespace

from crowdmt_streams.web import rates


def test_each_caller_has_a_limit_that_starts_again_each_minute(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 5.0)
    monkeypatch.setattr(rates, "time", clock)
    tally = rates.Tally()
    assert [tally.admits(2, "ana") for _ in range(3)] == [True, True, False]
    assert tally.admits(2, "bo")
    clock.monotonic = lambda: 65.0
    assert tally.admits(2, "ana")
