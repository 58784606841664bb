"""The JSON API for translating, editing, and auditing a translation."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from crowdmt.limits import MAX_ID_CHARACTERS
from crowdmt_streams.service import assistance, audit, glossary, history, translation
from crowdmt_streams.service.keys import Role
from crowdmt_streams.web.access import Editor
from crowdmt_streams.web.opening import PREFIX, EditProject, ReadProject

MAX_HISTORY = 1000

router = APIRouter(prefix=PREFIX, tags=["translating"])

RetryId = Annotated[
    str | None,
    Field(max_length=MAX_ID_CHARACTERS, description="A retry with the same id changes nothing."),
]


class Texts(BaseModel):
    texts: list[str]


class Translations(BaseModel):
    translations: list[str]


class Segment(BaseModel):
    text: str


class AlternativesQuery(Segment):
    count: int = 5


class MatchesQuery(Segment):
    count: int = 3
    threshold: float = Field(0.5, ge=0, le=1)


class CompletionQuery(Segment):
    prefix: str


class ExplanationQuery(Segment):
    pairs_per_phrase: int = 5


class Edit(BaseModel):
    source: str
    target: str
    id: RetryId = None


class Term(BaseModel):
    source: str
    target: str | None = Field(description="Null means do not translate.")


class Written(BaseModel):
    id: int = Field(description="What `undo` takes.")
    position: int = Field(description="What a later read can wait for.")


class Edited(Written):
    broken_terms: list[Term] = Field(description="The glossary entries that the edit breaks.")


class Correction(BaseModel):
    links: list[tuple[int, int]]
    id: RetryId = None


class Undo(BaseModel):
    id: str | int


@router.post("/translate")
def translate(opened: ReadProject, body: Texts) -> Translations:
    """One translation for each text, which may hold many sentences."""
    translation.check_request(body.texts)
    return Translations(translations=translation.translate(opened, body.texts))


@router.post("/alternatives")
def alternatives(opened: ReadProject, body: AlternativesQuery) -> list[assistance.Alternative]:
    """The best translations, best first, with a confidence from 0 to 1 for each word."""
    return assistance.alternatives(opened, body.text, body.count)


@router.post("/complete")
def complete(opened: ReadProject, body: CompletionQuery) -> Segment:
    """A whole translation that starts with `prefix`."""
    return Segment(text=assistance.complete(opened, body.text, body.prefix))


@router.post("/matches")
def matches(opened: EditProject, body: MatchesQuery) -> list[assistance.Match]:
    """The learned pairs whose source is most like the text."""
    return assistance.matches(opened, body.text, body.count, body.threshold)


@router.post("/explain")
def explain(opened: EditProject, body: ExplanationQuery) -> audit.Explanation:
    """The translation, the phrase pairs that made it, and training pairs behind each."""
    return audit.explain(opened, body.text, body.pairs_per_phrase)


@router.post("/phrases")
def phrases(opened: EditProject, body: Segment) -> list[audit.PhrasePair]:
    """The phrase table for every run of words in the text."""
    return audit.phrase_pairs(opened, body.text)


@router.post("/choices")
def choices(opened: EditProject, body: ExplanationQuery) -> list[audit.Choice]:
    """The likeliest translations of one whole phrase, and training pairs behind each."""
    return audit.choices(opened, body.text, body.pairs_per_phrase)


@router.get("/pairs/{pair}/alignment")
def alignment(opened: EditProject, pair: str) -> audit.Alignment:
    """A learned pair's words, and the links between them."""
    return audit.alignment(opened, pair)


@router.put("/pairs/{pair}/alignment")
def correct(opened: EditProject, pair: str, body: Correction) -> Written:
    """Replace all of a pair's links. No realignment overrides them."""
    position = audit.correct(opened, pair, body.links, body.id)
    return Written(id=position, position=position)


@router.post("/edits")
def edit(opened: EditProject, body: Edit) -> Edited:
    """Learn a post-edit. One that breaks the glossary is kept, and pointed out."""
    position = translation.edit(opened, body.source, body.target, body.id)
    broken = glossary.broken_by(opened, body.source, body.target)
    return Edited(
        id=position, position=position, broken_terms=[Term(**t._asdict()) for t in broken]
    )


@router.get("/history")
def changes(
    opened: EditProject,
    limit: Annotated[int, Query(ge=1, le=MAX_HISTORY)] = 50,
    before: Annotated[int | None, Query(ge=1)] = None,
) -> list[history.Change]:
    """Imports, edits and other changes, newest first."""
    return history.history(opened, limit, before)


@router.post("/undo")
def undo(key: Editor, opened: EditProject, body: Undo) -> history.Undoing:
    """Take back a change, or one pair. An editor may undo only edits and corrections."""
    is_editors = history.topic_of(opened, body.id) in history.EDITORS_TOPICS
    if not is_editors and not key.has_role(Role.ADMIN):
        raise HTTPException(403, "only an admin can undo more than edits and corrections")
    return history.undo(opened, body.id)
