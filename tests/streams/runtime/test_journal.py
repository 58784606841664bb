import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from crowdmt.errors import CrowdmtError, InputError
from crowdmt_streams.events.crowd import Workers
from crowdmt_streams.events.project import ImportCommitted, Undone
from crowdmt_streams.events.translation import PairRow, Pairs, PostEdit
from crowdmt_streams.events.wire import RECORD_BYTES, check, pack, seal
from crowdmt_streams.runtime import clock, sequencer
from crowdmt_streams.runtime.embedded import EmbeddedRuntime
from crowdmt_streams.runtime.journal import Journal
from crowdmt_streams.topology import Topic


def events(project, topic):
    return [entry.event for entry in project.journal.read([topic])]


def test_a_retry_changes_nothing_and_a_reused_id_is_refused(project):
    first = project.write(PostEdit("hola", "hello"), "e1")
    assert project.write(PostEdit("hola", "hello"), "e1") == first._replace(outcome="repeat")
    with pytest.raises(InputError, match="used for a different event"):
        project.write(PostEdit("hola", "hi"), "e1")
    assert events(project, Topic.POST_EDITS) == [PostEdit("hola", "hello")]


@pytest.mark.parametrize("reopened", [False, True])
def test_time_runs_on_when_the_clock_is_set_back(project, monkeypatch, reopened):
    fake = SimpleNamespace(time_ns=time.time_ns, monotonic=lambda: 0.0)
    monkeypatch.setattr(clock, "time", fake)
    project.write(PostEdit("uno", "one"))
    fake.time_ns = lambda: 5
    if reopened:
        project = EmbeddedRuntime(project.cache.parents[2]).project(project.name)
        project.journal.now()
    fake.monotonic = lambda: 30.0
    project.write(PostEdit("dos", "two"))
    first, second = project.journal.read([Topic.POST_EDITS])
    assert second.time == first.time + 30_000
    fake.time_ns = lambda: (second.time + 1) * 10**6
    assert project.journal.now() == second.time + 1


def test_chunks_take_effect_at_their_commit_or_never(project):
    chunk = Pairs([PairRow("uno", "one")], import_id="a")
    project.write(chunk)
    project.write(Pairs([PairRow("dos", "two")], import_id="abandoned"))
    assert events(project, Topic.CORPUS) == []
    with pytest.raises(InputError, match="1 of the import's 2 chunks"):
        project.write(ImportCommitted("a", Topic.CORPUS, "file", 2, 2, "digest"))
    commit = ImportCommitted("a", Topic.CORPUS, "file", 1, 1, "digest")
    project.write(commit)
    assert events(project, Topic.CORPUS) == [chunk, commit]


def test_the_same_content_is_a_repeat_until_it_is_undone(project):
    def commit(import_id):
        project.write(Pairs([PairRow("uno", "one")], import_id=import_id))
        return project.write(ImportCommitted(import_id, Topic.CORPUS, "file", 1, 1, "digest"))

    first = commit("a")
    assert commit("b") == first._replace(outcome="repeat")
    project.write(Undone(Topic.CORPUS, first.position))
    assert commit("c").outcome == "accepted"


def test_an_owner_that_missed_a_decision_can_add_nothing(project):
    stale = sequencer.chain("aggregator", "", [Workers([], answers=1), Workers([], answers=2)])
    current = sequencer.chain("aggregator", "", [Workers([], answers=3)])
    assert [receipt.outcome for receipt in project.append(current)] == ["accepted"]
    assert [receipt.outcome for receipt in project.append(stale)] == ["rejected", "rejected"]
    assert [receipt.outcome for receipt in project.append(current)] == ["repeat"]


def test_concurrent_writers_get_every_position_once(project):
    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(lambda n: project.write(PostEdit(f"s{n}", "t")), range(200)))
    assert sorted(receipt.position for receipt in receipts) == list(range(2, 202))
    for number, receipt in enumerate(receipts):
        assert (
            project.journal.entry(project.journal.at(receipt.position)).event.source == f"s{number}"
        )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ([], "unknown event type"),
        ({"type": "nonsense"}, "unknown event type 'nonsense'"),
        ({"type": "post-edit", "source": "a"}, "missing required field `target`"),
        ({"type": "post-edit", "source": " ", "target": "b"}, "blank"),
        ({"type": "post-edit", "source": "a" * 50_001, "target": "b"}, "length <= 50000"),
        (
            {"type": "post-edit", "source": "a", "target": "b", "sorce": "c"},
            "unknown field `sorce`",
        ),
    ],
)
def test_an_invalid_event_names_its_fault(fields, cause):
    with pytest.raises(InputError, match=cause):
        check(fields)


def test_text_that_is_not_unicode_is_refused():
    with pytest.raises(InputError, match="invalid post-edit"):
        seal(PostEdit("\udce9", "b"))


def test_packing_keeps_order_and_size():
    items = [str(number) * 3000 for number in range(300)]
    batches = list(pack(items))
    assert [item for batch in batches for item in batch] == items
    assert all(sum(map(len, batch)) <= RECORD_BYTES for batch in batches)


def test_a_newer_format_and_a_damaged_file_are_refused_clearly(tmp_path):
    sqlite3.connect(tmp_path / "newer.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(CrowdmtError, match="newer crowdmt"):
        Journal(tmp_path / "newer.sqlite")
    (tmp_path / "damaged.sqlite").write_bytes(b"nonsense" * 1000)
    with pytest.raises(CrowdmtError, match=r"damaged\.sqlite is damaged \(file is not a"):
        Journal(tmp_path / "damaged.sqlite")


def test_a_damaged_journal_stops_no_other_project(runtime, project):
    (directory := runtime.data / "projects" / "damaged").mkdir()
    (directory / "journal.sqlite").write_bytes(b"nonsense" * 1000)
    assert runtime.projects() == [project]
    with pytest.raises(CrowdmtError, match="not a database"):
        runtime.project("damaged")
