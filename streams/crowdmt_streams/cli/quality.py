"""Commands that measure the translator, and tune it."""

from pathlib import Path

import click

from crowdmt.formats.lines import write_aligned
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import (
    INPUT_FILE,
    OUTPUT_FILE,
    Reading,
    import_files,
    reading_options,
    say_remarks,
)
from crowdmt_streams.cli.output import json_option, print_json, print_lines, print_table, say
from crowdmt_streams.events.tuning import USES, Use
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import tuning, uploads

reference_files_argument = click.argument("reference_files", type=INPUT_FILE, nargs=-1)


@cli.command()
@click.argument("source_file", type=INPUT_FILE, required=False)
@reference_files_argument
@click.option(
    "--adapt", is_flag=True, help="Learn each line's reference after it, on a throw-away copy."
)
@click.option("-o", "--output", type=OUTPUT_FILE, help="Keep the translations in this file.")
@json_option
@reading_options
def score(
    source_file: Path | None,
    reference_files: tuple[Path, ...],
    adapt: bool,
    output: Path | None,
    as_json: bool,
    reading: Reading,
) -> None:
    """Translate a test set, and give its BLEU and chrF.

    The set is line-aligned files, one bilingual file, or with no files the project's own.
    """
    from crowdmt_streams.service.scoring import evaluate, evaluate_held

    project = open_project()
    if source_file:
        options = reading(project)
        rows = list(uploads.referenced_rows([source_file, *reference_files], options))
        say_remarks(options)
        sources, *references = list(zip(*rows, strict=True)) or [()]
        report = evaluate(project, sources, references, adapt=adapt)
    else:
        report = evaluate_held(project, adapt=adapt)
    if output:
        write_aligned([output], ([line] for line in report.output))
    if as_json:
        print_json(report.figures())
        return
    cased, lower = report.cased, report.lower_case
    print_lines(
        [
            f"BLEU             {cased.bleu:5.2f}  {cased.bleu_signature}",
            f"lower-case BLEU  {lower.bleu:5.2f}  {lower.bleu_signature}",
            f"chrF             {cased.chrf:5.2f}  {cased.chrf_signature}",
        ]
    )
    say(
        f"Of {len(report.output):,} test pairs, {report.blank:,} are blank and "
        f"{report.in_training_data:,} are in the training data."
    )


@cli.command()
@click.argument("source_file", type=INPUT_FILE, required=False)
@reference_files_argument
@json_option
@reading_options
def tune(
    source_file: Path | None, reference_files: tuple[Path, ...], as_json: bool, reading: Reading
) -> None:
    """Fit the decoder's weights to pairs that it has not learned.

    The files are not stored. With none, the tuner tries new weights on the project's dev pairs.
    """
    project = open_project()
    if not source_file:
        _tune_on_held_pairs(project, as_json)
        return
    options = reading(project)
    rows = list(uploads.held_rows([source_file, *reference_files], options))
    say_remarks(options)
    tuned = tuning.tune(project, rows)
    if as_json:
        print_json(tuned)
        return
    if tuned.left_out:
        say(f"Left out {tuned.left_out:,} pairs that are in the training data.")
    start = f"BLEU on these {tuned.sentences:,} pairs"
    if tuned.id:
        say(f"{start} rose from {tuned.bleu_before:.2f} to {tuned.bleu_after:.2f}.")
        say(f"Kept the new weights as change {tuned.id}.")
    else:
        say(f"{start} stays at {tuned.bleu_before:.2f}: no better weights were found.")


def _tune_on_held_pairs(project: Project, as_json: bool) -> None:
    trial = tuning.tune_on_held_pairs(project)
    if as_json:
        print_json(trial)
    else:
        say(
            f"On {trial.judged_on:,} dev pairs that were set aside, the old weights give "
            f"{trial.bleu_before:.2f} BLEU and the new {trial.bleu_after:.2f}. "
            f"Kept the {'new' if trial.kept else 'old'} ones."
        )


@cli.command()
@click.argument("use", type=click.Choice(USES))
@click.argument("source_file", type=INPUT_FILE)
@reference_files_argument
@json_option
@reading_options
def hold(
    use: Use, source_file: Path, reference_files: tuple[Path, ...], as_json: bool, reading: Reading
) -> None:
    """Keep pairs to tune (dev) or test on as the project grows. They are never learned.

    Give one bilingual file, or a source file and its line-aligned references.
    """
    files = [source_file, *reference_files]
    import_files(open_project(refresh=False), use, files, reading, as_json)


@cli.command()
@click.argument("use", type=click.Choice(USES))
@json_option
def held(use: Use, as_json: bool) -> None:
    """List the project's dev or test pairs."""
    pairs = tuning.held(open_project(), use)
    if as_json:
        print_json(pairs)
    else:
        rows = [vars(pair) | {"references": " | ".join(pair.references)} for pair in pairs]
        print_table(rows, ["id", "source", "references"])


@cli.command()
@json_option
def quality(as_json: bool) -> None:
    """Show test scores, with 95% intervals, at each checkpoint of the project's growth."""
    project = open_project()
    tuning.finish_checkpoints(project)
    points = tuning.curve(project)
    if as_json:
        print_json(points)
    elif points:
        columns = ["pairs", "spent", "weights", "test_sentences", "left_out", "BLEU", "chrF"]
        print_table([dict.fromkeys(columns) | _cells(point) for point in points], columns)
    else:
        say("No checkpoints yet: they need learned pairs, and `crowdmt hold test FILE`.")


def _cells(point: tuning.Point) -> dict[str, object]:
    cells: dict[str, object] = {"pairs": point.pairs, "spent": float(point.spent)}
    if point.trial:
        cells["weights"] = "new" if point.trial.kept else "unchanged"
    if found := point.quality:
        cells |= {
            "test_sentences": found.sentences,
            "left_out": found.left_out,
            "BLEU": "{:.1f} ({:.1f} to {:.1f})".format(found.bleu, *found.bleu_interval),
            "chrF": "{:.1f} ({:.1f} to {:.1f})".format(found.chrf, *found.chrf_interval),
        }
    return cells
