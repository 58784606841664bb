"""The lead's JSON API for campaigns. A campaign's name may be any text, so it goes in the query."""

from decimal import Decimal
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, Field, ValidationError

from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import DEFAULT_METHOD, MAX_SYSTEMS, METHODS, PROTOCOLS
from crowdmt.evaluation.results import Agreement
from crowdmt.formats.lines import read_lines
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_expert_scores, read_qualification, read_ratings
from crowdmt.formats.table import write_table
from crowdmt.limits import MAX_ID_CHARACTERS
from crowdmt.pay.money import parse
from crowdmt_streams.events.evaluation import MAX_ROUNDS
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaign_page, campaign_report, campaigns, rated, raters
from crowdmt_streams.service.languages import pair_of
from crowdmt_streams.web.access import RuntimeOf
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.shapes import json_response, shape
from crowdmt_streams.web.transfers import UPLOAD_ROUTE, Encoding, Upload, download

MAX_DESIGN_BYTES = 200_000_000

router = APIRouter(prefix=f"{PREFIX}/campaigns", tags=["campaigns"])

Method = Annotated[str, Query(pattern=f"^({'|'.join(METHODS)})$")]
Table = Literal["ratings", "questionnaire", "systems", "segments", "raters", "metrics"]


class NamedLines(BaseModel):
    name: str
    lines: list[str]


class QualificationTest(BaseModel):
    source: str
    translations: list[str]
    scores: list[float] = Field(description="A professional's, one for each translation.")


class Design(BaseModel):
    """With a name alone, a campaign takes ratings that were collected elsewhere."""

    name: str = Field(max_length=MAX_ID_CHARACTERS)
    sources: list[str] | None = None
    systems: list[NamedLines] = Field([], description="Their output, in step with `sources`.")
    translator: list[Annotated[str, Field(max_length=40)]] = Field(
        [],
        max_length=MAX_SYSTEMS,
        description="This project's translator as systems: `now`, dates, times or positions.",
    )
    references: list[list[str]] = []
    protocol: str | None = Field(None, description=f"One of {', '.join(PROTOCOLS)}.")
    pay: Decimal = Field(Decimal(0), description="For each translation rated.")
    rounds: int = Field(3, ge=1, le=MAX_ROUNDS, description="The most raters a sentence gets.")
    control_share: float = Field(0.25, ge=0, le=1)
    adaptive: bool = Field(True, description="Whether it stops once the ranking is settled.")
    qualification: QualificationTest | None = None
    questions: list[str] = []
    lower_is_better: bool = False


class CampaignStarted(BaseModel):
    campaign: str
    repeat: bool = Field(description="The same campaign was there already; nothing changed.")


class Switch(BaseModel):
    open: bool


class RatingsImported(BaseModel):
    id: int = Field(description="What `undo` takes.")
    rows: int
    repeat: bool
    skipped: dict[str, int]


