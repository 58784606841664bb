import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from crowdmt_streams.events.translation import PairRow, Pairs, PostEdit
from crowdmt_streams.runtime import delegation, snapshots
from crowdmt_streams.runtime.embedded import EmbeddedRuntime
from crowdmt_streams.service import glossary, history, translation
from crowdmt_streams.service.imports import run_import
from crowdmt_streams.topology import LEARNER, TRANSLATOR

PADDING = "_" * 100
BULK = [PairRow(f"frase {n} {PADDING}", f"sentence {n} {PADDING}") for n in range(3000)]
SOURCE, TARGET = BULK[7].source, BULK[7].target


@pytest.fixture
def served(runtime, project):
    runtime.start_serving()
    translation.edit(project, "Hola.", "Hello.")
    assert translation.translate(project, ["Hola."]) == ["Hello."]
    return project


@pytest.fixture
def other(runtime, project):
    """The same project, as another process has it."""
    return EmbeddedRuntime(runtime.data).project(project.name)


@pytest.fixture
def gate(monkeypatch):
    """Delegated work starts only once this is set."""
    opened, delegate = threading.Event(), delegation.DelegatingReplica._delegate

    def held_back(replica, **options):
        opened.wait()
        return delegate(replica, **options)

    monkeypatch.setattr(delegation.DelegatingReplica, "_delegate", held_back)
    yield opened
    opened.set()


def assert_equals_replay(project, role):
    with project.reading(role) as agent:
        live = agent.state()
        (project.cache / f"{role.name}.snapshot").unlink(missing_ok=True)
        assert snapshots.differences(live, project.private_copy(role).state()) == []


def test_another_process_does_a_bulk_import(served, monkeypatch):
    monkeypatch.setattr("crowdmt.mt.alignment.aligner.Aligner.propose", None)
    monkeypatch.setattr("crowdmt.mt.translator.Translator.add", None)
    translation.learn(served, BULK, "bulk")
    assert translation.translate(served, [SOURCE]) == [TARGET]
    monkeypatch.undo()
    for role in (LEARNER, TRANSLATOR):
        assert_equals_replay(served, role)


def test_translation_goes_on_during_an_import_and_follows_edits_and_terms(served, other, gate):
    run_import(other, Pairs, BULK, "bulk")
    translation.edit(other, "Adiós.", "Goodbye.")
    glossary.add(other, "ajolote", "axolotl")
    meanwhile = translation.translate(served, [SOURCE, "Adiós.", "ajolote"])
    assert meanwhile == [SOURCE, "Goodbye.", "axolotl"]
    gate.set()
    translation.prepare(served)
    assert translation.translate(served, [SOURCE, "Adiós."]) == [TARGET, "Goodbye."]
    assert_equals_replay(served, TRANSLATOR)


def test_an_import_is_served_as_soon_as_its_command_has_returned(served, other, gate):
    translation.learn(other, BULK, "bulk")
    other.save_snapshots(closing=True)
    assert translation.translate(served, [SOURCE]) == [TARGET]


def test_an_undo_during_an_import_is_waited_for(served, other, gate):
    edit = translation.edit(other, "Hola.", "Hi.")
    run_import(other, Pairs, BULK, "bulk")
    history.undo(other, str(edit))
    with ThreadPoolExecutor() as threads:
        asked = threads.submit(translation.translate, served, ["Hola.", SOURCE])
        gate.set()
        assert asked.result() == ["Hello.", TARGET]


def test_the_server_does_the_work_itself_if_no_process_can(served, other, monkeypatch):
    monkeypatch.setattr(delegation.DelegatingReplica, "_delegate", lambda *_, **__: False)
    run_import(other, Pairs, BULK, "bulk")
    other.write(PostEdit("Adiós.", "Goodbye."))
    assert translation.translate(served, ["Adiós."]) == ["Goodbye."]
    translation.prepare(served)
    assert translation.translate(served, [SOURCE, "Adiós."]) == [TARGET, "Goodbye."]
    assert_equals_replay(served, TRANSLATOR)
