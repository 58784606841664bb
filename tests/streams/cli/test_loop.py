"""The whole loop, each command in a new process."""

import csv
import signal
import subprocess
import sys
from functools import partial

import pytest

from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import projects, translation
from crowdmt_streams.topology import LEARNER
from harness import eventually, write_lines


def write_pairs(directory, name, pairs):
    sources, targets = zip(*pairs, strict=True)
    return write_lines(directory / f"{name}.es", sources), write_lines(
        directory / f"{name}.en", targets
    )


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_a_pool_to_a_better_translator(crowdmt, clinic, tmp_path):
    crowdmt("init", "es", "en")
    crowdmt("learn", *write_pairs(tmp_path, "seed", clinic.seed))
    test = write_pairs(tmp_path, "test", clinic.test)
    before = crowdmt.json("score", *test)["bleu"]
    crowdmt("add", write_pairs(tmp_path, "pool", clinic.pool)[0])
    chosen = crowdmt("select", "--sentences", 200, "--strategy", "dwds").splitlines()
    references, workers = dict(clinic.pool), SimulatedCrowd(size=8)
    with (tmp_path / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(s, a.worker, a.text) for s in chosen for a in workers.answers(s, references[s])]
        csv.writer(file).writerows([("source", "worker", "translation"), *rows])
    crowdmt("submit", tmp_path / "answers.csv")
    assert crowdmt.json("submit", tmp_path / "answers.csv")["repeat"]

    assert crowdmt.json("score", *test)["bleu"] > before + 5
    assert sum(worker["answers"] for worker in crowdmt.json("workers")) == 600
    status = crowdmt.json("status")
    assert (status["selected"], status["translated"]) == (200, 200)
    assert status["pairs"] == 200 + len(clinic.seed)
    crowdmt("export", tmp_path / "corpus.csv")
    exported = [row["source"] for row in read_csv(tmp_path / "corpus.csv")]
    assert sorted(exported) == sorted(chosen + [source for source, _ in clinic.seed])
    assert crowdmt.json("verify")["ok"]


def test_an_edit_reaches_a_new_process_and_other_sentences(crowdmt, project, clinic):
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool], "pool")
    crowdmt("edit", "Tengo sarampión.", "I have measles.")
    exact, other = crowdmt(
        "translate", input="Tengo sarampión.\nMi hijo tiene sarampión.\n"
    ).splitlines()
    assert exact == "I have measles."
    assert "measles" in other


def test_translate_answers_each_line_before_the_next_arrives(crowdmt, project):
    translation.edit(project, "hola", "hello")
    with crowdmt.start("translate", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line, expected in (("hola\n", "hello\n"), ("\n", "\n")):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == expected


def test_adapting_leaves_the_project_as_it_was(crowdmt, project, clinic, tmp_path):
    test = write_pairs(tmp_path, "test", clinic.test[:10] * 2)
    report = crowdmt.json("score", *test, "--adapt", "-o", tmp_path / "out")
    output = (tmp_path / "out").read_text("utf-8").splitlines()
    assert output[10:] == [target for _, target in clinic.test[:10]]
    assert report["in_training_data"] == 0
    assert project.journal.end() == 1


def test_a_spoiled_test_set_is_reported(crowdmt, project, tmp_path):
    translation.edit(project, "hola", "hello")
    report = crowdmt.json("score", *write_pairs(tmp_path, "test", [("hola", "hello"), ("", "x")]))
    assert (report["blank"], report["in_training_data"]) == (1, 1)


def test_align_links_the_given_tokens(crowdmt, project, clinic, tmp_path):
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool], "pool")
    files = write_pairs(tmp_path, "split", [("fiebre y tos", "fever and cough"), ("", "")])
    assert crowdmt("align", *files) == "0-0 1-1 2-2\n\n"


