"""Files into a project, and its corpus out."""

import codecs
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, Field

from crowdmt.errors import InputError
from crowdmt.formats.options import ReadOptions
from crowdmt.mt.origin import Origin
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import dashboard, export, glossary, history, uploads
from crowdmt_streams.service.imports import EmptyImportError
from crowdmt_streams.topology import Topic
from crowdmt_streams.web.lead.fields import PAGE_ROWS, Name, Number, Token
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.shapes import shape
from crowdmt_streams.web.transfers import UPLOAD_ROUTE, FileName, Upload, download

router = APIRouter(tags=["data"])

Content = Literal["pairs", "answers", "dev", "test", "glossary"]
Format = Literal["xlsx", "csv", "tsv", "jsonl", "tmx", "xlf", "xlf2", "po", "tbx", "zip"]
OriginName = Literal["corpus", "crowd", "lead", "edit"]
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
    encoding: Annotated[str, Query(pattern=r"^[A-Za-z0-9_ .:-]{1,40}$")] = "utf-8",
    source_column: Column = None,
    translation_column: Column = None,
    worker_column: Column = None,
    sentence_id_column: Column = None,
    split: Annotated[bool | None, Query(description="Cut plain text into sentences.")] = None,
) -> ReadOptions:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; try cp1252 or utf-16") from None
    columns = {
        "source": source_column,
        "target": translation_column,
        "worker": worker_column,
        "sentence_id": sentence_id_column,
    }
    chosen = {field: column for field, column in columns.items() if column}
    created = opened.created
    return ReadOptions(encoding, created.source_language, created.target_language, chosen, split)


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
    second = body.with_name("second " + second_name.encode()[-200:].decode(errors="ignore"))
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
        skipped = "".join(f"; skipped {n:,} ({cause})" for cause, n in options.skipped.items())
        raise InputError(f"{error}{skipped}") from None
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


@router.get(f"{PREFIX}/export", response_class=FileResponse)
def export_file(
    opened: AdminProject,
    content: Content = "pairs",
    format: Annotated[Format, Query(description="`zip` is two line-aligned text files.")] = "csv",
    origin: Annotated[list[OriginName] | None, Query(description="For pairs alone.")] = None,
    min_confidence: Annotated[float, Query(ge=0, le=1, description="Of the crowd's picks.")] = 0,
) -> Response:
    """The best pairs, every answer, the dev or test pairs that were bought, or the glossary."""
    origins = [Origin[name.upper()] for name in origin or ()]

    def write(out: Path, target_out: Path | None = None) -> None:
        if content == "glossary":
            export.write_glossary(opened, out)
        elif content == "answers":
            export.write_answers(opened, out, target_out)
        else:
            held_out = None if content == "pairs" else content
            export.write(opened, out, target_out, origins, min_confidence, held_out)

    def write_zip(out: Path) -> None:
        sides = [out.with_name(f"{out.stem}.{side}.txt") for side in ("source", "target")]
        write(*sides)
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for side in sides:
                archive.write(side, side.name)

    if (content, format) == ("glossary", "zip"):
        raise InputError("a glossary is one file: choose TBX or a table")
    return download(f"{opened.name}-{content}.{format}", write_zip if format == "zip" else write)


@router.get("/p/{project}/data", include_in_schema=False)
def data_page(
    request: Request,
    opened: AdminProject,
    before: Annotated[int | None, Query(ge=1, lt=2**53)] = None,
) -> Response:
    changes = history.history(opened, PAGE_ROWS + 1, before)
    return page(
        request,
        "lead/data.html",
        opened,
        counts=dashboard.counts(opened),
        changes=changes[:PAGE_ROWS],
        has_older=len(changes) > PAGE_ROWS,
        before=before,
        # With no term ever set, the page need not wait for the translator.
        terms=glossary.terms(opened) if opened.journal.last(Topic.ENGINE) else [],
        origins=get_args(OriginName),
    )
