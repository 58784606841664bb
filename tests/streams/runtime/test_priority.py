from crowdmt_streams.runtime import priority
from crowdmt_streams.runtime.background import working_in_background


def test_an_import_gives_way_only_while_a_server_runs(runtime, project, monkeypatch):
    lowered = []
    monkeypatch.setattr(priority, "give_way", lambda: lowered.append(True))
    priority.give_way_if_served(runtime.data)
    assert not lowered
    with working_in_background(runtime, []):
        priority.give_way_if_served(runtime.data)
    assert lowered