async def _design(request: Request, _: AdminProject) -> Design:
    """The body is large, so it is read only once the key is known to be good."""
    try:
        return Design.model_validate_json(await request.body())
    except ValidationError as error:
        faults = [{**fault, "loc": ("body", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None


def _known(opened: AdminProject, campaign: str) -> str:
    opened.sync()
    try:
        return campaigns.design_of(opened, campaign).campaign
    except campaigns.UnknownCampaignError as error:
        raise HTTPException(404, str(error)) from None


def _options(opened: AdminProject, encoding: Encoding) -> ReadOptions:
    return ReadOptions(encoding, *pair_of(opened))


Campaign = Annotated[str, Depends(_known)]
Options = Annotated[ReadOptions, Depends(_options)]

_DESIGN_SCHEMA = Design.model_json_schema(ref_template="#/components/schemas/{model}")
del _DESIGN_SCHEMA["$defs"]  # the upload routes' answers have put them among the components
_DESIGN_ROUTE: dict[str, Any] = {
    "max_body_size": MAX_DESIGN_BYTES,
    "openapi_extra": {"requestBody": {"content": {"application/json": {"schema": _DESIGN_SCHEMA}}}},
}


@router.get("", response_model=shape(list[campaigns.Summary]))
def list_campaigns(opened: AdminProject) -> Response:
    """Every campaign, with its latest ranking."""
    return json_response(campaigns.listing(opened))


@router.post("", **_DESIGN_ROUTE)
def create_campaign(
    opened: AdminProject, body: Annotated[Design, Depends(_design)]
) -> CampaignStarted:
    """Start a campaign."""
    design = body.model_dump(
        include={"protocol", "rounds", "control_share", "adaptive", "questions", "lower_is_better"}
    )
    if test := body.qualification:
        if len(test.scores) != len(test.translations):
            raise InputError("each translation of the test needs one score")
        rows = [(test.source, *row) for row in zip(test.translations, test.scores, strict=True)]
        design["qualification"] = campaigns.qualification(rows, "the test")
    is_new = campaigns.create(
        opened, body.name, _texts(opened, body), pay=parse(body.pay), **design
    )
    return CampaignStarted(campaign=body.name, repeat=not is_new)


def _texts(project: Project, design: Design) -> campaigns.Texts | None:
    systems = [(system.name, system.lines) for system in design.systems]
    if design.sources is not None:
        return campaigns.gather_texts(
            project, design.sources, systems, design.translator, design.references
        )
    if systems or design.translator or design.references or design.qualification or design.pay:
        raise InputError("give the sentences to rate too")
    return None


@router.post("/read-lines", **UPLOAD_ROUTE)
def read_campaign_lines(options: Options, file: Upload) -> NamedLines:
    """A text file's lines, for a new campaign. Nothing is stored."""
    lines = list(islice(read_lines(file, options.encoding), campaigns.MAX_SEGMENTS + 1))
    if len(lines) > campaigns.MAX_SEGMENTS:
        raise InputError(f"{file}: a campaign takes at most {campaigns.MAX_SEGMENTS:,} lines")
    return NamedLines(name=file.name, lines=lines)


@router.post("/read-test", **UPLOAD_ROUTE)
def read_campaign_test(options: Options, file: Upload) -> QualificationTest:
    """A table of source, translation and score, as a new campaign's test. Nothing is stored."""
    test = campaigns.qualification(read_qualification(file, options), file.name)
    return QualificationTest.model_validate(test, from_attributes=True)


@router.post("/switch")
def switch_campaign(opened: AdminProject, name: Campaign, body: Switch) -> Switch:
    """Close a campaign, or open it again. Pages under way are still taken and paid for."""
    campaigns.switch(opened, name, body.open)
    return body


@router.post("/ratings", **UPLOAD_ROUTE)
def import_ratings(
    opened: AdminProject, campaign: Campaign, options: Options, file: Upload
) -> RatingsImported:
    """Add ratings collected elsewhere: a table of segment_id, system, rater and score."""
    imported = campaigns.import_ratings(opened, campaign, read_ratings(file, options), file.name)
    return RatingsImported(**imported._asdict(), skipped=options.skipped)


@router.get("/report", response_model=shape(campaign_report.Report))
def report(opened: AdminProject, name: Campaign, method: Method = DEFAULT_METHOD) -> Response:
    """What `crowdmt campaign report --json` gives."""
    return json_response(campaign_report.report(opened, name, method))


@router.post("/experts", response_model=shape(Agreement), **UPLOAD_ROUTE)
def compare_with_experts(
    opened: AdminProject,
    campaign: Campaign,
    options: Options,
    file: Upload,
    method: Method = DEFAULT_METHOD,
) -> Response:
    """How the crowd agrees with a table of segment_id, system and score. Nothing is stored."""
    scores = read_expert_scores(file, options)
    return json_response(campaign_report.report(opened, campaign, method, scores).experts)


@router.get("/report.html", response_class=FileResponse)
def report_file(opened: AdminProject, name: Campaign, method: Method = DEFAULT_METHOD) -> Response:
    """The report as one file that needs nothing else."""
    html = campaign_page.document(campaign_report.report(opened, name, method))
    return download("report.html", lambda path: path.write_bytes(html.encode()))


@router.get("/export", response_class=FileResponse)
def export_campaign(
    opened: AdminProject,
    runtime: RuntimeOf,
    name: Campaign,
    table: Table = "ratings",
    ending: Literal["csv", "tsv", "xlsx", "jsonl"] = "csv",
    method: Method = DEFAULT_METHOD,
) -> Response:
    """The raw ratings, raters' closing answers, or a table of the report."""
    columns: tuple[str, ...]
    rows: list[Any]
    if table == "ratings":
        columns, rows = rated.COLUMNS, rated.export(opened, name)
    elif table == "questionnaire":
        columns = raters.QUESTIONNAIRE_COLUMNS
        rows = raters.questionnaires(runtime.registry, opened, name)
    else:
        columns = campaign_report.TABLES[table]
        rows = campaign_report.table(campaign_report.report(opened, name, method), table)
    return download(f"{table}.{ending}", lambda path: write_table(path, columns, rows))
