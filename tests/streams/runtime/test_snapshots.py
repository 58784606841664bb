import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.runtime import replica, snapshots
from crowdmt_streams.service import projects, translation

LEAVES = st.one_of(
    arrays.arrays(
        st.sampled_from([np.int64, np.uint8, np.float32, np.bool_]),
        arrays.array_shapes(min_side=0, max_dims=2),
    ),
    st.binary(),
    st.lists(st.integers(0, 2**60)),
    st.text(),
    st.none(),
)
STATES = st.dictionaries(st.text(), st.recursive(LEAVES, lambda s: st.dictionaries(st.text(), s)))


@given(STATES)
def test_a_state_comes_back_unchanged(tmp_path_factory, state):
    path = tmp_path_factory.mktemp("snapshots") / "agent.snapshot"
    snapshots.save(path, snapshots.Snapshot(7, "anchor", state))
    loaded = snapshots.load(path)
    assert (loaded.position, loaded.anchor) == (7, "anchor")
    assert snapshots.differences(state, loaded.state) == []


def test_changing_a_loaded_array_leaves_the_file_alone(tmp_path):
    path = tmp_path / "agent.snapshot"
    snapshots.save(path, snapshots.Snapshot(1, None, {"model": {"counts": np.arange(3)}}))
    changed = snapshots.load(path).state
    changed["model"]["counts"][0] = 9
    assert snapshots.differences(changed, snapshots.load(path).state) == ["model.counts"]


def test_a_snapshot_from_another_release_is_not_used(tmp_path, monkeypatch):
    path = tmp_path / "agent.snapshot"
    snapshots.save(path, snapshots.Snapshot(1, None, {}))
    monkeypatch.setattr(snapshots, "release", lambda: "another")
    assert snapshots.load(path) is None


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:-99] + b"\1" * 99],
    ids=["emptied", "cut", "overwritten"],
)
def test_a_damaged_snapshot_is_rebuilt(runtime, project, clinic, damage, monkeypatch):
    monkeypatch.setattr(replica, "SNAPSHOT_AFTER_BYTES", 0)
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool], "pool")
    sources = [source for source, _ in clinic.test]
    before = translation.translate(project, sources)
    runtime.close()
    path = project.cache / "translator.snapshot"
    (draft := path.with_suffix(".damaged")).write_bytes(damage(path.read_bytes()))
    draft.replace(path)
    with projects.open_runtime(runtime.data) as reopened:
        assert translation.translate(projects.find(reopened), sources) == before
    assert snapshots.load(path).position == project.journal.end()


def test_another_projects_snapshot_is_not_used(runtime, project, monkeypatch):
    monkeypatch.setattr(replica, "SNAPSHOT_AFTER_BYTES", 0)
    other = projects.create(runtime, "es", "en", "other")
    for each, target in ((project, "bank"), (other, "bench")):
        translation.edit(each, "banco", target)
        translation.prepare(each)
    runtime.close()
    (other.cache / "translator.snapshot").replace(project.cache / "translator.snapshot")
    with projects.open_runtime(runtime.data) as reopened:
        assert translation.translate(reopened.project("es-en"), ["banco"]) == ["bank"]
