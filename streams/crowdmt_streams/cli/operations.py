"""Commands for those who keep a deployment running."""

import signal
import threading
from pathlib import Path

import click

from crowdmt_streams.cli.app import cli, open_runtime, place
from crowdmt_streams.cli.files import INPUT_FILE, OUTPUT_FILE
from crowdmt_streams.cli.output import ProgressBars, json_option, print_json, say
from crowdmt_streams.cli.serve import monitor_option
from crowdmt_streams.service import backup as backups
from crowdmt_streams.service import projects
from crowdmt_streams.topology import ROLES, SEQUENCER

AGENTS = (SEQUENCER, *ROLES)


@cli.command(epilog=f"The agents are: {', '.join(AGENTS)}.")
@click.argument("names", nargs=-1, type=click.Choice(AGENTS), metavar="[NAME]...")
@monitor_option
def agent(names: tuple[str, ...], monitor: tuple[str, int] | None) -> None:
    """Run agents on Kafka: all of them when none is named."""
    from crowdmt_streams.service import agents

    chosen = list(dict.fromkeys(names or AGENTS))
    stopping = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopping.set())
    runtime = open_runtime()
    agents.run(
        runtime,
        chosen,
        stopping,
        monitor,
        lambda: say(f"Running on {runtime}: {', '.join(chosen)}."),
    )


@cli.command()
@click.argument("file", type=OUTPUT_FILE)
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write a consistent copy of every project, or of the one named, with keys."""
    runtime, name = open_runtime(), place("project")
    names = [name] if name or not runtime.names() else runtime.names()
    chosen = [projects.find(runtime, each) for each in names]
    for project in chosen:
        project.progress = ProgressBars()
    _report("Copied", backups.back_up(runtime, chosen, file), as_json)


@cli.command()
@click.argument("file", type=INPUT_FILE)
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Bring back a backup's projects, or the one named, on either runtime."""
    _report("Restored", backups.restore(open_runtime(), file, place("project")), as_json)


def _report(verb: str, summary: backups.Summary, as_json: bool) -> None:
    if as_json:
        print_json(summary._asdict())
    else:
        parts = [f"{name} ({entries:,} entries)" for name, entries in summary.entries.items()]
        say(f"{verb} {', '.join(parts)}, and {summary.registry_items:,} keys and other records.")
