"""What workers have earned, and the record of handing it over."""

import uuid
from decimal import Decimal
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Request
from fastapi.responses import FileResponse, PlainTextResponse, Response
from pydantic import BaseModel, Field

from crowdmt_streams.service import members, money, payouts, platforms
from crowdmt_streams.web.access import RuntimeOf
from crowdmt_streams.web.lead.fields import PAGE_ROWS, Name, Offset, Reason, Token
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.shapes import shape
from crowdmt_streams.web.transfers import download

router = APIRouter(tags=["pay"])

PayoutId = Annotated[int, Path(ge=1, lt=2**53)]
Table = Literal["csv", "tsv", "xlsx", "jsonl"]


class Bonus(BaseModel):
    worker: Name
    amount: Decimal
    reason: Reason
    id: Token = None


class Payout(BaseModel):
    workers: list[Name] | None = Field(None, description="Null is everyone.")
    platform_only: bool = Field(False, description="Only those who have a platform id.")
    skip_suspects: bool = Field(False, description="Leave out those who are flagged or blocked.")
    id: Token = None


@router.get(f"{PREFIX}/pay", response_model=shape(money.Summary))
def summary(opened: AdminProject) -> money.Summary:
    """The budget, what is spent and owed, and the cost of an accepted word."""
    return money.summary(opened)


@router.get(f"{PREFIX}/pay/workers", response_model=shape(list[money.Pay]))
def report(opened: AdminProject) -> list[money.Pay]:
    """What each worker has earned, those who are owed most first."""
    return money.report(opened)


@router.get(f"{PREFIX}/pay/report", response_class=FileResponse)
def report_file(opened: AdminProject, runtime: RuntimeOf, format: Table = "csv") -> Response:
    """What each worker has earned, as a table."""
    name, contacts = f"{opened.name}-pay.{format}", members.contacts(runtime.registry, opened.name)
    return download(name, lambda out: money.write_report(opened, out, contacts))


@router.get(f"{PREFIX}/pay/ledger", response_class=FileResponse)
def ledger(opened: AdminProject, format: Table = "csv", worker: Name | None = None) -> Response:
    """Every payment, reversal and payout, as a table."""
    name = f"{opened.name}-ledger.{format}"
    return download(name, lambda out: money.write_ledger(opened, out, worker))


@router.post(f"{PREFIX}/pay/bonuses", response_model=shape(money.Pay))
def bonus(opened: AdminProject, body: Bonus) -> money.Pay:
    """Add to what a worker is owed, out of the budget."""
    money.bonus(opened, body.worker, body.amount, body.reason, body.id and f"bonus/{body.id}")
    return money.pay_of(opened, body.worker)


@router.get(f"{PREFIX}/pay/payouts", response_model=shape(list[payouts.PaidOut]))
def list_payouts(opened: AdminProject) -> list[payouts.PaidOut]:
    """The payouts that stand, oldest first."""
    return payouts.listing(opened)


@router.post(f"{PREFIX}/pay/payouts", response_model=shape(payouts.PaidOut))
def pay_out(opened: AdminProject, runtime: RuntimeOf, body: Payout) -> payouts.PaidOut:
    """Record that what is owed is being handed over. It moves no money."""
    chosen = payouts.payees(
        runtime.registry,
        opened,
        body.workers,
        platform_only=body.platform_only,
        skip_suspects=body.skip_suspects,
    )
    return payouts.pay_out(opened, chosen, body.id and f"payout/{body.id}")


@router.get(f"{PREFIX}/pay/payouts/{{number}}/list", response_class=FileResponse)
def payout_list(
    opened: AdminProject,
    runtime: RuntimeOf,
    number: PayoutId,
    format: Table | Literal["prolific"] = "csv",
) -> Response:
    """A payout's amounts as a table, or as the lines that Prolific's bulk bonus form takes."""
    paid, registry = payouts.payout(opened, number), runtime.registry
    if format == "prolific":
        lines = payouts.bonus_list(paid, platforms.ids(registry, opened.name))
        return PlainTextResponse("".join(f"{line}\n" for line in lines))
    name = f"{opened.name}-payout-{number}.{format}"
    return download(name, lambda out: payouts.write_list(registry, opened, paid, out))


@router.delete(f"{PREFIX}/pay/payouts/{{number}}", status_code=204)
def undo_payout(opened: AdminProject, number: PayoutId) -> None:
    """For a payout that was never made: its amounts are owed again."""
    payouts.undo(opened, number)


@router.get("/p/{project}/pay", include_in_schema=False)
def pay_page(
    request: Request, opened: AdminProject, runtime: RuntimeOf, offset: Offset = 0
) -> Response:
    rows, suspects = money.report(opened), payouts.suspects(opened)
    return page(
        request,
        "lead/pay.html",
        opened,
        money=money.summary(opened),
        rows=rows[offset : offset + PAGE_ROWS],
        suspects=suspects,
        owed_to_suspects=sum(row.owed for row in rows if row.worker in suspects),
        contacts=members.contacts(runtime.registry, opened.name),
        total=len(rows),
        offset=offset,
        page_rows=PAGE_ROWS,
        payouts=payouts.listing(opened)[::-1],
        platform_ids=platforms.ids(runtime.registry, opened.name),
        token=uuid.uuid4().hex,
    )
