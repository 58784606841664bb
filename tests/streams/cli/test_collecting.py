import csv

import pytest

from crowdmt.simulation.workers import SimulatedWorker, machine_output
from crowdmt_streams.events.crowd import ReferenceRow, SubmissionRow
from crowdmt_streams.service import crowd, export, history, projects, review, translation, work
from harness import write_lines

ANSWERS = [
    SubmissionRow("tengo tos", "ana", "I have a cough", "1", 20.0),
    SubmissionRow("tengo tos", "bo", "I have a cough", "1"),
    SubmissionRow("tengo tos", "cy", "I have a cough", "1"),
    SubmissionRow("me duele el pie", "=1+1", "<b>purple</b> monkeys", "2"),
]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def best(project):
    return {
        pair.source: (pair.translation, pair.origin.name) for pair in export.best_pairs(project)
    }


def test_a_paid_task_from_the_terms_to_the_bonus_list(project, crowdmt, tmp_path):
    crowdmt("add", write_lines(tmp_path / "pool.txt", ["Tengo mucha tos."]))
    crowdmt("select", "--sentences", 1)
    crowdmt("config", "rate_per_word=0.05", "budget=2")
    task = crowdmt.json("work", "claim", "ana")
    assert (task["source"], task["pay"]) == ("Tengo mucha tos.", "0.15")
    crowdmt("work", "answer", "ana", task["grant"], "I cough a lot.")
    crowdmt("pay", "bonus", "ana", "1", "--reason", "careful")
    assert "no worker 'anna'" in crowdmt.error("pay", "bonus", "anna", "1", "--reason", "typo")
    crowdmt("pay", "platform-id", "ana", "60a1f")
    assert crowdmt("pay", "out", "--prolific") == "60a1f,1.15\n"
    assert "nothing is owed" in crowdmt.error("pay", "out", "--prolific")
    assert crowdmt.json("pay", "status")["available"] == "0.85"


def test_a_payout_names_suspects_and_can_leave_them_out(open_tasks, crowdmt, tmp_path):
    project = open_tasks(4, rate_per_task="0.1", budget="1")
    for worker in ("ana", "bo"):
        work.answer(project, worker, work.claim(project, worker).grant, "an answer")
    crowd.rule(project, "bo", "block")
    assert "Recorded" not in crowdmt.error("pay", "out", "-o", tmp_path / "list.txt")
    crowdmt("pay", "out", "--skip-suspects", "-o", tmp_path / "list.csv")
    assert [(row["worker"], row["amount"]) for row in read(tmp_path / "list.csv")] == [
        ("ana", "0.10")
    ]
    assert "includes bo (blocked)" in crowdmt.run("pay", "out").stderr


def test_commands_warn_of_a_missing_or_small_budget(open_tasks, crowdmt):
    open_tasks(4)
    assert "no budget" in crowdmt.run("config", "rate_per_task=1").stderr
    assert "no budget" in crowdmt.run("invite", "create").stderr
    assert not crowdmt.run("config", "budget=10").stderr
    assert "10.00 USD is left" in crowdmt.run("select", "--sentences", 3).stderr


def test_links_lead_to_where_the_server_last_ran(project, crowdmt):
    assert "this computer alone" in crowdmt.run("invite", "create").stderr
    with crowdmt.serving() as http:
        assert http.get(crowdmt("invite", "create").strip()).status_code == 200
    with crowdmt.serving("--public-url", "https://mt.example.org"):
        pass
    assert crowdmt("invite", "create").startswith("https://mt.example.org/join/")


def test_init_takes_names_of_languages_and_refuses_a_typo(crowdmt, runtime):
    assert "Did you mean English?" in crowdmt.error("init", "urdu", "englsh")
    crowdmt("init", "Urdu", "english")
    crowdmt("init", "Shipibo", "pt-BR")
    assert runtime.names() == ["shipibo-pt-br", "ur-en"]


