"""Commands for human evaluation."""

from itertools import islice
from pathlib import Path
from typing import Any

import click
import msgspec

from crowdmt.evaluation.protocols import DEFAULT_METHOD, DEFAULT_PROTOCOL, METHODS, PROTOCOLS
from crowdmt.formats.lines import read_aligned
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_expert_scores, read_qualification, read_ratings
from crowdmt.formats.storage import write_bytes
from crowdmt.formats.table import write_table
from crowdmt.pay.money import parse
from crowdmt_streams.cli import budget
from crowdmt_streams.cli.app import cli, open_project, open_runtime
from crowdmt_streams.cli.files import (
    INPUT_FILE,
    OUTPUT_FILE,
    Reading,
    encoding_option,
    reading_options,
    report_import,
)
from crowdmt_streams.cli.output import json_option, print_fields, print_json, print_table, say
from crowdmt_streams.events.evaluation import MAX_ROUNDS
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaign_report, campaigns, rated, raters
from crowdmt_streams.service.campaign_report import TABLES
from crowdmt_streams.service.languages import pair_of


@cli.group()
def campaign() -> None:
    """Have people compare translation systems."""


@campaign.command()
@click.argument("name")
@click.option("--source", type=INPUT_FILE, help="The sentences to rate, one to a line.")
@click.option(
    "--system", "systems", multiple=True, metavar="[NAME=]FILE", help="A system's output."
)
@click.option(
    "--translator",
    "moments",
    multiple=True,
    metavar="WHEN",
    help="This project's translator: now, at a date or time, or at a position in the journal.",
)
@click.option(
    "--reference", "references", multiple=True, type=INPUT_FILE, help="For BLEU and chrF."
)
@click.option(
    "--protocol", type=click.Choice(list(PROTOCOLS)), help=f"[default: {DEFAULT_PROTOCOL}]"
)
@click.option("--pay", default="0", metavar="AMOUNT", help="For each translation rated.")
@click.option(
    "--rounds",
    type=click.IntRange(1, MAX_ROUNDS),
    default=3,
    help="The most raters a sentence gets.",
)
@click.option(
    "--controls",
    "control_share",
    type=click.FloatRange(0, 1),
    default=0.25,
    show_default=True,
    help="The share of pages that have a control item.",
)
@click.option(
    "--qualification", type=INPUT_FILE, help="A test: a table of source, translation and score."
)
@click.option("--question", "questions", multiple=True, help="For the closing questionnaire.")
@click.option("--exhaustive", is_flag=True, help="Rate every page in full, even once settled.")
@click.option("--lower-is-better", is_flag=True, help="Imported scores are ranks or error counts.")
@encoding_option
def create(
    name: str,
    source: Path | None,
    systems: tuple[str, ...],
    moments: tuple[str, ...],
    references: tuple[Path, ...],
    pay: str,
    qualification: Path | None,
    exhaustive: bool,
    encoding: str,
    **design: Any,
) -> None:
    """Start a campaign. With a name alone, it takes ratings collected elsewhere."""
    design |= {"pay": parse(pay), "adaptive": not exhaustive}
    if not source and (systems or moments or references or qualification or design["pay"]):
        raise click.UsageError("give the sentences to rate too, with --source FILE")
    project = open_project(refresh=bool(moments))
    if qualification:
        rows = read_qualification(qualification, ReadOptions(encoding, *pair_of(project)))
        design["qualification"] = campaigns.qualification(rows, str(qualification))
    texts = _texts(project, source, systems, moments, references, encoding) if source else None
    if not campaigns.create(project, name, texts, **design):
        say(f"{name} exists already; nothing changed.")
    elif texts:
        say(f"Created {name}. Invite raters with `crowdmt invite create --campaign {name}`.")
        budget.warn(project)
    else:
        say(f"Created {name}. Add ratings with `crowdmt campaign import`.")


def _texts(
    project: Project,
    source: Path,
    systems: tuple[str, ...],
    moments: tuple[str, ...],
    references: tuple[Path, ...],
    encoding: str,
) -> campaigns.Texts:
    named = [
        (Path(given).name, given)
        if Path(given).exists() or "=" not in given
        else given.split("=", 1)
        for given in systems
    ]
    paths = [source, *references, *(Path(path) for _, path in named)]
    rows = list(islice(read_aligned(paths, encoding), campaigns.MAX_SEGMENTS + 1))
    sources, *others = [[row[place] for row in rows] for place in range(len(paths))]
    outputs = list(zip((name for name, _ in named), others[len(references) :], strict=True))
    return campaigns.gather_texts(project, sources, outputs, moments, others[: len(references)])


