"""Commands to read answers, and to rule on them."""

from collections.abc import Callable
from typing import Any

import click

from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.output import json_option, print_fields, print_json, say
from crowdmt_streams.cli.records import print_records
from crowdmt_streams.service import review, verdicts


def work_options(command: Callable[..., None]) -> Callable[..., None]:
    """The ways to name work, which reach the command as `verdicts.approve` takes them."""
    for option in (
        click.option("--rater", help="All of this worker's rating pages."),
        click.option("--grant", "grants", type=int, multiple=True, help="A rating page."),
        click.option("--worker", help="All of this worker's translations."),
        click.argument("answers", nargs=-1, type=int, metavar="[ANSWER]..."),
    ):
        command = option(command)
    return command


@cli.command()
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@click.option(
    "--below",
    type=click.FloatRange(0, 1),
    help="The confidence to list under.  [default: that at which buying stops]",
)
@json_option
def doubtful(limit: int, below: float | None, as_json: bool) -> None:
    """List the least certain translations, each with its answers."""
    sentences = review.doubtful(open_project(), limit, below)
    if as_json:
        print_json(sentences)
        return
    for sentence in sentences:
        _print_sentence(sentence)
        click.echo()
    say(
        "Settle one with `crowdmt choose`."
        if sentences
        else "No finished translation is in doubt. `crowdmt tasks list` shows those still open."
    )


@cli.command()
@click.argument("sentence_id", required=False)
@click.option("--worker", help="This worker's latest answers instead.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@json_option
def answers(sentence_id: str | None, worker: str | None, limit: int, as_json: bool) -> None:
    """Show a sentence's answers, or a worker's."""
    if worker is not None and sentence_id is None:
        found = review.answers_by(open_project(), worker, limit)
        print_records(found, ["answer", "status", "weight", "source", "translation"], as_json)
    elif sentence_id is not None and worker is None:
        (print_json if as_json else _print_sentence)(review.sentence(open_project(), sentence_id))
    else:
        raise click.UsageError("Give either a sentence's id or --worker.")


def _print_sentence(sentence: review.Sentence) -> None:
    shown = ("sentence_id", "source", "translation", "confidence")
    print_fields({name.replace("_", " "): getattr(sentence, name) for name in shown})
    print_records(sentence.answers, ["answer", "worker", "status", "weight", "translation"], False)


@cli.command()
@click.argument("sentence_id")
@click.argument("translation", required=False)
@click.option("--answer", type=int, help="Take the answer with this number.")
@click.option("--clear", is_flag=True, help="Leave the sentence to the crowd again.")
def choose(sentence_id: str, translation: str | None, answer: int | None, clear: bool) -> None:
    """Settle a sentence with one of its answers, or with your own TRANSLATION."""
    if (translation is not None) + (answer is not None) + clear != 1:
        raise click.UsageError("Give one of a translation, --answer and --clear.")
    review.choose(open_project(), sentence_id, translation if answer is None else answer)
    say(f"Left {sentence_id} to the crowd." if clear else f"Settled {sentence_id}.")


@cli.command()
@work_options
def approve(**work: Any) -> None:
    """Approve answers by their numbers. It lifts a rejection, and pays for unpaid late work."""
    say(verdicts.approve(open_project(), **work).summary)


@cli.command()
@work_options
@click.option("--reason", required=True, help="What the worker is told.")
def reject(reason: str, **work: Any) -> None:
    """Reject answers by their numbers. They stop counting, and pay still owed is taken back."""
    say(verdicts.reject(open_project(), reason, **work).summary)