def test_export_filters_and_gives_every_answer(project, crowdmt, tmp_path):
    crowd.submit(project, ANSWERS, "answers")
    translation.edit(project, "hola", "hello")
    out = tmp_path / "out.csv"
    [doubt] = crowdmt.json("doubtful")
    assert [answer["worker"] for answer in doubt["answers"]] == ["=1+1"]
    crowdmt("export", out, "--min-confidence", doubt["confidence"] + 0.01)
    assert [row["source"] for row in read(out)] == ["tengo tos", "hola"]
    crowdmt("choose", "2", "my foot hurts")
    crowdmt("export", out, "--origin", "lead", "--origin", "edit")
    assert [row["translation"] for row in read(out)] == ["my foot hurts", "hello"]
    crowdmt("reject", 1, "--reason", "copied")
    crowdmt("export", out, "--answers")
    rows = read(out)
    assert [row["status"] for row in rows] == ["counted", "rejected", "counted", "counted"]
    assert (rows[0]["seconds"], rows[1]["weight"], rows[1]["rejection"]) == (
        "20.0",
        "0.0",
        "copied",
    )


def test_a_block_reaches_the_translator_and_an_unblock_restores_it(project):
    crowd.submit(project, ANSWERS, "answers")
    crowd.rule(project, "=1+1", "block")
    assert "monkeys" not in translation.translate(project, ["me duele el pie"])[0]
    assert projects.status(project)["pairs"] == 1
    crowd.rule(project, "=1+1", "unblock")
    assert translation.translate(project, ["me duele el pie"]) == ["<b>purple</b> monkeys"]
    assert not any(projects.verify(project).values())


def test_undoing_a_file_of_answers_brings_back_the_earlier_state(project):
    crowd.submit(project, ANSWERS[:1], "first")
    before = best(project)
    later = [SubmissionRow("tengo tos", "ana", "changed", "1"), ANSWERS[3]]
    imported = crowd.submit(project, later, "second")
    assert best(project) != before
    history.undo(project, imported.id)
    assert best(project) == before
    assert [(row["worker"], row["answers"]) for row in crowd.workers(project)] == [("ana", 1)]
    assert [projects.status(project)[name] for name in ("answers", "workers", "pairs")] == [1, 1, 1]
    assert not crowd.submit(project, later, "second").repeat


@pytest.mark.parametrize("gold_first", [True, False])
def test_gold_finds_its_sentence_by_text_and_can_be_undone(project, gold_first):
    if not gold_first:
        crowd.submit(project, ANSWERS, "answers")
    gold = crowd.add_gold(project, [ReferenceRow("me duele el  pie", "my foot hurts")], "gold")
    crowd.submit(project, ANSWERS, "answers")
    assert best(project)["me duele el pie"] == ("my foot hurts", "LEAD")
    assert crowd.worker(project, "=1+1")["gold_answers"] == 1
    history.undo(project, gold.id)
    assert review.sentence(project, "2").translation == "<b>purple</b> monkeys"
    assert crowd.worker(project, "=1+1")["gold_answers"] == 0


def test_uploaded_mt_outputs_expose_a_paster_until_they_are_undone(project, clinic):
    workers = [SimulatedWorker(f"w{n}", 0.9) for n in range(3)]
    workers.append(SimulatedWorker("paster", 0.9, "pastes-machine"))
    pairs = clinic.pool[:40]
    answers = [
        SubmissionRow(source, worker.name, worker.answer(source, reference).text)
        for source, reference in pairs
        for worker in workers
    ]
    crowd.submit(project, answers, "answers")
    before = crowd.worker(project, "paster")["flags"]
    outputs = [ReferenceRow(source, machine_output(source, text)) for source, text in pairs]
    upload = crowd.add_machine_outputs(project, outputs, "outputs")
    [found] = [e for e in crowd.worker(project, "paster")["evidence"] if e["flag"] not in before]
    assert found["examples"][0]["text"] in [row.translation for row in outputs]
    history.undo(project, upload.id)
    assert crowd.worker(project, "paster")["flags"] == before
