"""What the commands that take files share."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from crowdmt.errors import InputError
from crowdmt.formats.options import ReadOptions, known_encoding, skipped_clause
from crowdmt_streams.cli.app import open_runtime
from crowdmt_streams.cli.output import print_json, say
from crowdmt_streams.runtime.priority import give_way_if_served
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import uploads
from crowdmt_streams.service.imports import EmptyImportError, Imported
from crowdmt_streams.service.languages import pair_of

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def _known_encoding(_context: click.Context, _option: click.Parameter, name: str) -> str:
    try:
        return known_encoding(name)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


encoding_option = click.option(
    "--encoding", default="utf-8", callback=_known_encoding, help="The files' encoding."
)

Reading = Callable[[Project], ReadOptions]
"""Gives fresh options, with their own count of skipped rows, for each file."""


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --encoding and --column, and hands the command a `reading` argument made from them."""

    @encoding_option
    @click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=NAME",
        help="Which column holds a field, by header or by number from 1.",
    )
    @functools.wraps(command)
    def with_options(encoding: str, columns: tuple[str, ...], **arguments: Any) -> None:
        if any("=" not in column for column in columns):
            raise click.BadParameter("write it as in source=Spanish", param_hint="--column")

        made: list[ReadOptions] = []

        def reading(project: Project) -> ReadOptions:
            give_way_if_served(open_runtime().data)
            chosen = dict(column.split("=", 1) for column in columns)
            options = ReadOptions(encoding, *pair_of(project), chosen)
            made.append(options)
            return options

        try:
            command(reading=reading, **arguments)
        except EmptyImportError as error:
            skipped = "".join(skipped_clause(options.skipped) for options in made)
            raise EmptyImportError(f"{error}{skipped}") from None

    return with_options


def split_option(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --split and --no-split. It goes below `reading_options`."""

    @click.option(
        "--split/--no-split",
        default=None,
        help="Cut plain text into sentences, or keep each line whole. By default, only running "
        "text is cut.",
    )
    @functools.wraps(command)
    def with_option(split: bool | None, reading: Reading, **arguments: Any) -> None:
        command(reading=lambda project: replace(reading(project), split=split), **arguments)

    return with_option


def import_files(
    project: Project,
    kind: uploads.Kind,
    files: Sequence[Path | None],
    reading: Reading,
    as_json: bool,
) -> None:
    """Import the files that were given, and say what came of it."""
    given, options = list(filter(None, files)), reading(project)
    imported = uploads.take(project, kind, given, options)
    name = ", ".join(file.name for file in (given if kind == "pool" else given[:1]))
    report_import(name, imported, uploads.READINGS[kind].things, options, as_json)


def report_import(
    name: str, imported: Imported, things: str, options: ReadOptions, as_json: bool
) -> None:
    if as_json:
        print_json({"file": name, **imported._asdict(), **options.summary()})
    elif imported.repeat:
        say(f"{name}: imported before, as {imported.id}; nothing changed.")
    else:
        skipped = skipped_clause(options.skipped)
        say(f"{name}: took {imported.rows:,} {things} as import {imported.id}{skipped}.")
        say_remarks(options)


def say_remarks(options: ReadOptions) -> None:
    for remark in options.remarks():
        say(remark)
