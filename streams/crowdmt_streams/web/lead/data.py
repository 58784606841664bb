"""The page of a project's data, and its corpus out. `uploads` takes files in."""

import zipfile
from pathlib import Path
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse, Response

from crowdmt.errors import InputError
from crowdmt.mt.origin import Origin
from crowdmt_streams.service import dashboard, export, glossary, history
from crowdmt_streams.web.lead.fields import PAGE_ROWS
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.transfers import download

router = APIRouter(tags=["data"])

Content = Literal["pairs", "answers", "dev", "test", "glossary"]
Format = Literal["xlsx", "csv", "tsv", "jsonl", "tmx", "xlf", "xlf2", "po", "tbx", "zip"]
OriginName = Literal["corpus", "crowd", "lead", "edit"]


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
        terms=glossary.terms(opened),
        origins=get_args(OriginName),
    )
