"""Commands about tasks: the lead's, and those that a worker's own tools can call."""

import click

from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.output import json_option, say
from crowdmt_streams.cli.records import print_record, print_records
from crowdmt_streams.service import tasks as service
from crowdmt_streams.service import work as working

LIMIT = click.option("--limit", type=click.IntRange(1), default=100, show_default=True)


@cli.group()
def tasks() -> None:
    """Follow, pause or cancel the tasks that `select` opened."""


@tasks.command()
@json_option
def status(as_json: bool) -> None:
    """Count the tasks, the leases and the last hour's answers."""
    print_record(service.overview(open_project()), as_json)


@tasks.command("list")
@LIMIT
@json_option
def list_open(limit: int, as_json: bool) -> None:
    """List the open tasks, the oldest first."""
    columns = ["sentence_id", "answers", "wanted", "leased", "source"]
    print_records(service.open_tasks(open_project(), limit), columns, as_json)


@tasks.command()
@LIMIT
@json_option
def reports(limit: int, as_json: bool) -> None:
    """List the problems that workers have reported, the newest first."""
    columns = ["time", "worker", "id", "source", "report"]
    print_records(service.reports(open_project(), limit), columns, as_json)


@tasks.command()
def pause() -> None:
    """Give out no more tasks. Those that workers hold can still be answered."""
    service.pause(open_project())
    say("Paused.")


@tasks.command()
def resume() -> None:
    """Give out tasks again."""
    service.pause(open_project(), paused=False)
    say("Resumed.")


@tasks.command()
@click.argument("sentence_ids", nargs=-1, metavar="[SENTENCE_ID]...")
@click.option("--all", "everything", is_flag=True, help="Cancel every open task.")
def cancel(sentence_ids: tuple[str, ...], everything: bool) -> None:
    """Close tasks. Answers that came in are kept, and work under way is still paid."""
    if bool(sentence_ids) == everything:
        raise click.UsageError("Give either sentences' ids or --all.")
    say(f"Cancelled {service.cancel(open_project(), sentence_ids or None):,} tasks.")


@cli.group()
def work() -> None:
    """Act for a worker: claim a task, answer it, or hand it back."""


@work.command()
@click.argument("worker")
@json_option
def claim(worker: str, as_json: bool) -> None:
    """Lease a sentence to WORKER, or say why not."""
    print_record(working.claim(open_project(), worker), as_json)


@work.command()
@click.argument("worker")
@click.argument("grant", type=int)
@click.argument("translation")
@json_option
def answer(worker: str, grant: int, translation: str, as_json: bool) -> None:
    """Answer the task with this GRANT."""
    project = open_project()
    answered = working.answer(project, worker, grant, translation)
    project.refresh()
    if as_json:
        print_record(answered, as_json)
    elif answered.repeat:
        say("The task had its answer already, and that one stands.")
    elif answered.unpaid:
        say("The answer is kept but not paid: a block had taken the task from this worker.")
    else:
        say(
            "The answer is kept"
            + ("; it is late, so paid only if the budget allows." if answered.late else ".")
        )


@work.command()
@click.argument("worker")
@click.argument("grant", type=int)
@click.option("--report", "problem", help="Tell the lead what is wrong with the sentence.")
def skip(worker: str, grant: int, problem: str | None) -> None:
    """Hand back the task with this GRANT."""
    project = open_project()
    working.skip(project, worker, grant, problem)
    project.refresh()


@work.command()
@click.argument("worker")
@json_option
def earnings(worker: str, as_json: bool) -> None:
    """Show what WORKER has earned."""
    print_record(working.earnings(open_project(), worker), as_json)
