"""Weblate's webhook. Its signature stands in for a key."""

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from crowdmt_streams.service import webhooks
from crowdmt_streams.web.access import RuntimeOf
from crowdmt_streams.web.opening import PREFIX, AdminProject

router = APIRouter(prefix=PREFIX, tags=["Weblate"])


class Learned(BaseModel):
    edits: list[int] = Field(description="Their ids; none if the message holds no correction.")


class Secret(BaseModel):
    secret: str


@router.post("/weblate")
async def receive(request: Request, runtime: RuntimeOf, project: str) -> Learned:
    """Learn a translation that a person made in Weblate. It must be signed."""
    body, headers = await request.body(), request.headers
    if not await run_in_threadpool(webhooks.is_signed, runtime, project, headers, body):
        raise HTTPException(
            401, "this needs a recent signature, by the secret from `crowdmt webhook create`"
        )
    opened = await run_in_threadpool(runtime.project, project)
    edits = await run_in_threadpool(webhooks.learn, opened, headers["webhook-id"], body)
    return Learned(edits=edits)


@router.post("/weblate/secret")
def create_secret(opened: AdminProject, runtime: RuntimeOf) -> Secret:
    """A new secret for the webhook, in place of any earlier one."""
    return Secret(secret=webhooks.create(runtime, opened))


@router.delete("/weblate/secret", status_code=204)
def remove_secret(opened: AdminProject, runtime: RuntimeOf) -> None:
    """Stop taking the webhook's messages."""
    webhooks.remove(runtime, opened)
