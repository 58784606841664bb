from crowdmt_streams.events.project import ImportCommitted, Undone
from crowdmt_streams.events.translation import PairRow, Pairs, PostEdit
from crowdmt_streams.service import export, projects, translation
from crowdmt_streams.topology import LEARNER, Topic


def alignments(project):
    return [entry.event for entry in project.journal.read([Topic.ALIGNMENTS])]


def test_edits_are_aligned_ahead_of_bulk_work(project, clinic):
    project.write(Pairs([PairRow(*pair) for pair in clinic.pool], import_id="a"))
    project.write(ImportCommitted("a", Topic.CORPUS, "pool", 1, len(clinic.pool), "digest"))
    edit = translation.edit(project, "hola", "hello")
    assert [event.pairs for event in alignments(project)] == [[(edit, 0)]]
    project.refresh()
    assert len(alignments(project)[1].pairs) == len(clinic.pool)


def test_pairs_aligned_together_are_not_revisited_for_being_stored_apart(
    project, clinic, monkeypatch
):
    monkeypatch.setattr("crowdmt_streams.events.wire.RECORD_BYTES", 2000)
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool], "pool")
    assert len(alignments(project)) > 4
    assert sum(len(event.pairs) for event in alignments(project)) == len(clinic.pool)


def test_a_pair_undone_before_its_turn_is_never_aligned(project):
    edit = project.write(PostEdit("hola", "hello")).position
    project.perform(Undone(Topic.POST_EDITS, edit))
    assert alignments(project) == []
    assert projects.status(project)["pairs"] == 0


def test_alignments_of_another_tokeniser_are_made_again(runtime, project, monkeypatch):
    edit = translation.edit(project, "hola", "hello")
    monkeypatch.setattr("crowdmt.text.tokens.VERSION", 99)
    upgraded = projects.find(projects.open_runtime(runtime.data))
    upgraded.step(LEARNER)
    assert (alignments(upgraded)[-1].tokeniser, alignments(upgraded)[-1].pairs) == (99, [(edit, 0)])


def test_the_newest_edit_wins_even_if_it_repeats_an_older_one(project):
    translation.learn(
        project, [PairRow("banco", "bank", "b1"), PairRow("sol", "sun", "s1")], "pairs"
    )
    for target in ("bench", "shoal", "bench"):
        translation.edit(project, "banco", target)
    assert translation.translate(project, ["banco"]) == ["bench"]
    assert [(p.sentence_id, p.source, p.translation) for p in export.best_pairs(project)] == [
        ("b1", "banco", "bench"),
        ("s1", "sol", "sun"),
    ]
