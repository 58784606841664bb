"""Commands for workers and their answers."""

from pathlib import Path

import click

from crowdmt.crowd.methods import METHODS
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import (
    INPUT_FILE,
    Reading,
    import_files,
    reading_options,
    report_import,
)
from crowdmt_streams.cli.output import json_option, print_fields, print_json, print_table, say
from crowdmt_streams.service import crowd, translation, uploads


@cli.command()
@click.argument("file", type=INPUT_FILE)
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    help="How to pick among answers, from now on, for the whole project.",
)
@json_option
@reading_options
def submit(file: Path, method: str | None, as_json: bool, reading: Reading) -> None:
    """Take collected answers, and learn the best for each sentence.

    FILE is a table with the columns source, worker and translation, and optionally sentence_id,
    or Mechanical Turk's batch results. Nobody is owed anything for these answers.
    """
    project = open_project()
    options = reading(project)
    imported = crowd.submit(project, uploads.answers([file], options), file.name, method)
    translation.prepare(project)
    report_import(file.name, imported, "answers", options, as_json)


@cli.command()
@click.argument("file", type=INPUT_FILE)
@click.argument("target_file", type=INPUT_FILE, required=False)
@json_option
@reading_options
def gold(file: Path, target_file: Path | None, as_json: bool, reading: Reading) -> None:
    """Take trusted translations, to mix in unseen and test workers by.

    Give one bilingual file, or two line-aligned ones.
    """
    import_files(open_project(), "gold", [file, target_file], reading, as_json)


@cli.command("mt-outputs")
@click.argument("file", type=INPUT_FILE)
@click.argument("target_file", type=INPUT_FILE, required=False)
@json_option
@reading_options
def mt_outputs(file: Path, target_file: Path | None, as_json: bool, reading: Reading) -> None:
    """Take an MT service's translations, to catch workers who paste them.

    Give one bilingual file, or two line-aligned ones. They are never learned.
    """
    import_files(open_project(), "mt-outputs", [file, target_file], reading, as_json)


@cli.command()
@json_option
def workers(as_json: bool) -> None:
    """Show each worker's reliability and standing."""
    rows = crowd.workers(open_project())
    if as_json:
        print_json(rows)
        return
    columns = ["worker", "answers", "reliability", "uncertainty", "status", "flags"]
    if any(row["ratings"] for row in rows):
        columns[4:4] = ["ratings", "rater_reliability"]
    print_table([row | {"flags": ", ".join(row["flags"])} for row in rows], columns)


@cli.command()
@click.argument("name")
@json_option
def worker(name: str, as_json: bool) -> None:
    """Show one worker, with the evidence for any flag."""
    report = crowd.worker(open_project(), name)
    if as_json:
        print_json(report)
        return
    fields = {key: value for key, value in report.items() if not isinstance(value, list | tuple)}
    print_fields({key.replace("_", " "): value for key, value in fields.items()})
    for found in report["evidence"]:
        click.echo()
        print_fields({found["flag"] + " (overruled)" * found["overruled"]: found["summary"]})
        if found["examples"]:
            print_table(found["examples"], ["answer", "source", "text"])


@cli.command()
@click.argument("worker")
def block(worker: str) -> None:
    """Give a worker no more tasks, and take their answers out of every pick and model.

    What they have earned stays theirs; `reject --worker` or `--rater` takes it back.
    """
    crowd.rule(open_project(), worker, "block")
    say(f"Blocked {worker}.")


@cli.command()
@click.argument("worker")
def unblock(worker: str) -> None:
    """Lift a block, and let the worker's answers count again."""
    crowd.rule(open_project(), worker, "unblock")
    say(f"Unblocked {worker}.")


@cli.command()
@click.argument("worker")
def overrule(worker: str) -> None:
    """Dismiss a worker's present flags for good."""
    crowd.rule(open_project(), worker, "overrule")
    say(f"Dismissed the flags on {worker}.")
