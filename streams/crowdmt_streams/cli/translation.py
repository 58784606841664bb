"""Commands that teach the translator, or ask it."""

from pathlib import Path

import click

from crowdmt.formats.lines import read_aligned, read_lines, write_aligned
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.storage import write_bytes
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import (
    INPUT_FILE,
    OUTPUT_FILE,
    Reading,
    encoding_option,
    import_files,
    reading_options,
    report_import,
)
from crowdmt_streams.cli.output import json_option, print_json, print_lines, say
from crowdmt_streams.cli.pipes import ready_batches, standard_input
from crowdmt_streams.service import translation
from crowdmt_streams.service.languages import pair_of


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
        import_files(project, "memory", [file, target_file], reading, as_json)
    if target_text:
        imported = translation.learn_target_text(project, lines, target_text.name)
        report_import(target_text.name, imported, "lines", reading(project), as_json)


@cli.command(fills_in_place=(".po", ".xlf", ".xliff", ".sdlxliff"))
@click.argument("file", type=INPUT_FILE, required=False)
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write to this file.")
@encoding_option
def translate(file: Path | None, output: Path | None, encoding: str) -> None:
    """Translate FILE, or standard input: one line out for each line in.

    An HTML, XLIFF or PO file keeps its markup, and any translations that it has already.
    """
    from crowdmt.formats.documents import is_document

    project = open_project()
    if file and is_document(file):
        data = translation.translate_document(
            project, file, ReadOptions(encoding, *pair_of(project))
        )
        if output:
            write_bytes(output, data)
        else:
            click.echo(data, nl=False)
        return
    lines = read_lines(file or standard_input(), encoding, name=None if file else "standard input")
    batches = (translation.translate(project, batch) for batch in ready_batches(lines))
    if output:
        write_aligned([output], ([line] for batch in batches for line in batch))
    else:
        for batch in batches:
            print_lines(batch)


@cli.command()
@click.argument("source")
@click.argument("target")
@json_option
def edit(source: str, target: str, as_json: bool) -> None:
    """Learn a post-edit: SOURCE is translated as TARGET from now on."""
    from crowdmt_streams.service import glossary

    project = open_project(refresh=False)
    edit_id = translation.edit(project, source, target)
    broken = glossary.broken_by(project, source, target)
    if as_json:
        print_json({"id": edit_id, "broken_terms": [term._asdict() for term in broken]})
        return
    say(f"Learned edit {edit_id}.")
    for term in broken:
        rule = f"is {term.target!r}" if term.target else "is not translated"
        say(f"It is kept, but breaks the glossary, where {term.source!r} {rule}.")


@cli.command()
@click.argument("source_file", type=INPUT_FILE)
@click.argument("target_file", type=INPUT_FILE)
@encoding_option
def align(source_file: Path, target_file: Path, encoding: str) -> None:
    """Print i-j word links for text that is already split at spaces."""
    rows = list(read_aligned([source_file, target_file], encoding))
    sources, targets = [row[0] for row in rows], [row[1] for row in rows]
    print_lines(translation.align(open_project(), sources, targets))
