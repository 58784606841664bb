"""The post-edit desk: its pages, and the JSON API for documents."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, Field

from crowdmt_streams.service import desk, documents
from crowdmt_streams.web.opening import PREFIX, EditProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.transfers import UPLOAD_ROUTE, Encoding, Upload, download
from crowdmt_streams.web.translating import RetryId, Term

DOCUMENTS = f"{PREFIX}/documents"
DOCUMENTS_PER_PAGE = 30
SEGMENTS_PER_PAGE = 25
MAX_LISTED = 200

router = APIRouter(tags=["documents"])


def _listed(opened: EditProject, document: int) -> int:
    try:
        documents.check_listed(opened, document)
    except documents.UnknownDocumentError as error:
        raise HTTPException(404, str(error)) from None
    return document


Listed = Annotated[int, Depends(_listed)]
Number = Annotated[int, Query(ge=1)]
Limit = Annotated[int, Query(ge=1, le=MAX_LISTED)]
Before = Annotated[int | None, Query(ge=1, description="Only documents with a lower id.")]


class Pasted(BaseModel):
    text: str
    title: str | None = Field(None, max_length=100)


class Details(BaseModel):
    document: documents.Summary
    first_unconfirmed: int | None
    drafts: int
    strays: list[desk.Stray] = Field(description="Edits of segments that are now cut otherwise.")


class Draft(BaseModel):
    target: str | None = Field(description="Null discards the draft.")


class Confirmation(BaseModel):
    target: str
    id: RetryId = None


class SegmentSaved(BaseModel):
    segment: desk.Row
    confirmed: int = Field(description="How many of the document's segments are.")
    broken_terms: list[Term]
    position: int


def _answer(saved: desk.Saved) -> SegmentSaved:
    return SegmentSaved.model_validate(saved, from_attributes=True)


@router.get(DOCUMENTS)
def list_documents(
    opened: EditProject, limit: Limit = DOCUMENTS_PER_PAGE, before: Before = None
) -> list[documents.Summary]:
    """Saved documents, newest first."""
    return documents.listing(opened, limit, before)


@router.post(DOCUMENTS)
def paste_document(opened: EditProject, body: Pasted) -> documents.Summary:
    """Save plain text as a document."""
    return documents.add_text(opened, body.text, body.title)


@router.post(f"{DOCUMENTS}/upload", **UPLOAD_ROUTE)
def upload_document(opened: EditProject, encoding: Encoding, file: Upload) -> documents.Summary:
    """Save a text, HTML, XLIFF or PO file. The same file again gives the same document."""
    return documents.add_file(opened, file, encoding)


@router.get(f"{DOCUMENTS}/{{document}}")
def document_details(opened: EditProject, listed: Listed) -> Details:
    """How far a document has got."""
    return Details(
        document=documents.summary(opened, listed),
        first_unconfirmed=desk.first_unconfirmed(opened, listed),
        drafts=desk.draft_count(opened, listed),
        strays=desk.strays(opened, listed),
    )


@router.delete(f"{DOCUMENTS}/{{document}}", status_code=204)
def remove_document(opened: EditProject, listed: Listed) -> None:
    """Take a document off the list. What was learned from it stays."""
    documents.remove(opened, listed)


@router.get(f"{DOCUMENTS}/{{document}}/segments")
def document_segments(
    opened: EditProject, listed: Listed, start: Number = 1, count: Limit = SEGMENTS_PER_PAGE
) -> list[desk.Row]:
    """Segments, numbered from 1. Untouched ones are translated afresh."""
    return desk.rows(opened, listed, start, count)


@router.put(f"{DOCUMENTS}/{{document}}/segments/{{number}}/draft")
def save_draft(opened: EditProject, listed: Listed, number: int, body: Draft) -> SegmentSaved:
    """Keep what has been typed, without learning it."""
    return _answer(desk.save_draft(opened, listed, number, body.target))


@router.put(f"{DOCUMENTS}/{{document}}/segments/{{number}}")
def confirm_segment(
    opened: EditProject, listed: Listed, number: int, body: Confirmation
) -> SegmentSaved:
    """Confirm a segment. It is learned, in place of any earlier confirmation of it."""
    return _answer(desk.confirm(opened, listed, number, body.target, body.id))


@router.get(f"{DOCUMENTS}/{{document}}/download", response_class=FileResponse)
def download_document(opened: EditProject, listed: Listed) -> Response:
    """The translation, in the document's own format."""
    name, data = desk.translated(opened, listed)
    return download(name, lambda path: path.write_bytes(data))


@router.get("/p/{project}/desk", include_in_schema=False)
def desk_page(request: Request, opened: EditProject, before: Before = None) -> Response:
    found = documents.listing(opened, DOCUMENTS_PER_PAGE + 1, before)
    return page(
        request,
        "desk.html",
        opened,
        documents=found[:DOCUMENTS_PER_PAGE],
        has_older=len(found) > DOCUMENTS_PER_PAGE,
        max_bytes=documents.MAX_BYTES,
        max_segments=documents.MAX_SEGMENTS,
    )


@router.get("/p/{project}/desk/{document}", include_in_schema=False)
def document_page(
    request: Request, opened: EditProject, listed: Listed, at: int | None = None
) -> Response:
    details, total = document_details(opened, listed), len(documents.segments(opened, listed))
    at = max(min(at or details.first_unconfirmed or 1, total), 1)
    start = at - (at - 1) % SEGMENTS_PER_PAGE
    return page(
        request,
        "document.html",
        opened,
        **dict(details),
        rows=[vars(row) for row in desk.rows(opened, listed, start, SEGMENTS_PER_PAGE)],
        at=at,
        start=start,
        total=total,
        per_page=SEGMENTS_PER_PAGE,
    )
