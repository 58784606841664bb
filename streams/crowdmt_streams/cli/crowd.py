"""Commands for workers and their answers."""

from pathlib import Path

import click

from crowdmt.crowd.methods import METHODS
from crowdmt.formats.files import read_answers
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import INPUT_FILE, Reading, reading_options, report_import
from crowdmt_streams.cli.output import json_option, print_json, print_table
from crowdmt_streams.events.crowd import SubmissionRow
from crowdmt_streams.service import crowd, translation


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

    FILE is a table with the columns source, worker and translation, and optionally sentence_id.
    """
    project = open_project()
    options = reading(project)
    rows = (
        SubmissionRow(row.source, row.worker, row.translation, row.sentence_id)
        for row in read_answers(file, options)
    )
    imported = crowd.submit(project, rows, file.name, method)
    translation.prepare(project)
    report_import(file.name, imported, "answers", options, as_json)


@cli.command()
@json_option
def workers(as_json: bool) -> None:
    """Show each worker's reliability and standing."""
    rows = crowd.workers(open_project())
    if as_json:
        print_json(rows)
    else:
        print_table(rows, ["worker", "answers", "reliability", "status"])
