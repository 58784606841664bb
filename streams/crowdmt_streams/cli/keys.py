"""Commands for API keys."""

import click
import msgspec

from crowdmt_streams.cli.app import cli, open_runtime, place
from crowdmt_streams.cli.output import json_option, print_json, print_lines, print_table, say
from crowdmt_streams.service import keys


@cli.group()
def key() -> None:
    """Create, list and revoke API keys."""


@key.command()
@click.option(
    "--role",
    type=click.Choice([role.value for role in keys.Role]),
    required=True,
    help="A reader translates, an editor also post-edits, and an admin may do anything.",
)
@click.option("--label", default="", help="Who or what it is for.")
def create(role: str, label: str) -> None:
    """Print a new key. With --project, it opens that project alone."""
    print_lines([keys.create(open_runtime(), keys.Role(role), place("project"), label)])


@key.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """List the keys' ids and roles. The keys themselves are not stored."""
    rows = msgspec.to_builtins(keys.listing(open_runtime()))
    if as_json:
        print_json(rows)
    else:
        print_table(rows, ["id", "role", "project", "label"])


@key.command()
@click.argument("key_id", metavar="ID")
def revoke(key_id: str) -> None:
    """Stop a key from working, at once."""
    keys.revoke(open_runtime(), key_id)
    say(f"Revoked key {key_id}.")
