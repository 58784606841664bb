"""Each fault gives a plain message or no trouble, and loses nothing that was acknowledged."""

import os
import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import partial

import pytest

from crowdmt.errors import CrowdmtError
from crowdmt_streams.events.translation import PairRow, PostEdit
from crowdmt_streams.runtime.project import Mark
from crowdmt_streams.service import projects, translation
from crowdmt_streams.topology import LEARNER
from harness import write_lines


@pytest.fixture
def journal(crowdmt):
    """The file of a project that no process has open."""
    crowdmt("init", "es", "en")
    return crowdmt.data / "projects" / "es-en" / "journal.sqlite"


def error_with_room_for(crowdmt, size, *arguments):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
    # Python would leave its bytecode cut short at the limit.
    crowdmt.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    with crowdmt.start(*arguments, stderr=subprocess.PIPE, preexec_fn=limit) as process:
        message = process.stderr.read()
    assert process.returncode == 1 and "Traceback" not in message, message
    return message


def test_a_start_that_finds_no_room_leaves_no_project(crowdmt):
    assert "journal.sqlite" in error_with_room_for(crowdmt, 5000, "init", "es", "en")
    assert "no project" in crowdmt.error("status")
    crowdmt("init", "es", "en")


def test_an_import_that_finds_no_room_is_absent(crowdmt, project, tmp_path):
    pool = write_lines(tmp_path / "pool.txt", (f"la frase número {n}" for n in range(5000)))
    assert "Error" in error_with_room_for(crowdmt, 100_000, "add", pool)
    assert projects.status(project)["position"] == 1


def test_a_full_disk_is_named(project):
    project.journal._database.query("PRAGMA max_page_count = 1")
    with pytest.raises(CrowdmtError, match="the disk is full"):
        project.write(PostEdit("uno " * 5000, "one"))
    project.journal._database.query("PRAGMA max_page_count = 1000")
    assert project.write(PostEdit("dos", "two")).position == 2


@pytest.mark.parametrize("kept", [0, 50, 6000])
def test_a_journal_that_was_cut_short_is_never_taken_for_a_new_one(crowdmt, journal, kept):
    assert not list(crowdmt.data.rglob("*-wal"))
    os.truncate(journal, kept)
    assert "is damaged" in crowdmt.error("status")
    assert "exists already" in crowdmt.error("init", "es", "en")
    assert journal.stat().st_size == kept


def test_an_emptied_registry_is_noticed(crowdmt, journal):
    crowdmt("key", "create", "--role", "reader")
    os.truncate(crowdmt.data / "registry.sqlite", 0)
    assert "registry.sqlite is damaged" in crowdmt.error("key", "list")


def test_a_damaged_entry_is_named_and_spoils_no_earlier_backup(crowdmt, journal, tmp_path):
    crowdmt("backup", tmp_path / "all.gz")
    good = (tmp_path / "all.gz").read_bytes()
    with closing(sqlite3.connect(journal)) as connection, connection:
        connection.execute("INSERT INTO entries VALUES (2, 0, 'x', 'corpus', NULL, x'7bff')")
    assert "entry 2" in crowdmt.error("backup", tmp_path / "all.gz")
    assert (tmp_path / "all.gz").read_bytes() == good


def test_the_log_of_a_deleted_journal_does_not_enter_a_new_one(project, tmp_path):
    project.write(PostEdit("uno", "one"))
    copy = shutil.copytree(tmp_path / "data", tmp_path / "copy")
    (copy / "projects" / "es-en" / "journal.sqlite").unlink()
    assert projects.create(projects.open_runtime(copy), "es", "en").journal.end() == 1


def test_a_mark_is_read_whole_or_not_at_all(project):
    long, short = Mark(1, counts={"pairs": 1000}), Mark(1)
    for mark in (long, short):
        project.publish(LEARNER, mark)
        assert project.mark(LEARNER) == mark
    path = project.cache / "learner.mark"
    path.write_bytes(path.read_bytes().replace(b'"backlog":0', b'"backlog":7'))
    assert project.mark(LEARNER) == Mark()


def test_commands_at_once_start_one_project_and_lose_no_edit(crowdmt):
    starting = [crowdmt.start("init", "es", "en") for _ in range(3)]
    assert sorted(process.wait() for process in starting) == [0, 1, 1]
    editing = [crowdmt.start("edit", f"frase {n}", f"sentence {n}") for n in range(3)]
    assert [process.wait() for process in editing] == [0, 0, 0]
    assert crowdmt.json("status")["edits"] == 3


def test_a_reader_that_leaves_ends_the_command_quietly(crowdmt, project, tmp_path):
    translation.learn(project, [PairRow("hola", "hello")], "pairs")
    text = write_lines(tmp_path / "text.txt", ["hola"] * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with crowdmt.start("translate", text, **pipes) as process:
        assert process.stdout.readline() == "hello\n"
        process.stdout.close()
        assert process.stderr.read() == ""


def test_closed_streams_are_no_trouble(crowdmt, journal):
    assert crowdmt.start("status", preexec_fn=partial(os.closerange, 0, 3)).wait() == 0
