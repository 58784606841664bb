"""Whatever happens, in whatever order, a replay of the journal gives the live state."""

from hypothesis import given, settings
from hypothesis import strategies as st

from crowdmt import sample
from crowdmt_streams.events.crowd import Submission, SubmissionRow
from crowdmt_streams.events.project import Undone
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow, PostEdit
from crowdmt_streams.runtime import replica, snapshots
from crowdmt_streams.service import crowd, projects, selection, translation
from crowdmt_streams.topology import DECIDERS, TRANSLATOR, Topic

PAIRS = st.lists(st.sampled_from(sample.load().pool[:40]), min_size=1, max_size=8)
WORKERS = st.sampled_from(["w1", "w2", "w3"])
ACTIONS = ["add", "learn", "select", "submit", "answer", "edit", "undo", "translate", "restart"]


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), PAIRS, WORKERS), min_size=6, max_size=16))
def test_a_replay_equals_the_live_state(tmp_path_factory, steps):
    data = tmp_path_factory.mktemp("replay")
    project = projects.create(projects.open_runtime(data), "es", "en")
    undoable = []
    for action, pairs, worker in steps:
        (source, _), (_, target) = pairs[0], pairs[-1]
        match action:
            case "add":
                selection.add(project, [SentenceRow(text) for text, _ in pairs], "pool")
            case "learn":
                imported = translation.learn(project, [PairRow(*pair) for pair in pairs], "pairs")
                undoable.append(Undone(Topic.CORPUS, imported.id))
            case "select":
                selection.select(project, sentences=len(pairs))
            case "submit":
                crowd.submit(project, [SubmissionRow(s, worker, t) for s, t in pairs], "answers")
            case "answer":
                project.write(Submission(source, worker, target))
            case "edit":
                position = project.write(PostEdit(source, target)).position
                undoable.append(Undone(Topic.POST_EDITS, position))
            case "undo" if undoable:
                project.perform(undoable.pop(0))
            case "translate":
                translation.translate(project, [source + " " + source])
            case "restart":
                for each in project._replicas.values():
                    each._unsaved_bytes = replica.SNAPSHOT_AFTER_BYTES
                project.save_snapshots(closing=True)
                project = projects.find(projects.open_runtime(data))
    project.refresh()
    assert not any(project.is_due(role) for role in DECIDERS)
    assert not any(projects.verify(project).values())


def test_verify_notices_a_state_that_the_journal_does_not_explain(project):
    translation.edit(project, "hola", "hello")
    with project.reading(TRANSLATOR) as agent:
        agent.translator.learn_target_text(["never in the journal"])
        state = agent.state()
        assert snapshots.differences(state, state) == []
    assert projects.verify(project)["translator"]
