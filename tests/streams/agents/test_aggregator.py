import pytest

from crowdmt.errors import InputError
from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.events.crowd import Submission, SubmissionRow
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.wire import seal
from crowdmt_streams.service import crowd, export, projects, selection, translation
from crowdmt_streams.topology import AGGREGATOR


def best(project):
    return {
        pair.sentence_id: (pair.source, pair.translation) for pair in export.best_pairs(project)
    }


def test_a_better_answer_replaces_the_pick_in_the_translator(project):
    project.perform(Submission("tengo tos", "w1", "i has cof"))
    assert translation.translate(project, ["tengo tos"]) == ["i has cof"]
    for worker in ("w2", "w3"):
        project.perform(Submission("tengo tos", worker, "I have a cough"))
    assert translation.translate(project, ["tengo tos"]) == ["I have a cough"]
    assert projects.status(project)["pairs"] == 1


def test_picks_do_not_depend_on_how_many_answers_arrive_at_once(runtime, clinic):
    workers = SimulatedCrowd(size=6)
    answers = [
        Submission(source, answer.worker, answer.text)
        for source, reference in clinic.pool[:30]
        for answer in workers.answers(source, reference)
    ]
    results = []
    for size in (1, 7, 90):
        project = projects.create(runtime, "es", "en", f"by-{size}")
        for start in range(0, len(answers), size):
            project.append([seal(answer) for answer in answers[start : start + size]])
            project.step(AGGREGATOR)
        results.append((best(project), crowd.workers(project)))
    assert results[0] == results[1] == results[2]


def test_ids_tell_sentences_apart_even_where_they_share_their_text(project):
    rows = [SubmissionRow("banco", "w1", "bank", "a"), SubmissionRow("banco", "w1", "bench", "b")]
    crowd.submit(project, rows, "answers")
    assert best(project) == {"a": ("banco", "bank"), "b": ("banco", "bench")}


def test_an_answer_without_an_id_joins_the_selected_sentence(project):
    selection.add(project, [SentenceRow("tengo mucha tos", "line-7")], "pool")
    selection.select(project, sentences=1)
    crowd.submit(project, [SubmissionRow("tengo mucha  tos", "w1", "I cough a lot")], "answers")
    assert best(project) == {"line-7": ("tengo mucha tos", "I cough a lot")}


def test_a_reused_id_never_mixes_two_sentences(project):
    crowd.submit(project, [SubmissionRow("sol", "w1", "sun", "1")], "first.csv")
    with pytest.raises(InputError, match=r"second\.csv: sentence_id '1' is 'mar' here"):
        crowd.submit(project, [SubmissionRow("mar", "w2", "sea", "1")], "second.csv")
    project.perform(Submission("mar", "w2", "sea", "1"))
    assert sorted(best(project).values()) == [("mar", "sea"), ("sol", "sun")]
