"""The JSON API for what steers the translator: its glossary, held pairs and tuning."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from crowdmt_streams.events.tuning import Use
from crowdmt_streams.service import glossary, tuning
from crowdmt_streams.web.opening import PREFIX, AdminProject, ReadProject
from crowdmt_streams.web.translating import Term, Written

router = APIRouter(prefix=PREFIX, tags=["engine"])


class Upload(BaseModel):
    name: str = Field("request", max_length=200, description="How the history names it.")


class Terms(Upload):
    terms: list[Term]


class HeldPair(BaseModel):
    source: str
    references: list[str]


class HeldPairs(Upload):
    pairs: list[HeldPair]


class Import(Written):
    rows: int
    repeat: bool = Field(description="The same content was there already; nothing changed.")


class Requested(BaseModel):
    position: int


@router.get("/glossary")
def terms(opened: ReadProject) -> list[Term]:
    """Every glossary entry."""
    return [Term(**term._asdict()) for term in glossary.terms(opened)]


@router.post("/glossary")
def add_term(opened: AdminProject, body: Term) -> Written:
    """Add an entry, or replace the one with the same source."""
    position = glossary.add(opened, body.source, body.target)
    return Written(id=position, position=position)


@router.delete("/glossary")
def remove_term(opened: AdminProject, source: str) -> Written:
    """Remove an entry."""
    position = glossary.remove(opened, source)
    return Written(id=position, position=position)


@router.post("/glossary/import")
def import_terms(opened: AdminProject, body: Terms) -> Import:
    """Add many entries, all or none."""
    rows = ((term.source, term.target) for term in body.terms)
    imported = glossary.import_terms(opened, rows, body.name)
    return Import(**imported._asdict(), position=imported.id)


@router.get("/held/{use}")
def held(opened: AdminProject, use: Use) -> list[tuning.HeldPair]:
    """The dev or test pairs."""
    return tuning.held(opened, use)


@router.post("/held/{use}")
def hold(opened: AdminProject, use: Use, body: HeldPairs) -> Import:
    """Add dev or test pairs, which are never learned. It returns after the next checkpoint."""
    rows = ([pair.source, *pair.references] for pair in body.pairs)
    imported = tuning.hold(opened, use, rows, body.name)
    return Import(**imported._asdict(), position=imported.id)


@router.post("/tune", status_code=202)
def tune(opened: AdminProject) -> Requested:
    """Start a checkpoint now. It appears under `quality` with a later position."""
    return Requested(position=tuning.request_checkpoint(opened))


@router.get("/quality")
def quality(opened: AdminProject) -> list[tuning.Point]:
    """Every checkpoint, oldest first: the trial of new weights, and test scores."""
    return tuning.curve(opened)
