"""Commands for the terms that the translator must obey."""

from pathlib import Path

import click

from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import (
    INPUT_FILE,
    OUTPUT_FILE,
    Reading,
    import_files,
    reading_options,
)
from crowdmt_streams.cli.output import json_option, print_json, print_table, say
from crowdmt_streams.service import glossary


@cli.group("glossary")
def commands() -> None:
    """Fix how terms are translated. Only a person's edit may break the glossary."""


@commands.command()
@click.argument("source")
@click.argument("target", required=False)
@click.option("--do-not-translate", is_flag=True, help="Leave SOURCE as it is written.")
@json_option
def add(source: str, target: str | None, do_not_translate: bool, as_json: bool) -> None:
    """Translate SOURCE as TARGET from now on, in place of any earlier entry."""
    if do_not_translate == (target is not None):
        raise click.UsageError("Give either a TARGET or --do-not-translate.")
    _report(glossary.add(open_project(refresh=False), source, target), "Added", as_json)


@commands.command()
@click.argument("source")
@json_option
def remove(source: str, as_json: bool) -> None:
    """Remove the entry for SOURCE."""
    _report(glossary.remove(open_project(), source), "Removed", as_json)


def _report(change: int, verb: str, as_json: bool) -> None:
    if as_json:
        print_json({"id": change})
    else:
        say(f"{verb} the term, as change {change}.")


@commands.command("list")
@json_option
def list_terms(as_json: bool) -> None:
    """Show every entry."""
    rows = [term._asdict() for term in glossary.terms(open_project())]
    if as_json:
        print_json(rows)
    else:
        shown = [row | {"target": row["target"] or "(do not translate)"} for row in rows]
        print_table(shown, ["source", "target"])


@commands.command("import")
@click.argument("file", type=INPUT_FILE)
@json_option
@reading_options
def import_terms(file: Path, as_json: bool, reading: Reading) -> None:
    """Add the terms in a TBX file, or a table with source and target columns.

    A term whose target is the same as its source is not translated.
    """
    import_files(open_project(refresh=False), "glossary", [file], reading, as_json)


@commands.command()
@click.argument("out", type=OUTPUT_FILE)
def export(out: Path) -> None:
    """Write the glossary in the format that OUT's ending says."""
    from crowdmt_streams.service.export import write_glossary

    say(f"Wrote {write_glossary(open_project(), out):,} terms to {out}.")
