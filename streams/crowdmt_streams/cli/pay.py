"""Commands about money."""

from pathlib import Path
from typing import Any

import click
import msgspec

from crowdmt.formats.table import table_format
from crowdmt_streams.cli import budget
from crowdmt_streams.cli.app import cli, open_project, open_runtime
from crowdmt_streams.cli.files import OUTPUT_FILE
from crowdmt_streams.cli.output import json_option, print_json, print_lines, print_table, say
from crowdmt_streams.cli.records import print_record, print_records
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import money, payouts, platforms

PROLIFIC = click.option(
    "--prolific", is_flag=True, help="Print Prolific's bulk bonus list, of those with an id there."
)
OUTPUT = click.option("-o", "--output", type=OUTPUT_FILE, help="Write a table here instead.")


@cli.group()
def pay() -> None:
    """Follow the budget, and pay workers.

    Set the terms first, as in `crowdmt config rate_per_word=0.01 budget=200`. Without a rate,
    work is unpaid.
    """


@pay.command()
@json_option
def status(as_json: bool) -> None:
    """Show the budget, what is spent and owed, and the cost of an accepted word."""
    project = open_project()
    print_record(money.summary(project), as_json)
    budget.warn(project)


@pay.command()
@OUTPUT
@json_option
def report(output: Path | None, as_json: bool) -> None:
    """Show what each worker has earned and is owed, and their hourly rate."""
    project = open_project()
    if output:
        count = money.write_report(project, output, _contacts(project))
        say(f"Wrote {count:,} workers to {output}.")
    elif as_json:
        print_json(money.report(project))
    else:
        columns = ["worker", "tasks", "earned", "bonuses", "paid_out", "owed", "hourly"]
        _print_with_contacts(project, msgspec.to_builtins(money.report(project)), columns)


@pay.command()
@click.option("--worker", help="This worker's lines alone.")
@OUTPUT
@json_option
def ledger(worker: str | None, output: Path | None, as_json: bool) -> None:
    """List every payment, reversal and payout."""
    if output:
        say(f"Wrote {money.write_ledger(open_project(), output, worker):,} lines to {output}.")
    else:
        columns = money.LedgerLine.__struct_fields__
        print_records(money.ledger(open_project(), worker), columns, as_json)


@pay.command()
@click.argument("worker")
@click.argument("amount")
@click.option("--reason", required=True, help="What the bonus is for.")
def bonus(worker: str, amount: str, reason: str) -> None:
    """Add AMOUNT to what WORKER is owed, out of the budget."""
    money.bonus(open_project(), worker, amount, reason)
    say(f"Gave {worker} a bonus of {amount}.")


@pay.command()
@click.argument("workers", nargs=-1, metavar="[WORKER]...")
@click.option("--skip-suspects", is_flag=True, help="Leave out those who are flagged or blocked.")
@PROLIFIC
@OUTPUT
@json_option
def out(
    workers: tuple[str, ...],
    skip_suspects: bool,
    prolific: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """Record that you are paying what is owed, and list the amounts.

    It moves no money. No later payout holds the same amounts again.
    """
    if output:
        table_format(output)
    project, registry = open_project(), open_runtime().registry
    chosen = payouts.payees(
        registry, project, workers or None, platform_only=prolific, skip_suspects=skip_suspects
    )
    suspects = payouts.suspects(project)
    paid = payouts.pay_out(project, chosen)
    say(
        f"Recorded payout {paid.id} of {paid.total} {paid.currency}. "
        f"`crowdmt pay payouts {paid.id}` lists it again."
    )
    if held := [f"{name} ({why})" for name, why in suspects.items() if name in paid.amounts]:
        say(
            f"It includes {', '.join(held)}. To hold their pay back, run `crowdmt undo {paid.id}` "
            "and pay out with --skip-suspects."
        )
    _list_payout(project, paid, prolific, output, as_json)


@pay.command("payouts")
@click.argument("number", type=int, required=False, metavar="[ID]")
@PROLIFIC
@OUTPUT
@json_option
def list_payouts(number: int | None, prolific: bool, output: Path | None, as_json: bool) -> None:
    """List the payouts, or the amounts of one."""
    project = open_project()
    if number is not None:
        _list_payout(project, payouts.payout(project, number), prolific, output, as_json)
    elif prolific or output:
        raise click.UsageError("Give the id of the payout to list.")
    else:
        print_records(payouts.listing(project), ["id", "time", "total", "currency"], as_json)


@pay.command("platform-id")
@click.argument("worker")
@click.argument("platform_id", required=False)
def platform_id(worker: str, platform_id: str | None) -> None:
    """Set a worker's id on the platform that pays them, or with none erase it."""
    platforms.set_id(open_runtime().registry, open_project().name, worker, platform_id)


def _list_payout(
    project: Project, paid: payouts.PaidOut, prolific: bool, output: Path | None, as_json: bool
) -> None:
    registry = open_runtime().registry
    if output:
        say(f"Wrote {payouts.write_list(registry, project, paid, output):,} workers to {output}.")
    elif prolific:
        ids = platforms.ids(registry, project.name)
        (print_json if as_json else print_lines)(payouts.bonus_list(paid, ids))
    elif as_json:
        print_json(paid)
    else:
        rows = [{"worker": worker, "amount": amount} for worker, amount in paid.amounts.items()]
        _print_with_contacts(project, rows, ["worker", "amount"])


def _contacts(project: Project) -> dict[str, str]:
    from crowdmt_streams.service import members

    return members.contacts(open_runtime().registry, project.name)


def _print_with_contacts(project: Project, rows: list[dict[str, Any]], columns: list[str]) -> None:
    contacts = _contacts(project)
    named = [row | {"contact": contacts.get(row["worker"])} for row in rows]
    print_table(named, [*columns, "contact"] if contacts else columns)
