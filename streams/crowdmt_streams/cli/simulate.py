"""The command that rehearses a project on text that is already translated."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crowdmt.formats.lines import read_aligned, read_lines
from crowdmt.selection.names import STRATEGIES
from crowdmt_streams.cli.app import cli
from crowdmt_streams.cli.files import INPUT_FILE, OUTPUT_FILE, encoding_option
from crowdmt_streams.cli.output import ProgressBars, json_option, print_json, print_table, say

if TYPE_CHECKING:
    from crowdmt.simulation.experiment import Corpus, Plan

POSITIVE = click.IntRange(min=1)
PICTURES = (".png", ".svg", ".pdf")


def _writable(_context: click.Context, option: click.Parameter, path: Path) -> Path:
    """Checked now, so that a long run does not end in an error."""
    if option.name == "plot_file" and path.suffix.lower() not in PICTURES:
        raise click.BadParameter(f"the name must end in one of {', '.join(PICTURES)}")
    if not path.parent.is_dir():
        raise click.BadParameter(f"there is no directory {path.parent}")
    return path


@cli.command(context_settings={"show_default": True})
@click.argument("source_file", type=INPUT_FILE)
@click.argument("reference_file", type=INPUT_FILE)
@click.option(
    "--test", nargs=2, type=INPUT_FILE, help="Test source and reference; else some are held out."
)
@click.option(
    "--strategy", "strategies", multiple=True, type=click.Choice(STRATEGIES), default=STRATEGIES
)
@click.option("--seeds", type=POSITIVE, default=3, help="Runs of each strategy.")
@click.option("--rounds", type=POSITIVE, default=5)
@click.option(
    "--start",
    type=click.IntRange(min=0),
    help="Pairs to start from.  [default: 1,000, or a tenth of a small file]",
)
@click.option("--round-sentences", type=POSITIVE, help="Bought in a round.  [default: as --start]")
@click.option("--round-words", type=POSITIVE, help="Measure rounds in source words instead.")
@click.option(
    "--answers",
    type=click.IntRange(0, 20),
    default=3,
    help="Simulated answers for each sentence; 0 buys the reference itself.",
)
@click.option("--gamers", type=click.FloatRange(0, 1), default=0.0, help="The share who cheat.")
@click.option(
    "--price", type=click.FloatRange(0, 1e9), default=0.01, help="Per source word and answer."
)
@click.option("--target-text", type=INPUT_FILE, help="Fix the language model, from this text.")
@click.option("--for", "wanted", type=INPUT_FILE, help="Select for this source text.")
@click.option("--languages", nargs=2, help="Such as `es en`.  [default: the files' endings]")
@click.option("--lowercase", is_flag=True, help="Score without regard to case.")
@click.option("--table", is_flag=True, help="Compare ways of using the answers, not strategies.")
@click.option("--plot", "plot_file", type=OUTPUT_FILE, default="simulation.png", callback=_writable)
@click.option("--csv", "csv_file", type=OUTPUT_FILE, default="simulation.csv", callback=_writable)
@encoding_option
@json_option
def simulate(
    source_file: Path,
    reference_file: Path,
    test: tuple[Path, Path] | None,
    strategies: tuple[str, ...],
    seeds: int,
    target_text: Path | None,
    wanted: Path | None,
    languages: tuple[str, str] | None,
    table: bool,
    plot_file: Path,
    csv_file: Path,
    encoding: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Rehearse the loop with simulated workers, and plot quality against words and money.

    It needs no project, and changes none.
    """
    from crowdmt.simulation.experiment import Plan, compare_answers, split

    def pairs(*files: Path) -> list[tuple[str, str]]:
        return [(source, target) for source, target in read_aligned(files, encoding)]

    corpus = split(pairs(source_file, reference_file), pairs(*test) if test else None)
    plan = Plan(
        target_text=list(read_lines(target_text, encoding)) if target_text else (),
        wanted=list(read_lines(wanted, encoding)) if wanted else (),
        languages=languages or (source_file.suffix[1:], reference_file.suffix[1:]),
        **settings,
    )
    say(
        f"Simulating on {len(corpus.training):,} pairs, and testing on {len(corpus.test):,}; left "
        f"out {corpus.blank:,} blank pairs and {corpus.overlapping:,} that are in the test set."
    )
    if table:
        _print_answer_table([row._asdict() for row in compare_answers(corpus, plan)], as_json)
    else:
        runs = [(name, seed) for name in dict.fromkeys(strategies) for seed in range(seeds)]
        _compare_strategies(corpus, plan, runs, plot_file, csv_file, as_json)


def _compare_strategies(
    corpus: "Corpus",
    plan: "Plan",
    runs: list[tuple[str, int]],
    plot_file: Path,
    csv_file: Path,
    as_json: bool,
) -> None:
    from crowdmt.simulation.curves import compare, write_csv
    from crowdmt.simulation.experiment import rehearse
    from crowdmt.simulation.plot import plot

    progress, points = ProgressBars(), []
    for strategy, seed in runs:
        for point in rehearse(corpus, strategy, seed, plan):
            points.append(point)
            progress("Simulating", len(points), len(runs) * (plan.rounds + 1))

    write_csv(points, csv_file)
    bought = f"{plan.answers} simulated answers each" if plan.answers else "references bought"
    plot(points, plot_file, f"{len(corpus.test):,} test sentences, {bought}")
    comparison = [row._asdict() for row in compare(points)]
    if as_json:
        print_json(
            {
                "test_sentences": len(corpus.test),
                "points": [point._asdict() for point in points],
                "comparison": comparison,
                "plot": str(plot_file),
                "csv": str(csv_file),
            }
        )
    else:
        print_table(comparison, list(comparison[0]))
        say("margin: of BLEU, at 95% over seeds. saving: how many times more words random needs.")
    say(f"Wrote {plot_file} and {csv_file}.")


def _print_answer_table(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
        return
    columns = ["trained on", *(f"BLEU, round {n + 1}" for n in range(len(rows[0]["bleu"])))]
    cells = [dict(zip(columns, [row["trained_on"], *row["bleu"]], strict=True)) for row in rows]
    print_table(cells, columns)
