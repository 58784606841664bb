import pytest

from crowdmt.errors import InputError
from crowdmt_streams.events.crowd import Submission, SubmissionRow, Submissions
from crowdmt_streams.events.translation import PairRow, Pairs
from crowdmt_streams.service import export, history, projects, translation
from crowdmt_streams.service.imports import run_import


def translated(project, text):
    return translation.translate(project, [text])[0]


def test_an_outvoted_correction_wins_and_undo_brings_back_what_was_before(project):
    sentence = "Veo el banco."
    translation.learn(project, [PairRow(sentence, "I see the bank.")] * 500, "banks")
    bench = translation.edit(project, sentence, "I see the bench.")
    assert translated(project, sentence) == "I see the bench."
    shoal = translation.edit(project, sentence, "I see the shoal.")
    assert translated(project, sentence) == "I see the shoal."
    assert not history.undo(project, shoal).repeat
    assert translated(project, sentence) == "I see the bench."
    history.undo(project, f"{bench}.0")
    assert translated(project, sentence) == "I see the bank."
    assert history.undo(project, bench).repeat
    assert not any(projects.verify(project).values())


def test_a_pair_and_then_its_whole_import_are_undone(project):
    rows = [PairRow("sol", "sun"), PairRow("luna", "moon"), PairRow("mar", "sea")]
    imported = translation.learn(project, rows, "sky.csv")
    sun, moon, _ = (pair.id for pair in export.best_pairs(project))
    assert history.undo(project, sun).summary == "sol"
    assert translation.translate(project, ["sol", "luna"]) == ["sol", "moon"]
    history.undo(project, imported.id)
    assert history.undo(project, moon).repeat
    assert projects.status(project)["pairs"] == 0
    assert not translation.learn(project, rows, "sky.csv").repeat
    assert translated(project, "sol") == "sun"


def test_target_text_is_undone_once(project):
    imported = translation.learn_target_text(project, ["Some text."], "text")
    assert [history.undo(project, imported.id).repeat for _ in "12"] == [False, True]
    assert not any(projects.verify(project).values())


def test_what_cannot_be_undone_is_refused_with_the_reason(project, monkeypatch):
    imported = translation.learn(project, [PairRow("sol", "sun")], "pairs")
    project.perform(Submission("luna", "w1", "moon"))
    [pick] = (pair.id for pair in export.best_pairs(project) if pair.source == "luna")
    answers = run_import(project, Submissions, [SubmissionRow("mar", "w1", "sea")], "answers")
    monkeypatch.setattr(Submissions, "UNDOABLE", False)
    stray = project.write(Pairs([PairRow("a", "b")], import_id="never-committed")).position
    end = project.journal.end()
    for change_id, reason in [
        ("first", "not an id"),
        ("9" * 30, "not an id"),
        (999, "nothing has the id"),
        (1, "cannot be undone"),
        (imported.id - 1, f"part of import {imported.id}"),
        (f"{imported.id - 1}.1", "no pair has"),
        (pick, "picked from the crowd"),
        (answers.id, "an import of submissions cannot"),
        (f"{stray}.0", "never took effect"),
    ]:
        with pytest.raises(InputError, match=reason):
            history.undo(project, change_id)
    assert project.journal.end() == end


def test_history_is_newest_first_and_can_be_paged(project):
    first = translation.edit(project, "sol", "sun")
    imported = translation.learn(project, [PairRow("luna", "moon")], "sky.csv")
    last = translation.edit(project, "mar", "sea")
    history.undo(project, first)
    assert [(c.id, c.kind, c.summary, c.undone) for c in history.history(project)] == [
        (str(last), "edit", "mar -> sea", False),
        (str(imported.id), "import", "sky.csv (pairs: 1)", False),
        (str(first), "edit", "sol -> sun", True),
    ]
    assert [c.id for c in history.history(project, 1, before=last)] == [str(imported.id)]
