"""Commands about a project as a whole."""

import click

from crowdmt.errors import CrowdmtError
from crowdmt_streams.cli import budget
from crowdmt_streams.cli.app import cli, open_project, open_runtime, place
from crowdmt_streams.cli.output import json_option, print_fields, print_json, say
from crowdmt_streams.runtime.database import damaged
from crowdmt_streams.service import projects, settings
from crowdmt_streams.service.languages import LONGEST_CODE, base_of


@cli.command()
@click.argument("source")
@click.argument("target")
def init(source: str, target: str) -> None:
    """Start a project that translates SOURCE into TARGET.

    Each is a language's code, such as es or pt-BR, or its English name. The project is named
    after the codes, unless --project names it.
    """
    if max(len(base_of(source)), len(base_of(target))) > LONGEST_CODE:
        from crowdmt_streams.service.locales import project_language

        source, target = project_language(source), project_language(target)
    runtime = open_runtime()
    project = projects.create(runtime, source, target, place("project"))
    say(f"Started project {project.name} ({runtime}).")


@cli.command()
@json_option
def status(as_json: bool) -> None:
    """Show the project's counts, and how far behind each agent is."""
    report = projects.status(open_project())
    if as_json:
        print_json(report)
    else:
        behind = [f"{agent} {entries:,}" for agent, entries in report["lag"].items() if entries]
        print_fields(report | {"lag": ", ".join(behind) or "none"})


@cli.command()
@click.argument("changes", nargs=-1, metavar="[NAME=VALUE]...")
@json_option
def config(changes: tuple[str, ...], as_json: bool) -> None:
    """Show the project's settings, or change some. NAME= restores a default."""
    if any("=" not in change for change in changes):
        raise click.UsageError("Write each change as NAME=VALUE.")
    project = open_project()
    parts = (change.split("=", 1) for change in changes)
    settings.change(project, **{name.replace("-", "_"): value or None for name, value in parts})
    (print_json if as_json else print_fields)(settings.everything(project))
    if changes:
        budget.warn_if_translation_is_paid(project)


@cli.command()
@json_option
def verify(as_json: bool) -> None:
    """Replay the journal, and compare the result with the live state."""
    project = open_project()
    found = projects.verify(project)
    agrees = not any(found.values())
    if as_json:
        print_json({"ok": agrees, "differences": found})
    else:
        print_fields({name: ", ".join(parts) or "ok" for name, parts in found.items()})
    if found["journal"]:
        raise damaged(project.journal.path, found["journal"][0])
    if not agrees:
        raise CrowdmtError(f"the live state differs; delete {project.cache} to rebuild it")
