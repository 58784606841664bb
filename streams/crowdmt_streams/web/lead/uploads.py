"""Files into a project: how they are read, a preview, and the import with its progress."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from crowdmt.errors import InputError
from crowdmt.formats.options import ReadOptions, skipped_clause
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import uploads
from crowdmt_streams.service.imports import EmptyImportError
from crowdmt_streams.service.languages import pair_of
from crowdmt_streams.web.lead.fields import Name, Number, Token
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.shapes import shape
from crowdmt_streams.web.transfers import UPLOAD_ROUTE, Encoding, FileName, Upload, shortened

router = APIRouter(tags=["data"])

Column = Annotated[Name | None, Query(description="A header, or a number counted from 1.")]


class Taken(BaseModel):
    id: int = Field(description="What `undo` takes.")
    rows: int
    things: str = Field(description="What the rows are, such as `sentences`.")
    repeat: bool = Field(description="The same content was there already; nothing changed.")
    skipped: dict[str, int] = Field(description="How many rows were left out, by cause.")
    remarks: list[str]


class Progress(BaseModel):
    step: str = "Waiting"
    done: int = 0
    total: int = Field(default=0, description="0 where it is not known.")


_under_way: dict[tuple[Project, str | None], Progress] = {}
_watched: ContextVar[Progress | None] = ContextVar("watched", default=None)


def _report(step: str, done: int, total: int) -> None:
    if progress := _watched.get():
        progress.step, progress.done, progress.total = step, done, total


@contextmanager
def _watching(project: Project, ticket: str | None) -> Iterator[None]:
    """A project has one progress callback for all threads, so each finds its own upload."""
    project.progress = _report
    _under_way[project, ticket] = progress = Progress()
    _watched.set(progress)
    try:
        yield
    finally:
        _under_way.pop((project, ticket), None)


def _options(
    opened: AdminProject,
    encoding: Encoding,
    source_column: Column = None,
    translation_column: Column = None,
    worker_column: Column = None,
    sentence_id_column: Column = None,
    split: Annotated[bool | None, Query(description="Cut plain text into sentences.")] = None,
) -> ReadOptions:
    columns = {
        "source": source_column,
        "target": translation_column,
        "worker": worker_column,
        "sentence_id": sentence_id_column,
    }
    chosen = {field: column for field, column in columns.items() if column}
    return ReadOptions(encoding, *pair_of(opened), chosen, split)


Options = Annotated[ReadOptions, Depends(_options)]


def _files(
    _: Options,
    body: Upload,
    second_name: Annotated[FileName | None, Query()] = None,
    second_at: Annotated[
        Number | None,
        Query(description="For two line-aligned files in one body: where the second begins."),
    ] = None,
) -> Iterator[list[Path]]:
    if second_name is None or second_at is None:
        if second_name is not None or second_at is not None:
            raise InputError("give `second_name` and `second_at` together")
        yield [body]
        return
    if second_at > body.stat().st_size:
        raise InputError("`second_at` is past the end of the body")
    # Of its name only the ending matters, and it must not be taken for the first file.
    second = body.with_name(f"second {shortened(second_name)}")
    with body.open("rb") as both, second.open("wb") as rest:
        both.seek(second_at)
        shutil.copyfileobj(both, rest)
    os.truncate(body, second_at)
    try:
        yield [body, second]
    except InputError as error:
        raise InputError(str(error).replace(str(second), second_name)) from None


Files = Annotated[list[Path], Depends(_files, scope="function")]


@router.post(
    f"{PREFIX}/uploads/{{kind}}/preview", response_model=shape(uploads.Preview), **UPLOAD_ROUTE
)
def preview(kind: uploads.Kind, options: Options, files: Files) -> uploads.Preview:
    """How the start of a file would be read. Nothing is stored."""
    return uploads.preview(kind, files, options)


@router.post(f"{PREFIX}/uploads/{{kind}}", **UPLOAD_ROUTE)
def upload(
    opened: AdminProject,
    kind: uploads.Kind,
    options: Options,
    files: Files,
    ticket: Annotated[Token, Query(description="A name to ask for its progress by.")] = None,
) -> Taken:
    """Import the body as a file, whole or not at all. It returns once the models follow."""
    try:
        with _watching(opened, ticket):
            imported = uploads.take(opened, kind, files, options)
    except EmptyImportError as error:
        raise InputError(f"{error}{skipped_clause(options.skipped)}") from None
    return Taken(
        **imported._asdict(),
        things=uploads.READINGS[kind].things,
        skipped=options.skipped,
        remarks=options.remarks(),
    )


@router.get(f"{PREFIX}/upload-progress")
def upload_progress(opened: AdminProject, ticket: Name) -> Progress | None:
    """How far an import has got; null unless this server is working on it."""
    return _under_way.get((opened, ticket))