@pytest.mark.parametrize("entries", [2, 6, 14])
def test_a_killed_import_is_whole_or_absent(crowdmt, project, tmp_path, entries):
    pairs = [(f"frase {n} " + "x" * 1000, f"sentence {n} " + "y" * 1000) for n in range(1200)]
    files = write_pairs(tmp_path, "large", pairs)
    slow_writes = "import crowdmt_streams.service.imports as i; i.CHUNKS_PER_WRITE = 1"
    start = f"{slow_writes}; from crowdmt_streams.cli.main import main; main()"
    command = [sys.executable, "-c", start, "learn", *files]
    with subprocess.Popen(command, env=crowdmt.environment) as process:
        while project.journal.end() < entries and process.poll() is None:
            pass
        process.send_signal(signal.SIGKILL)
    project.refresh()
    assert projects.status(project)["pairs"] in (0, len(pairs))
    crowdmt("learn", *files)
    assert projects.status(project)["pairs"] == len(pairs)
    assert not any(projects.verify(project).values())


def test_a_command_waits_for_the_owner_and_takes_over_when_it_goes(crowdmt, project):
    with project.owning(LEARNER) as owner:
        assert owner
        process = crowdmt.start("edit", "hola", "hello")
        eventually(lambda: project.journal.end() == 2)
        assert translation.translate(project, ["hola"]) == ["hello"]
        assert process.poll() is None
    assert process.wait() == 0
    assert not project.is_due(LEARNER)


def test_errors_are_plain_and_change_nothing(crowdmt, tmp_path):
    assert "crowdmt init" in crowdmt.error("status")
    assert "language codes" in crowdmt.error("init", "es", "../en")
    crowdmt("init", "es", "en")
    assert "exists already" in crowdmt.error("init", "es", "en")
    source, target = write_lines(tmp_path / "a.es", "abc"), write_lines(tmp_path / "a.en", "ab")
    message = crowdmt.error("learn", source, target)
    assert "a.es" in message and "a.en" in message
    assert "blank" in crowdmt.error("edit", " ", "hello")
    assert "--words" in crowdmt.error("select")
    assert "no setting 'colour'" in crowdmt.error("config", "colour=red")
    crowdmt("init", "ur", "en")
    assert "--project: es-en, ur-en" in crowdmt.error("status")
    assert crowdmt.json("--project", "es-en", "status")["position"] == 1


def test_the_demo_improves_and_says_that_its_workers_are_simulated(crowdmt):
    report = crowdmt.json("demo", "--no-serve")
    assert report["rounds"][-1]["bleu"] > report["rounds"][0]["bleu"] + 10
    assert all(worker["worker"].startswith("simulated") for worker in report["workers"])


def test_real_workers_are_ranked_and_each_sentence_exported(crowdmt, public_data, tmp_path):
    answers = public_data / "crowd" / "zaidan-ur-en" / "submissions.csv"
    crowdmt("init", "ur", "en")
    crowdmt("submit", answers)
    reliabilities = [worker["reliability"] for worker in crowdmt.json("workers")]
    assert len(reliabilities) == 45
    assert reliabilities == sorted(reliabilities, reverse=True)
    crowdmt("export", tmp_path / "best.csv")
    exported = [row["sentence_id"] for row in read_csv(tmp_path / "best.csv")]
    assert sorted(exported) == sorted({row["sentence_id"] for row in read_csv(answers)})


def test_an_input_is_never_overwritten_by_the_output(crowdmt, project, tmp_path):
    source, reference = write_pairs(tmp_path, "test", [("hola", "hello")])
    assert "overwritten" in crowdmt.error("score", source, reference, "-o", reference)
    assert "overwritten" in crowdmt.error("translate", source, "-o", f"{tmp_path}/./test.es")
    assert (source.read_text(), reference.read_text()) == ("hola\n", "hello\n")


def test_an_interrupted_import_says_if_it_was_saved(crowdmt, project, tmp_path):
    files = write_pairs(tmp_path, "pairs", [("hola", "hello")])
    # A test run in the background ignores Ctrl-C, and its commands would inherit that.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"stderr": subprocess.PIPE, "preexec_fn": heeding}
    with project.owning(LEARNER), crowdmt.start("learn", *files, **options) as process:
        [commit] = eventually(project.journal.commits)
        process.send_signal(signal.SIGINT)
        assert f"crowdmt undo {commit}" in process.stderr.read()


def test_swapped_test_files_are_pointed_out(crowdmt, project, clinic, tmp_path):
    source, reference = write_pairs(tmp_path, "test", clinic.test[:20])
    assert "look swapped" in crowdmt.run("score", reference, source).stderr
    assert "look swapped" not in crowdmt.run("score", source, reference).stderr
