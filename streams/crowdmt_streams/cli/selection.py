"""Commands for the pool."""

from pathlib import Path

import click

from crowdmt.formats.files import read_sentences
from crowdmt.selection.names import DEFAULT_STRATEGY, STRATEGIES
from crowdmt.text.tokens import count_words
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import INPUT_FILE, Reading, reading_options, report_import
from crowdmt_streams.cli.output import json_option, print_json, print_lines, say
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.service import selection


@cli.command()
@click.argument("files", nargs=-1, required=True, type=INPUT_FILE)
@json_option
@reading_options
def add(files: tuple[Path, ...], as_json: bool, reading: Reading) -> None:
    """Add source sentences to the pool.

    The files are one import: if any of them cannot be read, nothing is added.
    """
    project = open_project(refresh=False)
    options, name = reading(project), ", ".join(path.name for path in files)
    rows = (
        SentenceRow(row.text, row.sentence_id)
        for path in files
        for row in read_sentences(path, options)
    )
    report_import(name, selection.add(project, rows, name), "sentences", options, as_json)


@cli.command()
@click.option("--words", type=click.IntRange(min=1), help="At most this many source words.")
@click.option("--sentences", type=click.IntRange(min=1), help="At most this many sentences.")
@click.option(
    "--strategy", type=click.Choice(list(STRATEGIES)), default=DEFAULT_STRATEGY, show_default=True
)
@json_option
def select(words: int | None, sentences: int | None, strategy: str, as_json: bool) -> None:
    """Open tasks for the sentences most worth translating, and print them."""
    project = open_project(refresh=False)
    tasks = selection.select(project, words=words, sentences=sentences, strategy=strategy)
    if as_json:
        print_json(tasks)
    else:
        print_lines([task.text for task in tasks])
    total = sum(count_words(task.text) for task in tasks)
    say(f"Selected {len(tasks):,} sentences of {total:,} words.")