@campaign.command("import")
@click.argument("name")
@click.argument("file", type=INPUT_FILE)
@json_option
@reading_options
def import_ratings(name: str, file: Path, as_json: bool, reading: Reading) -> None:
    """Add ratings collected elsewhere: a table of segment_id, system, rater and score."""
    project = open_project(refresh=False)
    options = reading(project)
    imported = campaigns.import_ratings(project, name, read_ratings(file, options), file.name)
    report_import(file.name, imported, "ratings", options, as_json)


@campaign.command()
@click.argument("name")
@click.option("--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, show_default=True)
@click.option("--experts", type=INPUT_FILE, help="A table of segment_id, system and score.")
@click.option("--table", type=click.Choice(list(TABLES)), default="systems", show_default=True)
@click.option(
    "-o", "--output", type=OUTPUT_FILE, help="The report as .html or .json, or the table as .csv."
)
@json_option
@reading_options
def report(
    name: str,
    method: str,
    experts: Path | None,
    table: str,
    output: Path | None,
    as_json: bool,
    reading: Reading,
) -> None:
    """Show the ranking, and whether the campaign can stop."""
    project = open_project()
    scores = read_expert_scores(experts, reading(project)) if experts else None
    result = campaign_report.report(project, name, method, scores)
    if output:
        _write_report(output, result, table)
    if as_json:
        print_json(result)
    elif not output:
        rows = [dict(row) for row in campaign_report.table(result, table)]
        for row in rows:
            row |= {p: f"{row[p]:.3f}" for p in ("bleu_p", "chrf_p") if row.get(p) is not None}
        print_table(rows, TABLES[table])
        if result.experts:
            click.echo("\nAgainst the experts:")
            print_fields(msgspec.to_builtins(result.experts))
    say(result.verdict)


def _write_report(output: Path, result: campaign_report.Report, table: str) -> None:
    from crowdmt_streams.service import campaign_page

    match output.suffix.lower():
        case ".json":
            write_bytes(output, msgspec.json.encode(result))
        case ".html" | ".htm":
            write_bytes(output, campaign_page.document(result).encode())
        case _:
            write_table(output, TABLES[table], campaign_report.table(result, table))


@campaign.command("list")
@json_option
def list_campaigns(as_json: bool) -> None:
    """Show every campaign, and its best system so far."""
    summaries = campaigns.listing(open_project())
    if as_json:
        print_json(summaries)
        return
    rows = [
        msgspec.structs.asdict(row) | {"best": row.systems[0].system if row.systems else None}
        for row in summaries
    ]
    print_table(rows, ["campaign", "protocol", "status", "ratings", "can_stop", "best"])


@campaign.command()
@click.argument("name")
@click.argument("out", type=OUTPUT_FILE)
@click.option("--questionnaire", is_flag=True, help="Write raters' closing answers instead.")
def export(name: str, out: Path, questionnaire: bool) -> None:
    """Write the raw ratings, as .csv, .tsv, .xlsx or .jsonl."""
    project = open_project()
    if questionnaire:
        answers = raters.questionnaires(open_runtime().registry, project, name)
        count = write_table(out, raters.QUESTIONNAIRE_COLUMNS, answers)
    else:
        count = write_table(out, rated.COLUMNS, rated.export(project, name))
    say(f"Wrote {count:,} rows to {out}.")


@campaign.command()
@click.argument("rater")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def pages(rater: str, limit: int, as_json: bool) -> None:
    """Show a rater's latest pages, in any campaign: what they saw, and what they gave."""
    found = rated.pages(open_project(), rater, limit)
    if as_json:
        print_json(found)
        return
    for page in found:
        _print_page(page)
    say("Reject one with `crowdmt reject --grant`." if found else f"{rater} has rated no page.")


def _print_page(page: rated.RatedPage) -> None:
    shown = ("grant", "campaign", "seconds", "paid", "passed", "rejection")
    print_fields({name: value for name in shown if (value := getattr(page, name)) is not None})
    rows = [
        msgspec.structs.asdict(given) | {"systems": ", ".join(given.systems)}
        for given in page.ratings
    ]
    about = ["kind", "systems"] if page.passed is None else ["expected"]
    print_table(rows, ["score", *about, "source", "translation"])
    click.echo()


@campaign.command()
@click.argument("name")
def close(name: str) -> None:
    """Give out no more pages. Those under way are still taken and paid for."""
    campaigns.switch(open_project(refresh=False), name, opened=False)
    say(f"Closed {name}.")


@campaign.command("open")
@click.argument("name")
def reopen(name: str) -> None:
    """Give out the remaining pages of a closed or settled campaign."""
    campaigns.switch(open_project(refresh=False), name, opened=True)
    say(f"Opened {name}.")
