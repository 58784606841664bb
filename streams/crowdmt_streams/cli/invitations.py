"""Commands for invitations, and for the personal details of those who join."""

from typing import Any
from urllib.parse import urlsplit

import click

from crowdmt_streams.cli import budget
from crowdmt_streams.cli.app import cli, open_runtime, place
from crowdmt_streams.cli.output import (
    json_option,
    print_fields,
    print_json,
    print_lines,
    print_table,
    say,
)
from crowdmt_streams.cli.serve import LOOPBACK, origin
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import address, projects

url_option = click.option(
    "--public-url",
    envvar="CROWDMT_PUBLIC_URL",
    callback=origin,
    help="Where workers reach the server.  [default: where `serve` last ran]",
)


def _site(public_url: str | None) -> str:
    site = public_url or address.latest(open_runtime().registry)
    if urlsplit(site).hostname in (LOOPBACK, "localhost", "::1"):
        say("Links work on this computer alone. For other people, `serve` needs --public-url.")
    return site


def _open() -> tuple[Registry, Project]:
    runtime = open_runtime()
    project = projects.find(runtime, place("project"))
    project.sync()
    return runtime.registry, project


@cli.group()
def invite() -> None:
    """Create, list and revoke the links by which workers join."""


@invite.command()
@click.option("--label", help="Who it is for. Workers do not see it.")
@click.option("--campaign", help="Rate this campaign, rather than translate.")
@click.option("--days", type=float, help="For how long people can join.  [default: 14]")
@click.option("--max-joins", type=int, help="How many can join.  [default: 100]")
@click.option("--max-tasks", type=int, help="How many tasks each may do.")
@click.option("--regions", help="Workers must live in one of these, as in PE,BO.")
@click.option("--languages", help="Workers must know all of these, as in es,qu.")
@click.option("--platform-parameter", help="What holds a worker's id in the link: PROLIFIC_PID.")
@click.option("--completion-code", help="Shown to a worker who has finished.")
@click.option("--completion-url", help="Where a worker who has finished returns to.")
@url_option
def create(public_url: str | None, **options: Any) -> None:
    """Print a new invitation link."""
    from crowdmt_streams.service import invitations, records

    given = {name: value for name, value in options.items() if value is not None}
    registry, project = _open()
    made = invitations.create(registry, project, records.checked(invitations.Conditions, given))
    say(f"Invitation {made.id} takes {made.max_joins:,} people until {made.expires:%Y-%m-%d}.")
    print_lines([_site(public_url) + made.path])
    budget.warn(project)


@invite.command("list")
@url_option
@json_option
def list_invitations(public_url: str | None, as_json: bool) -> None:
    """List the invitations, with how many have joined."""
    from crowdmt_streams.service import invitations

    registry, project = _open()
    site = _site(public_url)
    rows = [
        invitations.report(project, each, site).model_dump(mode="json")
        for each in invitations.listing(registry, project)
    ]
    if as_json:
        print_json(rows)
    else:
        print_table(rows, ["id", "label", "campaign", "status", "joins", "max_joins", "link"])


@invite.command()
@click.argument("name", metavar="ID")
def revoke(name: str) -> None:
    """Close an invitation. Those who joined by it get no new task, and keep their pay."""
    from crowdmt_streams.service import invitations

    invitations.revoke(*_open(), name)
    say(f"Revoked invitation {name}.")


@cli.group()
def member() -> None:
    """Show and erase a worker's personal details, or let them back in."""


@member.command()
@click.argument("worker")
@json_option
def show(worker: str, as_json: bool) -> None:
    """Print what a worker declared and accepted."""
    from crowdmt_streams.service import members

    fields = members.required_details(*_open(), worker).model_dump(mode="json")
    if as_json:
        print_json(fields)
        return
    fields["consents"] = [f"{each['version']} at {each['time']}" for each in fields["consents"]]
    print_fields({n: ", ".join(v) if isinstance(v, list) else v for n, v in fields.items()})


@member.command()
@click.argument("worker")
@url_option
def recover(worker: str, public_url: str | None) -> None:
    """Print a new recovery link. Whoever has it can work, and see pay, as this worker."""
    from crowdmt_streams.service import members

    registry, project = _open()
    print_lines([_site(public_url) + members.recovery_path(registry, project.name, worker)])


@member.command()
@click.argument("worker")
def erase(worker: str) -> None:
    """Erase a worker's personal details for good. Pay them first: their platform id goes too."""
    from crowdmt_streams.service import members

    members.erase(*_open(), worker)
    say("Erased. Their work and pay record stay, under their worker id.")
