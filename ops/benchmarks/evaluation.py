"""Crowd ratings against experts, the stopping rule under simulation, and speed.

Run it with a Python that has crowd-kit, to have Dawid-Skene beside the project's methods.
"""

import hashlib
import tempfile
import time
from collections import defaultdict
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
from measuring import arguments, print_heading, print_row, timed

from crowdmt.evaluation import planning
from crowdmt.evaluation.experts import compare, correlation
from crowdmt.evaluation.protocols import METHODS, Kind
from crowdmt.evaluation.results import Rating, SegmentScore
from crowdmt.evaluation.scoreboard import Scoreboard
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_expert_scores, read_ratings

SETS = ("wmt22-zh-en-da", "wmt23-en-de-esa", "wmt13-fr-en-rank")
PARTS = {"tuning half": (0,), "other half": (1,), "all": (0, 1)}
PEER = "crowd-kit Dawid-Skene"
SEEDS = 20
RESAMPLES = 200
FLAGS = ("constant", "fails-controls", "disagrees")
DAMAGE = 2
"""How many points of five a degraded copy is worth less than its original."""
SCENARIOS = {
    "2 equal": (0, 0),
    "5 equal": (0, 0, 0, 0, 0),
    "2, 0.3 apart": (0, 0.3),
    "6, two pairs equal": (0, 0.6, 0.6, 1.2, 1.2, 2),
}


def half_of(segment_id):
    return hashlib.sha256(segment_id.encode()).digest()[0] % 2


def load(folder, halves=(0, 1)):
    ratings = read_ratings(folder / "ratings.csv", ReadOptions())
    experts = read_expert_scores(folder / "expert.csv", ReadOptions())
    return [[row for row in rows if half_of(row[0]) in halves] for rows in (ratings, experts)]


def fit(ratings, method="model"):
    if method == PEER:
        return dawid_skene(ratings)
    board = Scoreboard()
    board.learn(ratings)
    outcome = board.outcome(method)
    assert outcome.systems
    return outcome


def dawid_skene(ratings):
    """Scores in five equal bins; an item's score is its expected bin."""
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    table = pd.DataFrame(ratings).rename(columns={"rater": "worker"})
    items = table.groupby(["segment_id", "system"])
    table = table.assign(task=items.ngroup(), label=pd.cut(table.score, 5, labels=False))
    chances = DawidSkene().fit_predict_proba(table[["task", "worker", "label"]]).sort_index()
    scores = pd.Series(chances.to_numpy() @ chances.columns.to_numpy(float), items.size().index)
    means = scores.groupby("system").mean()
    return SimpleNamespace(
        method=PEER,
        scale=(0, 4),
        segments=[SegmentScore(*item, score, 1) for item, score in scores.items()],
        systems=[SimpleNamespace(system=name, score=score) for name, score in means.items()],
    )


def measures(ratings, experts, method="model"):
    agreement = compare(fit(ratings, method), experts)
    return agreement.system_correlation, agreement.translation_kendall


def figures(values):
    return [f"{value:.3f}" for value in values]


def against_experts(data):
    methods = [*METHODS, *([PEER] if find_spec("crowdkit") else [])]
    print_heading("set", "segments", "method", "system Pearson", "segment Kendall", "CPU s")
    for name in SETS:
        for part, halves in PARTS.items():
            ratings, experts = load(data / name, halves)
            for method in methods:
                _, seconds = timed(fit, ratings, method)
                print_row(name, part, method, *figures(measures(ratings, experts, method)), seconds)


