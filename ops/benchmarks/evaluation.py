"""Crowd ratings against experts, the stopping rule under simulation, and speed.

Run it with a Python that has crowd-kit, to have Dawid-Skene beside the project's methods.
"""

import hashlib
import tempfile
import time
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from evaluation_live import flags, stopping
from measuring import arguments, print_heading, print_row, timed

from crowdmt.evaluation.experts import compare, correlation
from crowdmt.evaluation.protocols import METHODS
from crowdmt.evaluation.results import Rating, SegmentScore
from crowdmt.evaluation.scoreboard import Scoreboard
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_expert_scores, read_ratings

SETS = ("wmt22-zh-en-da", "wmt23-en-de-esa", "wmt13-fr-en-rank")
PARTS = {"tuning half": (0,), "other half": (1,), "all": (0, 1)}
PEER = "crowd-kit Dawid-Skene"
SEEDS = 20
RESAMPLES = 200
RESAMPLED = ((SETS[0], "all"), (SETS[1], "other half"))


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


def intervals(data, name, part):
    """95% bootstrap intervals of system Pearson."""
    ratings, experts = load(data / name, PARTS[part])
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
    print_heading(f"{name}, {part}: resampling", "model", "z", "model less z")
    for label, tables in (
        ("segments", [by_segments() for _ in range(RESAMPLES)]),
        ("systems", [chance.choice(whole, len(whole)) for _ in range(10 * RESAMPLES)]),
    ):
        model, z = (np.array([correlation(t[:, n], t[:, 2]) for t in tables]) for n in (0, 1))
        ends = (np.percentile(values, [2.5, 97.5]) for values in (model, z, model - z))
        print_row(label, *(f"{low:.2f} to {high:.2f}" for low, high in ends))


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
        "intervals": lambda: [intervals(folder, *each) for each in RESAMPLED],
        "stopping": lambda: stopping(options.runs),
        "flags": lambda: flags([folder / name for name in SETS]),
        "speed": speed,
    }
    for part in options.only:
        work[part]()
