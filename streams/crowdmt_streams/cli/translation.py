"""Commands that teach the translator, or ask it."""

from pathlib import Path

import click

from crowdmt.formats.files import read_pairs
from crowdmt.formats.lines import read_aligned, read_lines, write_aligned
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import (
    INPUT_FILE,
    OUTPUT_FILE,
    Reading,
    encoding_option,
    reading_options,
    report_import,
)
from crowdmt_streams.cli.output import json_option, print_json, print_lines, say
from crowdmt_streams.cli.pipes import ready_batches, standard_input
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import translation


@cli.command()
@click.argument("file", type=INPUT_FILE, required=False)
@click.argument("target_file", type=INPUT_FILE, required=False)
@click.option("--target-text", type=INPUT_FILE, help="Text for the language model alone.")
@json_option
@reading_options
def learn(
    file: Path | None,
    target_file: Path | None,
    target_text: Path | None,
    as_json: bool,
    reading: Reading,
) -> None:
    """Learn parallel text: one bilingual file, or two line-aligned ones."""
    if not file and not target_text:
        raise click.UsageError("Give a file to learn, or --target-text.")
    project = open_project(refresh=False)
    # Read first, so that a fault in it stops the command before anything is learned.
    lines = list(read_lines(target_text, reading(project).encoding)) if target_text else []
    if file:
        options = reading(project)
        rows = (
            PairRow(row.source, row.target, row.sentence_id)
            for row in read_pairs(file, target_file, options)
        )
        imported = translation.learn(project, rows, file.name)
        report_import(file.name, imported, "pairs", options, as_json)
    if target_text:
        imported = translation.learn_target_text(project, lines, target_text.name)
        report_import(target_text.name, imported, "lines", reading(project), as_json)


@cli.command()
@click.argument("file", type=INPUT_FILE, required=False)
@encoding_option
def translate(file: Path | None, encoding: str) -> None:
    """Translate FILE, or standard input: one line out for each line in."""
    project = open_project()
    lines = read_lines(file or standard_input(), encoding, name=None if file else "standard input")
    for batch in ready_batches(lines):
        print_lines(translation.translate(project, batch))


@cli.command()
@click.argument("source")
@click.argument("target")
@json_option
def edit(source: str, target: str, as_json: bool) -> None:
    """Learn a post-edit: SOURCE is translated as TARGET from now on."""
    edit_id = translation.edit(open_project(refresh=False), source, target)
    if as_json:
        print_json({"id": edit_id})
    else:
        say(f"Learned edit {edit_id}.")


@cli.command()
@click.argument("source_file", type=INPUT_FILE)
@click.argument("target_file", type=INPUT_FILE)
@encoding_option
def align(source_file: Path, target_file: Path, encoding: str) -> None:
    """Print i-j word links for text that is already split at spaces."""
    rows = list(read_aligned([source_file, target_file], encoding))
    sources, targets = [row[0] for row in rows], [row[1] for row in rows]
    print_lines(translation.align(open_project(), sources, targets))


@cli.command()
@click.argument("source_file", type=INPUT_FILE)
@click.argument("reference_files", type=INPUT_FILE, nargs=-1, required=True)
@click.option(
    "--adapt", is_flag=True, help="Learn each line's reference after it, on a throw-away copy."
)
@click.option("-o", "--output", type=OUTPUT_FILE, help="Keep the translations in this file.")
@encoding_option
@json_option
def score(
    source_file: Path,
    reference_files: tuple[Path, ...],
    adapt: bool,
    output: Path | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Translate a test set, and give its BLEU and chrF."""
    from crowdmt_streams.service.scoring import evaluate

    rows = list(read_aligned([source_file, *reference_files], encoding))
    sources, *references = ([row[i] for row in rows] for i in range(1 + len(reference_files)))
    report = evaluate(open_project(), sources, references, adapt=adapt)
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
        f"Of {len(sources):,} test pairs, {report.blank:,} are blank and "
        f"{report.in_training_data:,} are in the training data."
    )