def with_half_the_ratings(data):
    print_heading("set", "segments", "system Pearson", "segment Kendall")
    for name in SETS[:2]:
        for part, halves in PARTS.items():
            ratings, experts = load(data / name, halves)
            draws = (np.random.default_rng(seed).permutation(len(ratings)) for seed in range(SEEDS))
            kept = ([ratings[n] for n in order[: len(order) // 2]] for order in draws)
            print_row(name, part, *figures(np.mean([measures(k, experts) for k in kept], axis=0)))


def intervals(data):
    """95% bootstrap intervals of the first set's system Pearson."""
    ratings, experts = load(data / SETS[0])
    by_segment = defaultdict(lambda: ([], []))
    for side, rows in enumerate((ratings, experts)):
        for row in rows:
            by_segment[row[0]][side].append(row)
    segments, chance = list(by_segment.values()), np.random.default_rng(0)

    def system_scores(ratings, experts):
        theirs = defaultdict(list)
        for _, system, score in experts:
            theirs[system].append(score)
        ours = [{row.system: row.score for row in fit(ratings, m).systems} for m in ("model", "z")]
        return np.array([[ours[0][s], ours[1][s], np.mean(theirs[s])] for s in theirs])

    def by_segments():
        drawn = [segments[n] for n in chance.integers(len(segments), size=len(segments))]
        renamed = [Rating(str(n), *row[1:]) for n, (rows, _) in enumerate(drawn) for row in rows]
        return system_scores(renamed, [row for _, rows in drawn for row in rows])

    whole = system_scores(ratings, experts)
    print_heading("resampling", "model", "z", "model less z")
    for label, tables in (
        ("segments", [by_segments() for _ in range(RESAMPLES)]),
        ("systems", [chance.choice(whole, len(whole)) for _ in range(10 * RESAMPLES)]),
    ):
        model, z = (np.array([correlation(t[:, n], t[:, 2]) for t in tables]) for n in (0, 1))
        ends = (np.percentile(values, [2.5, 97.5]) for values in (model, z, model - z))
        print_row(label, *(f"{low:.2f} to {high:.2f}" for low, high in ends))


def simulate(qualities, seed, adaptive, most_pages=1500):
    """Simulated raters, a tenth of them random, score pages from 1 to 5 until the campaign stops.

    It looks after each of the first 25 pages, then after each 4% more. Gives whether a verdict
    was ever wrong, whether plain 95% intervals ever were, whether it stopped, and how many
    translations were rated.
    """
    chance, raters = np.random.default_rng(seed), 20
    quality = {str(n): value for n, value in enumerate(qualities)}
    bias, stretch = chance.normal(0, 0.5, raters), chance.uniform(0.5, 1.5, raters)
    noise = np.where(chance.random(raters) < 0.1, np.inf, chance.uniform(0.4, 1, raters))
    truth = chance.normal(0, 0.7, (most_pages, 1)) + chance.normal(
        qualities, 0.7, (most_pages, len(qualities))
    )
    order = np.argsort(planning.turns(np.full(most_pages, 2), 2, seed).ravel()) // 2
    board, showing, planned_at, wrong, naive = Scoreboard(), list(quality), 0, False, False
    next_look = 0
    for page, segment in enumerate(order[:most_pages], 1):
        rater, shown = chance.integers(raters), [int(system) for system in showing]
        if np.isinf(noise[rater]):
            scores = chance.integers(1, 6, len(shown))
        else:
            felt = chance.normal(truth[segment, shown] - np.mean(qualities), noise[rater])
            scores = (3 + bias[rater] + stretch[rater] * felt).round().clip(1, 5)
        given = zip(showing, scores.tolist(), strict=True)
        board.learn([Rating(str(segment), system, str(rater), score) for system, score in given])
        if page < next_look:
            continue
        outcome, next_look = board.outcome(), page * 1.04
        wrong |= any(quality[better] <= quality[worse] for better, worse in outcome.beats)
        naive |= page >= 10 and any(
            first.low > second.high and quality[first.system] <= quality[second.system]
            for first in outcome.systems
            for second in outcome.systems
        )
        if not (contested := planning.contested(outcome, list(quality))):
            break
        if adaptive and planning.replan_is_due(page, planned_at):
            showing, planned_at = contested, page
    return wrong, naive, not contested, len(board)


def stopping(runs):
    print_heading("systems", "pages show", "wrong", "wrong, by intervals", "stopped", "ratings")
    for label, qualities in SCENARIOS.items():
        for adaptive in (True, False)[: 1 + (len(set(qualities)) > 2)]:
            *shares, ratings = np.mean([simulate(qualities, n, adaptive) for n in range(runs)], 0)
            shown = "unsettled" if adaptive else "all"
            print_row(label, shown, *(f"{share:.1%}" for share in shares), round(ratings))


def ever_flagged(pages, looks=40):
    """The raters who have each flag at any look, as pages of ratings come in."""
    board, flagged = Scoreboard(), defaultdict(set)
    for start, end in pairwise([0, *np.unique(np.geomspace(10, len(pages), looks).astype(int))]):
        board.learn([rating for page in pages[start:end] for rating in page])
        for row in board.outcome().raters:
            for flag in row.flags:
                flagged[flag].add(row.rater)
    return [flagged[flag] for flag in FLAGS]


def simulated_pages(seed, raters=20, careless=2, pages=1500, systems=5):
    """Scores from 1 to 5, with a degraded copy on a quarter. The first raters score at random."""
    chance = np.random.default_rng(seed)
    bias, noise = chance.normal(0, 0.5, raters), chance.uniform(0.4, 1, raters)
    truth = chance.normal(0, 0.7, (pages // 2, 1)) + chance.normal(0, 0.7, (pages // 2, systems))
    for page in range(pages):
        rater, segment = chance.integers(raters), page // 2
        felt = chance.normal([*truth[segment], truth[segment, 0] - DAMAGE], noise[rater])
        scores = (3 + bias[rater] + chance.normal(0, 0.3) + felt).round().clip(1, 5)
        *plain, degraded = chance.integers(1, 6, systems + 1) if rater < careless else scores
        names = str(segment), f"{'careless' if rater < careless else 'honest'} {rater}"
        rows = [Rating(names[0], str(n), names[1], score) for n, score in enumerate(plain)]
        yield rows + [rows[0]._replace(score=degraded, kind=Kind.DEGRADED)] * (page % 4 == 0)


def flags(data):
    print_heading("raters", "how many", *FLAGS)
    for name in SETS:
        pages = defaultdict(list)
        for path in sorted({*(data / name).glob("*.csv")} - {data / name / "expert.csv"}):
            for rating in read_ratings(path, ReadOptions()):
                pages[rating.segment_id, rating.rater].append(rating)
        shuffled = Random(0).sample(list(pages.values()), len(pages))
        print_row(name, len({rater for _, rater in pages}), *map(len, ever_flagged(shuffled)))
    runs = [ever_flagged(list(simulated_pages(seed))) for seed in range(SEEDS)]
    for kind, count in (("honest", 18), ("careless", 2)):
        found = [[sum(r.startswith(kind) for r in raters) for raters in run] for run in runs]
        print_row(f"simulated, {kind}", count * SEEDS, *np.sum(found, axis=0))


def speed(size=100_000):
    """From writing one rating until the new scores are in the journal."""
    from crowdmt_streams.events import evaluation
    from crowdmt_streams.service import campaigns, projects

    chance = np.random.default_rng(0)
    columns = [chance.integers(count, size=size + SEEDS).tolist() for count in (3000, 15, 500, 101)]
    ratings = [Rating(*map(str, row[:3]), row[3]) for row in zip(*columns, strict=True)]
    with tempfile.TemporaryDirectory() as folder, projects.open_runtime(Path(folder)) as runtime:
        project = projects.create(runtime, "es", "en")
        campaigns.create(project, "large")
        campaigns.import_ratings(project, "large", ratings[:size], "simulated")
        events = [evaluation.Rating("large", *rating) for rating in ratings[size:]]
        seconds = [timed(project.perform, event, clock=time.perf_counter)[1] for event in events]
    print_heading("ratings", "median s to new scores", "slowest s")
    print_row(size, float(np.median(seconds)), max(seconds))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parts = ["experts", "half", "intervals", "stopping", "flags", "speed"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--runs", type=int, default=100, help="simulated campaigns of each kind")
    options = parser.parse_args()
    folder = options.data / "ratings"
    work = {
        "experts": lambda: against_experts(folder),
        "half": lambda: with_half_the_ratings(folder),
        "intervals": lambda: intervals(folder),
        "stopping": lambda: stopping(options.runs),
        "flags": lambda: flags(folder),
        "speed": speed,
    }
    for part in options.only:
        work[part]()
