"""The command that shows the product working, with nothing to set up."""

import tempfile

import click

from crowdmt_streams.cli.app import cli, open_runtime, place
from crowdmt_streams.cli.output import (
    ProgressBars,
    json_option,
    print_json,
    print_lines,
    print_table,
    say,
)
from crowdmt_streams.cli.serve import LOOPBACK, announce, port_option
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.service import projects

EXAMPLES = 3


@cli.command()
@click.option("--serve/--no-serve", default=True, help="Serve the dashboard after the summary.")
@port_option
@json_option
def demo(serve: bool, port: int, as_json: bool) -> None:
    """Run the whole loop on a small sample, with simulated workers.

    Nothing is kept, unless --data or --broker says where.
    """
    from crowdmt.sample import load
    from crowdmt_streams.service import crowd
    from crowdmt_streams.service.demo import run

    runtime = _runtime()
    project = projects.create(runtime, "es", "en", place("project") or _free_name(runtime))
    project.progress = ProgressBars()
    say("Building a Spanish to English translator for a clinic, with simulated workers.")
    rounds = list(run(project))
    rows = [round_._asdict() for round_ in rounds]
    workers = crowd.workers(project)
    if as_json:
        print_json({"rounds": rows, "workers": workers})
    else:
        print_table(rows, ["round", "sentences", "answers", "bleu", "chrf"])
        print_lines([""])
        print_table(workers, ["worker", "answers", "reliability", "status"])
        print_lines(["", "Held-out sentences, before the first round and after the last:"])
        examples = zip(load().test, rounds[0].output, rounds[-1].output, strict=True)
        for (source, _), before, after in list(examples)[:EXAMPLES]:
            print_lines(["", f"  {source}", f"    before: {before}", f"    after:  {after}"])
    if serve:
        from crowdmt_streams.web import server

        server.serve(runtime, LOOPBACK, port, announce)


def _runtime() -> Runtime:
    if place("data") or place("broker"):
        return open_runtime()
    context = click.get_current_context()
    scratch = context.with_resource(tempfile.TemporaryDirectory(prefix="crowdmt-demo-"))
    return context.with_resource(projects.open_runtime(scratch))


def _free_name(runtime: Runtime) -> str:
    taken = runtime.names()
    names = ("demo", *(f"demo-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
