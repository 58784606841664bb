"""Commands that look into one translation, and mend what is behind it."""

import re

import click

from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.output import json_option, print_json, print_lines, print_table, say


@cli.command()
@click.argument("text")
@click.option("-n", "--count", default=5, show_default=True, help="How many to list.")
@json_option
def alternatives(text: str, count: int, as_json: bool) -> None:
    """List the best translations of TEXT, with a confidence for each word."""
    from crowdmt_streams.service import assistance

    found = assistance.alternatives(open_project(), text, count)
    if as_json:
        print_json(found)
        return
    print_table([vars(each) for each in found], ["score", "text"])
    print_lines([""])
    rows = [{"word": word.text, "confidence": word.confidence} for word in found[0].words]
    print_table(rows, ["word", "confidence"])


@cli.command()
@click.argument("text")
@click.option("-n", "--count", default=3, show_default=True, help="How many to list.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="The lowest similarity.",
)
@json_option
def matches(text: str, count: int, threshold: float, as_json: bool) -> None:
    """List the learned pairs whose source is most like TEXT."""
    from crowdmt_streams.service import assistance

    found = assistance.matches(open_project(), text, count, threshold)
    if as_json:
        print_json(found)
    else:
        rows = [vars(match.pair) | {"similarity": match.similarity} for match in found]
        print_table(rows, ["similarity", "id", "origin", "source", "target"])


@cli.command()
@click.argument("text")
@click.argument("prefix")
@json_option
def complete(text: str, prefix: str, as_json: bool) -> None:
    """Translate TEXT so that the translation starts with PREFIX."""
    from crowdmt_streams.service import assistance

    completed = assistance.complete(open_project(), text, prefix)
    if as_json:
        print_json({"text": completed})
    else:
        print_lines([completed])


@cli.command()
@click.argument("text")
@click.option("--pairs", default=3, show_default=True, help="Training pairs for each phrase.")
@json_option
def explain(text: str, pairs: int, as_json: bool) -> None:
    """Show the phrase pairs that translate TEXT, and the training pairs behind each."""
    from crowdmt_streams.service import audit

    explanation = audit.explain(open_project(), text, pairs)
    if as_json:
        print_json(explanation)
        return
    rows = []
    for phrase in explanation.phrases:
        behind = [(pair.id, f"{pair.source} -> {pair.target}") for pair in phrase.pairs]
        cells: tuple[str, ...] = (phrase.source, phrase.target, phrase.basis)
        for pair in behind or [("", "")]:
            rows.append((*cells, *pair))
            cells = ("", "", "")
    columns = ["source", "target", "basis", "pair", "learned_from"]
    print_lines([explanation.text, ""])
    print_table([dict(zip(columns, row, strict=True)) for row in rows], columns)


@cli.command()
@click.argument("text")
@json_option
def phrases(text: str, as_json: bool) -> None:
    """Show the phrase table for every run of words in TEXT."""
    from crowdmt_streams.service import audit

    found = audit.phrase_pairs(open_project(), text)
    if as_json:
        print_json(found)
    else:
        print_table([vars(pair) for pair in found], ["source", "target", "count", "probability"])


@cli.command()
@click.argument("pair_id", metavar="PAIR")
@click.option("--set", "links", metavar="'0-0 1-2'", help="Replace all of its links with these.")
@json_option
def alignment(pair_id: str, links: str | None, as_json: bool) -> None:
    """Show which words of a learned pair are linked, or correct them.

    PAIR is an id from `explain` or `export`. A link is a source and a target word's numbers.
    """
    from crowdmt_streams.service import audit

    project = open_project()
    if links is not None:
        correction = audit.correct(project, pair_id, map(_link, links.split()))
        say(f"Saved correction {correction}.")
    shown = audit.alignment(project, pair_id)
    if as_json:
        print_json(shown)
        return
    targets = [f"{j}:{word}" for j, word in enumerate(shown.target_words)]
    rows = [
        {
            "source": f"{i}:{word}",
            "linked_to": " ".join(targets[j] for k, j in shown.links if k == i),
        }
        for i, word in enumerate(shown.source_words)
    ]
    if unlinked := sorted(set(range(len(targets))) - {j for _, j in shown.links}):
        rows.append({"source": "(none)", "linked_to": " ".join(targets[j] for j in unlinked)})
    print_table(rows, ["source", "linked_to"])
    print_lines(["", " ".join(f"{i}-{j}" for i, j in shown.links)])


def _link(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", text)):
        raise click.BadParameter(f"{text!r} is not a link such as 0-2", param_hint="--set")
    return int(match[1]), int(match[2])
