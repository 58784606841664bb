"""Translation and post-edits, in the shape of the LibreTranslate API."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from fastapi import APIRouter, Header

from crowdmt.errors import InputError
from crowdmt_streams.events.base import Count, Name
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import assistance, detection, glossary, locales, projects, translation
from crowdmt_streams.service.keys import Key
from crowdmt_streams.service.languages import base_of, pair_of
from crowdmt_streams.web.access import Editor, Fields, Reader, RuntimeOf

MAX_ALTERNATIVES = 10
AUTO = "auto"
# Weblate refuses to save a service that fails this request, whichever languages it lists.
WEBLATE_CHECK = ("en", "de", ["test"])

router = APIRouter(tags=["LibreTranslate"])


class Sample(msgspec.Struct):
    q: str | list[str]

    @property
    def texts(self) -> list[str]:
        texts = [self.q] if isinstance(self.q, str) else self.q
        translation.check_request(texts)
        return texts


class Query(Sample):
    source: str | None = None
    target: str | None = None
    project: str | None = None
    format: Literal["text", "html", ""] | None = None
    alternatives: Annotated[int, msgspec.Meta(ge=0, le=MAX_ALTERNATIVES)] | None = None
    position: Count | None = None


class Suggestion(msgspec.Struct):
    q: str
    s: str
    source: str | None = None
    target: str | None = None
    project: str | None = None
    id: Name | None = None


Body = TypeVar("Body", bound=msgspec.Struct)


def _parse(fields: dict[str, Any], shape: type[Body]) -> Body:
    try:
        # Not strict, since a form sends its numbers as text.
        return msgspec.convert(fields, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"invalid request: {error}") from None


def _taking(shape: type[msgspec.Struct]) -> dict[str, Any]:
    """Describes a body that is read by `_parse`."""
    schema = msgspec.json.schema(shape)["$defs"][shape.__name__]
    kinds = ("application/json", "application/x-www-form-urlencoded")
    return {"requestBody": {"content": {kind: {"schema": schema} for kind in kinds}}}


@router.get("/languages")
def languages(runtime: RuntimeOf) -> list[dict[str, Any]]:
    """The language codes that this server translates between. It needs no key."""
    targets: dict[str, dict[str, None]] = {}
    for project in runtime.projects():
        # Weblate looks for pt_BR and then pt, but never for pt-BR.
        source, target = (dict.fromkeys([code, base_of(code)]) for code in pair_of(project))
        for code in source | target:
            targets.setdefault(code, {}).update(target if code in source else {})
    return [
        {"code": code, "name": locales.language_title(code), "targets": list(to)}
        for code, to in targets.items()
    ]


@router.post("/detect", openapi_extra=_taking(Sample))
def detect(key: Reader, fields: Fields, runtime: RuntimeOf) -> list[dict[str, Any]]:
    """The languages of this key's projects, by the percentage of `q`'s words that each knows."""
    opened = projects.opened_by(runtime, key)
    return [_detected(guess) for guess in detection.detect(opened, _parse(fields, Sample).texts)]


def _detected(guess: detection.Guess) -> dict[str, Any]:
    return {"language": guess.language, "confidence": round(100 * guess.known, 1)}


@router.post("/translate", openapi_extra=_taking(Query))
def translate(key: Reader, fields: Fields, runtime: RuntimeOf) -> dict[str, Any]:
    """Translate `q`, a text or a list of texts, from `source` to `target`."""
    query = _parse(fields, Query)
    try:
        project = _project_for(runtime, key, query)
    except InputError:
        if (query.source, query.target, query.texts) == WEBLATE_CHECK:
            return {"translatedText": query.q}
        raise
    translation.reach(project, query.position)
    lists = _translated(project, query)
    return lists if isinstance(query.q, list) else {name: one for name, [one] in lists.items()}


def _project_for(runtime: Runtime, key: Key, query: Query) -> Project:
    source = query.source
    if source == AUTO and not query.project:
        opened = projects.opened_by(runtime, key)
        source = detection.source_language(opened, query.texts, query.target) or source
    return projects.serving(runtime, key, source, query.target, query.project)


def _translated(project: Project, query: Query) -> dict[str, list[Any]]:
    """Each field of the response, with an item for each text."""
    texts, count = query.texts, query.alternatives
    method = translation.translate_html if query.format == "html" else translation.translate
    lists: dict[str, list[Any]] = {"translatedText": method(project, texts)}
    if count:
        lists["alternatives"] = [
            [each.text for each in assistance.alternatives(project, text, count + 1)[1:]]
            if query.format != "html"
            else []
            for text in texts
        ]
    if query.source == AUTO:
        lists["detectedLanguage"] = [_detected(detection.guesses(project, texts)[0])] * len(texts)
    return lists


@router.post("/suggest", openapi_extra=_taking(Suggestion))
def suggest(
    key: Editor,
    fields: Fields,
    runtime: RuntimeOf,
    idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
) -> dict[str, Any]:
    """Learn that `q` translates as `s`. A retry with the same `id` changes nothing."""
    edit = _parse(fields, Suggestion)
    query = Query(edit.q, edit.source, edit.target, edit.project)
    project = _project_for(runtime, key, query)
    edit_id = translation.edit(project, edit.q, edit.s, edit.id or idempotency_key)
    broken = [term._asdict() for term in glossary.broken_by(project, edit.q, edit.s)]
    return {"success": True, "id": edit_id, "position": edit_id, "broken_terms": broken}
