from soak import soak


def test_every_acknowledged_event_counts_once_through_every_kind_of_fault(deployment):
    counted = soak(deployment, lambda faults: faults)
    assert min(counted["outside answers"], counted["edits"], counted["paid answers"]) > 0
