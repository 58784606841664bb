from crowdmt_streams.events.project import Undone
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.service import money, projects, selection, settings, tasks, tuning, work
from crowdmt_streams.topology import Topic
from harness import write_lines

GARDEN = ["Las rosas del jardín necesitan agua.", "El jardín tiene rosas blancas."]


def test_selecting_for_a_text_with_reasons_and_a_report(project, crowdmt, clinic, tmp_path):
    lines = [source for source, _ in clinic.pool] + GARDEN + ["12 345", "Привет", GARDEN[0]]
    added = crowdmt.run("add", write_lines(tmp_path / "pool.txt", lines))
    assert "repeats: 1" in added.stderr and "another script: 1" in added.stderr
    wanted = write_lines(tmp_path / "wanted.txt", ["Planté rosas, qué jardín."])
    text, reason = crowdmt("select", "--sentences", 1, "--for", wanted, "--why").split("\t")
    assert text in GARDEN and "rosas" in reason

    drawn = crowdmt.json("select", "--sentences", 10, "--held-out", "test")
    assert [task["held_out"] for task in drawn] == ["test"] * 10
    report = crowdmt.json("pool", "--words", 300)
    assert (report["taken"], report["set_aside"], report["held_out"]["test"]) == (1, 10, 10)
    assert 0 < report["coverage"]["words"] < report["forecast"]["coverage"]["words"] < 1
    assert "after 10,000 more words" in crowdmt("pool")

    empty = write_lines(tmp_path / "empty.txt", [""])
    assert "empty" in crowdmt.error("select", "--words", 9, "--for", empty)
    assert not any(projects.verify(project).values())


def test_tasks_are_kept_open_until_the_budget_is_spent(project, clinic):
    references = dict(clinic.pool)
    selection.add(project, map(SentenceRow, references), "pool")
    settings.change(project, rate_per_word="0.01", budget="0.60", most_answers=1, gold_share=0)
    settings.change(project, open_tasks=3)
    first = {task.sentence_id for task in tasks.open_tasks(project)}
    assert len(first) == tasks.cancel(project) == 3
    project.refresh()
    assert len({task.sentence_id for task in tasks.open_tasks(project)} - first) == 3
    # Each answers once, since a worker this quick would be flagged.
    for worker in map("worker-{}".format, range(60)):
        if not isinstance(given := work.claim(project, worker), work.Assignment):
            break
        work.answer(project, worker, given.grant, references[given.source])
        project.refresh()
    assert 50 < 100 * money.summary(project).spent <= 60
    assert tasks.open_tasks(project) == []


def test_an_undone_import_leaves_the_pool(project):
    undone = selection.add(project, map(SentenceRow, GARDEN), "garden")
    selection.add(project, [SentenceRow("Buenos días.")], "greeting")
    project.perform(Undone(Topic.SENTENCES, undone.id))
    assert [task.text for task in selection.select(project, words=99)] == ["Buenos días."]


def test_an_uploaded_test_set_is_passed_over_until_it_is_undone(project, crowdmt):
    selection.add(project, map(SentenceRow, [GARDEN[0], "Buenos días."]), "before")
    rows = [(GARDEN[0], "The roses need water."), ("¡El jardín tiene ROSAS blancas!", "Roses!")]
    held = tuning.hold(project, "test", rows, "test")
    selection.add(project, [SentenceRow(GARDEN[1])], "after")
    selected = crowdmt.run("select", "--words", 99)
    assert selected.stdout == "Buenos días.\n" and "in a dev or test set: 2" in selected.stderr
    project.perform(Undone(Topic.TUNING, held.id))
    assert {task.text for task in selection.select(project, words=99)} == set(GARDEN)
    assert not any(projects.verify(project).values())


def test_translated_text_is_kept_only_where_the_project_says_so(project):
    end = project.journal.end()
    selection.note_translated(project, GARDEN)
    assert project.journal.end() == end
    settings.change(project, requests="pool")
    selection.note_translated(project, [" ".join(GARDEN), ""])
    assert {task.text for task in selection.select(project, words=99)} == set(GARDEN)
