"""Commands that list what a project was taught, and take it back."""

from datetime import datetime

import click

from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.output import json_option, print_json, print_table, say

SUMMARY_CHARACTERS = 100


@cli.command()
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True)
@click.option("--before", type=click.IntRange(1), metavar="ID", help="List what is older than ID.")
@json_option
def history(limit: int, before: int | None, as_json: bool) -> None:
    """List imports, edits and other changes with their ids, newest first."""
    from crowdmt_streams.service import history

    changes = history.history(open_project(), limit, before)
    if as_json:
        print_json(changes)
        return
    rows = [
        {
            "id": change.id,
            "time": f"{datetime.fromtimestamp(change.time / 1000):%Y-%m-%d %H:%M}",
            "kind": change.kind + (" (undone)" if change.undone else ""),
            "summary": change.summary[:SUMMARY_CHARACTERS],
        }
        for change in changes
    ]
    print_table(rows, ["id", "time", "kind", "summary"])


@cli.command()
@click.argument("change_id", metavar="ID")
@json_option
def undo(change_id: str, as_json: bool) -> None:
    """Take back a change that `history` lists, or one pair by the id that `export` gives it."""
    from crowdmt_streams.service import history

    undone = history.undo(open_project(refresh=False), change_id)
    if as_json:
        print_json(undone)
    elif undone.repeat:
        say(f"The {undone.kind} {undone.id} was undone before; nothing changed.")
    else:
        say(f"Undid {undone.kind} {undone.id}.")
