"""Corrected alignments and the glossary, and undoing either."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.mt.glossary import Term
from crowdmt_streams.agents.corrections import Spans, as_links, as_spans
from crowdmt_streams.events.translation import AlignmentCorrected, PairRow, PostEdit
from crowdmt_streams.runtime import snapshots
from crowdmt_streams.runtime.replica import implementation
from crowdmt_streams.runtime.sequencer import chain, head_of
from crowdmt_streams.service import audit, glossary, history, projects, translation
from crowdmt_streams.topology import LEARNER, TRANSLATOR

CROSSED = [(0, 1), (1, 0)]


def links(project, pair):
    return audit.alignment(project, pair).links


def test_corrections_stack_and_undo_restores_the_counts(project):
    pair = str(translation.edit(project, "gato negro", "cat black"))
    original, table = links(project, pair), audit.phrase_pairs(project, "gato negro")
    first = audit.correct(project, pair, CROSSED)
    assert audit.phrase_pairs(project, "gato")[0].target == "black"
    second = audit.correct(project, pair, [])
    assert audit.alignment(project, pair).correction == str(second)
    history.undo(project, second)
    assert links(project, pair) == CROSSED
    history.undo(project, first)
    assert (links(project, pair), audit.phrase_pairs(project, "gato negro")) == (original, table)
    with project.reading(LEARNER) as learner:
        assert learner.aligner.is_open([0]).all()
    assert not any(projects.verify(project).values())


def test_no_realignment_overrides_a_correction_not_even_one_in_flight(project, clinic):
    pair = str(project.write(PostEdit("gato negro", "cat black")).position)
    with project.reading(LEARNER) as learner:
        in_flight = learner.decide()
    head = head_of(project.journal, LEARNER.name, project.journal.end())
    spans = as_spans(Spans("gato negro"), Spans("cat black"), CROSSED)
    correction = project.write(AlignmentCorrected((int(pair), 0), "gato negro", "cat black", spans))
    assert project.append(chain(LEARNER.name, head, in_flight))[0].outcome == "accepted"
    translation.learn(project, [PairRow(*row) for row in clinic.seed], "seed")
    assert links(project, pair) == CROSSED
    history.undo(project, correction.position)
    assert links(project, pair) == [(0, 0), (1, 1)]
    assert not any(projects.verify(project).values())


def test_a_correction_survives_another_tokeniser(monkeypatch):
    source, target = "ex-presidente llega", "arrives ex-president"
    correction = AlignmentCorrected(
        (2, 0), source, target, as_spans(Spans(source), Spans(target), CROSSED)
    )
    monkeypatch.setattr("crowdmt.text.tokens._TOKEN", regex.compile(r"(\w+)"))
    assert as_links(correction) == [0, 1, 0, 2, 1, 1, 1, 2, 2, 0]


@given(st.text(), st.text(), st.randoms())
def test_links_come_back_from_their_spans(source, target, random):
    sides = Spans(source), Spans(target)
    cells = [(i, j) for i in range(len(sides[0])) for j in range(len(sides[1]))]
    chosen = [cell for cell in cells if random.random() < 0.3]
    correction = AlignmentCorrected((2, 0), source, target, as_spans(*sides, chosen))
    assert as_links(correction) == [index for link in chosen for index in link]


def test_bad_corrections_are_refused(project):
    pair = translation.edit(project, "gato negro", "black cat")
    with pytest.raises(InputError, match="numbered 0 to 1"):
        audit.correct(project, str(pair), [(0, 2)])
    with pytest.raises(InputError, match="no pair has"):
        audit.correct(project, f"{pair}.1", [])
    correction = audit.correct(project, str(pair), CROSSED)
    history.undo(project, pair)
    with pytest.raises(InputError, match="undone or replaced"):
        audit.correct(project, str(pair), [])
    history.undo(project, correction)
    assert audit.phrase_pairs(project, "gato") == []


def test_the_glossary_binds_all_but_an_edit_and_each_change_can_be_undone(project):
    translation.learn(project, [PairRow("el banco", "the bank"), PairRow("el sol", "the sun")], "p")
    added = glossary.add(project, "banco", "bench")
    assert translation.translate(project, ["el banco"]) == ["the bench"]
    imported = glossary.import_terms(project, [Term("Banco", "shoal"), Term("sol")], "terms")
    assert translation.translate(project, ["el banco", "el sol"]) == ["the shoal", "the sol"]
    translation.edit(project, "el sol", "the star")
    assert translation.translate(project, ["el sol"]) == ["the star"]
    assert glossary.broken_by(project, "el sol", "the star") == [Term("sol")]

    history.undo(project, imported.id)
    assert glossary.terms(project) == [Term("banco", "bench")]
    removal = glossary.remove(project, "BANCO")
    with pytest.raises(InputError, match="no term"):
        glossary.remove(project, "banco")
    history.undo(project, removal)
    assert glossary.terms(project) == [Term("banco", "bench")]
    history.undo(project, added)
    assert translation.translate(project, ["el banco"]) == ["the bank"]


@pytest.mark.parametrize("role", [LEARNER, TRANSLATOR], ids=lambda role: role.name)
def test_undoing_works_from_a_snapshot(project, tmp_path, role):
    pair = str(translation.edit(project, "gato negro", "cat black"))
    changes = [audit.correct(project, pair, CROSSED), glossary.add(project, "gato", "tom")]
    end = project.journal.end()
    state = project.private_copy(role).state()
    snapshots.save(tmp_path / "saved", snapshots.Snapshot(end, None, state))
    restored = implementation(role)(project.created)
    restored.restore(snapshots.load(tmp_path / "saved").state)
    for change in changes:
        history.undo(project, change)
    for entry in project.journal.read(role.reads, after=end):
        restored.apply(entry)
    assert snapshots.differences(restored.state(), project.private_copy(role).state()) == []
