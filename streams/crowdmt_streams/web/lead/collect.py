"""The terms of collection, what is selected, and the tasks that are open."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict, Field, create_model

from crowdmt.crowd.methods import DESCRIPTIONS
from crowdmt.selection.names import DEFAULT_STRATEGY, PASSED_OVER, STRATEGIES
from crowdmt.text.tokens import count_words
from crowdmt_streams.events.crowd import CrowdSettings
from crowdmt_streams.events.money import PaySettings
from crowdmt_streams.events.selection import HeldOut, SelectionSettings, Task
from crowdmt_streams.events.tasks import TaskSettings
from crowdmt_streams.service import (
    dashboard,
    invitations,
    money,
    selection,
    settings,
    tasks,
    uploads,
)
from crowdmt_streams.web.access import RuntimeOf
from crowdmt_streams.web.lead.fields import PAGE_ROWS, Limit, Name
from crowdmt_streams.web.lead.uploads import Options
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.shapes import shape
from crowdmt_streams.web.transfers import UPLOAD_ROUTE, Upload

MOST_SELECTED = 1_000_000_000
TASKS_SHOWN = 20

router = APIRouter(tags=["collecting"])

Amount = Annotated[int | None, Query(ge=1, le=MOST_SELECTED)]

_SETTINGS: dict[str, Any] = {
    field.name: (field.type | None, None)
    for group in (PaySettings, TaskSettings, CrowdSettings, SelectionSettings)
    for field in msgspec.structs.fields(group)
}
CollectionSettings = create_model(
    "CollectionSettings", __config__=ConfigDict(extra="forbid"), **_SETTINGS
)


class Selecting(BaseModel):
    words: int | None = Field(None, ge=1, le=MOST_SELECTED)
    sentences: int | None = Field(None, ge=1, le=MOST_SELECTED)
    strategy: Name | None = None
    held_out: HeldOut | None = Field(None, description="Draw at random for this set instead.")


class Selection(BaseModel):
    sentences: int
    words: int
    sentence_ids: list[str]


class Forecast(BaseModel):
    words: int
    sentences: int
    coverage: shape(dashboard.Coverage)  # type: ignore[valid-type]


_PASSED_OVER: dict[str, Any] = {
    name: (int, Field(description=f"Passed over: {cause}.")) for name, cause in PASSED_OVER.items()
}
Pool = create_model(
    "Pool",
    __config__=ConfigDict(extra="allow"),
    sentences=int,
    taken=int,
    set_aside=int,
    available=int,
    **_PASSED_OVER,
    open_tasks=int,
    held_out=dict[HeldOut, int],
    coverage=shape(dashboard.Coverage),
    forecast=Forecast,
)


class Cancelling(BaseModel):
    sentence_ids: list[Name] | None = Field(description="Null is every open task.")


class Cancelled(BaseModel):
    cancelled: int


@router.get(f"{PREFIX}/settings", response_model=CollectionSettings)
def current_settings(opened: AdminProject) -> dict[str, Any]:
    """The terms of selection, tasks and pay."""
    return {name: value for name, value in settings.everything(opened).items() if name in _SETTINGS}


@router.patch(f"{PREFIX}/settings", response_model=CollectionSettings)
def change_settings(opened: AdminProject, body: CollectionSettings) -> dict[str, Any]:  # type: ignore[valid-type]
    """Change the settings that are given, `paused` among them. Null restores a default."""
    settings.change(opened, **BaseModel.model_dump(body, exclude_unset=True))
    return current_settings(opened)


@router.post(f"{PREFIX}/select")
def select(opened: AdminProject, body: Selecting) -> Selection:
    """Open tasks for the sentences most worth translating, up to some words or sentences."""
    return _selection(selection.select(opened, **body.model_dump()))


@router.post(f"{PREFIX}/select/for", **UPLOAD_ROUTE)
def select_for(
    opened: AdminProject,
    options: Options,
    body: Upload,
    words: Amount = None,
    sentences: Amount = None,
) -> Selection:
    """Open tasks for the pool's sentences that help most with the text in the body, a file."""
    wanted = [row.text for row in uploads.sentences([body], options)]
    return _selection(
        selection.select(
            opened, words=words, sentences=sentences, strategy=DEFAULT_STRATEGY, wanted=wanted
        )
    )


def _selection(chosen: list[Task]) -> Selection:
    return Selection(
        sentences=len(chosen),
        words=sum(count_words(task.text) for task in chosen),
        sentence_ids=[task.sentence_id for task in chosen],
    )


@router.get(f"{PREFIX}/pool", response_model=Pool)
def pool(
    opened: AdminProject,
    words: Annotated[int, Query(ge=1, le=MOST_SELECTED)] = selection.FORECAST_WORDS,
) -> dict[str, Any]:
    """What became of the pool, its coverage, and what more words would add. It reads all of it."""
    return selection.report(opened, words)


@router.get(f"{PREFIX}/tasks", response_model=shape(list[tasks.OpenTask]))
def open_tasks(opened: AdminProject, limit: Limit = PAGE_ROWS) -> list[tasks.OpenTask]:
    """The open tasks, oldest first."""
    return tasks.open_tasks(opened, limit)


@router.post(f"{PREFIX}/tasks/cancel")
def cancel(opened: AdminProject, body: Cancelling) -> Cancelled:
    """Close tasks. Workers who hold them can still answer, and are paid."""
    return Cancelled(cancelled=tasks.cancel(opened, body.sentence_ids))


@router.get(f"{PREFIX}/tasks/reports", response_model=shape(list[tasks.Report]))
def reports(opened: AdminProject, limit: Limit = PAGE_ROWS) -> list[tasks.Report]:
    """What workers have said is wrong with tasks, newest first."""
    return tasks.reports(opened, limit)


@router.get("/p/{project}/collect", include_in_schema=False)
def collect_page(request: Request, opened: AdminProject, runtime: RuntimeOf) -> Response:
    return page(
        request,
        "lead/collect.html",
        opened,
        settings=current_settings(opened),
        counts=dashboard.counts(opened),
        tasks=tasks.overview(opened),
        money=money.summary(opened),
        open_tasks=tasks.open_tasks(opened, TASKS_SHOWN),
        reports=tasks.reports(opened, PAGE_ROWS),
        has_invited=bool(invitations.listing(runtime.registry, opened)),
        pay=settings.current(opened, PaySettings),
        methods=DESCRIPTIONS,
        strategies=STRATEGIES,
    )
