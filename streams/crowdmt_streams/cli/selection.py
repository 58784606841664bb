"""Commands for the pool."""

from pathlib import Path
from typing import Any

import click

from crowdmt.formats.files import read_sentences
from crowdmt.selection.names import DEFAULT_STRATEGY, PASSED_OVER, STRATEGIES
from crowdmt.text.tokens import count_words
from crowdmt_streams.cli import budget
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import (
    INPUT_FILE,
    Reading,
    import_files,
    reading_options,
    split_option,
)
from crowdmt_streams.cli.output import (
    json_option,
    print_fields,
    print_json,
    print_lines,
    print_table,
    say,
)
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import selection


@cli.command()
@click.argument("files", nargs=-1, required=True, type=INPUT_FILE)
@json_option
@reading_options
@split_option
def add(files: tuple[Path, ...], as_json: bool, reading: Reading) -> None:
    """Add source sentences to the pool.

    The files are one import: if any of them cannot be read, nothing is added.
    """
    project = open_project(refresh=False)
    import_files(project, "pool", files, reading, as_json)
    _say_passed_over(project)


@cli.command()
@click.option("--words", type=click.IntRange(min=1), help="At most this many source words.")
@click.option("--sentences", type=click.IntRange(min=1), help="At most this many sentences.")
@click.option(
    "--strategy",
    type=click.Choice(STRATEGIES),
    help=f"[default: the project's setting, at first {DEFAULT_STRATEGY}]",
)
@click.option("--for", "wanted_file", type=INPUT_FILE, help="Text like what is to be translated.")
@click.option(
    "--held-out",
    type=click.Choice(["dev", "test"]),
    help="Draw at random for this set, which is never learned.",
)
@click.option("--why", is_flag=True, help="Follow each sentence with a tab and why it was chosen.")
@json_option
@reading_options
def select(
    wanted_file: Path | None, why: bool, as_json: bool, reading: Reading, **request: Any
) -> None:
    """Open tasks for the sentences most worth translating, and print them."""
    project = open_project(refresh=False)
    if wanted_file:
        request["wanted"] = [row.text for row in read_sentences(wanted_file, reading(project))]
    tasks = selection.select(project, **request)
    if as_json:
        print_json(tasks)
    else:
        print_lines([f"{task.text}\t{task.reason}" if why else task.text for task in tasks])
    total = sum(count_words(task.text) for task in tasks)
    drawn = sum(task.held_out is not None for task in tasks)
    held_out = f", {drawn:,} of them for the dev and test sets" if drawn else ""
    say(f"Selected {len(tasks):,} sentences of {total:,} words{held_out}.")
    _say_passed_over(project)
    budget.warn_if_translation_is_paid(project)


@cli.command()
@click.option(
    "--words",
    type=click.IntRange(min=1),
    default=selection.FORECAST_WORDS,
    show_default=True,
    help="Show what this many more words would add.",
)
@json_option
def pool(words: int, as_json: bool) -> None:
    """Show how much of the pool is covered, and what more words would add."""
    report = selection.report(open_project(), words)
    if as_json:
        print_json(report)
        return
    print_fields(
        {
            "sentences": report["sentences"],
            "available": report["available"],
            "selected": report["taken"],
            "held out, reported or cancelled": report["set_aside"],
            **{label: report[cause] for cause, label in PASSED_OVER.items()},
        }
    )
    now, then = report["coverage"], report["forecast"]["coverage"]
    columns = ["share of the pool's", "covered now", f"after {words:,} more words"]
    rows = [(unit, f"{now[unit]:.1%}", f"{then[unit]:.1%}") for unit in now]
    print_lines([""])
    print_table([dict(zip(columns, row, strict=True)) for row in rows], columns)


def _say_passed_over(project: Project) -> None:
    counts = selection.passed_over(project)
    if causes := [f"{PASSED_OVER[cause]}: {count:,}" for cause, count in counts.items() if count]:
        say(f"Passed over {sum(counts.values()):,} in the pool ({'; '.join(causes)}).")
