"""Translation and post-edits, in the shape of the LibreTranslate API."""

from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import APIRouter, Header

from crowdmt.errors import InputError
from crowdmt_streams.events.base import Name
from crowdmt_streams.service import projects, translation
from crowdmt_streams.web.access import Editor, Fields, Reader, RuntimeOf

router = APIRouter()


class Direction(msgspec.Struct, kw_only=True):
    source: str | None = None
    target: str | None = None
    project: str | None = None


class Query(Direction):
    q: str | list[str]


class Suggestion(Direction):
    q: str
    s: str
    id: Name | None = None


Body = TypeVar("Body", bound=Direction)


def _parse(fields: dict[str, Any], shape: type[Body]) -> Body:
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        raise InputError(f"invalid request: {error}") from None


@router.get("/languages")
def languages(runtime: RuntimeOf) -> list[dict[str, Any]]:
    """The language codes that this server translates between. It needs no key."""
    targets: dict[str, dict[str, None]] = {}
    for project in runtime.projects():
        targets.setdefault(project.created.source_language, {})[project.created.target_language] = (
            None
        )
        targets.setdefault(project.created.target_language, {})
    return [{"code": code, "name": code, "targets": list(to)} for code, to in targets.items()]


@router.post("/translate")
def translate(key: Reader, fields: Fields, runtime: RuntimeOf) -> dict[str, str | list[str]]:
    """Translate `q`, a text or a list of texts, from `source` to `target`."""
    query = _parse(fields, Query)
    project = projects.serving(runtime, key, query.source, query.target, query.project)
    if isinstance(query.q, str):
        return {"translatedText": translation.translate(project, [query.q])[0]}
    return {"translatedText": translation.translate(project, query.q)}


@router.post("/suggest")
def suggest(
    key: Editor,
    fields: Fields,
    runtime: RuntimeOf,
    idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
) -> dict[str, bool | int]:
    """Learn that `q` translates as `s`. A retry with the same `id` changes nothing."""
    edit = _parse(fields, Suggestion)
    project = projects.serving(runtime, key, edit.source, edit.target, edit.project)
    edit_id = translation.edit(project, edit.q, edit.s, edit.id or idempotency_key)
    return {"success": True, "id": edit_id}
