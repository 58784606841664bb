"""The rating benchmark's parts that follow a campaign as it runs: stopping, and raters' flags."""

from collections import defaultdict
from itertools import pairwise
from random import Random

import numpy as np
from measuring import print_heading, print_row

from crowdmt.evaluation import planning
from crowdmt.evaluation.protocols import Kind
from crowdmt.evaluation.results import Rating
from crowdmt.evaluation.scoreboard import Scoreboard
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_ratings

CAMPAIGNS = 20
FLAGS = ("constant", "fails-controls", "disagrees")
DAMAGE = 2
"""How many points of five a degraded copy is worth less than its original."""
SCENARIOS = {
    "2 equal": (0, 0),
    "5 equal": (0, 0, 0, 0, 0),
    "2, 0.3 apart": (0, 0.3),
    "6, two pairs equal": (0, 0.6, 0.6, 1.2, 1.2, 2),
}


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


def flags(folders):
    print_heading("raters", "how many", *FLAGS)
    for folder in folders:
        pages = defaultdict(list)
        for path in sorted({*folder.glob("*.csv")} - {folder / "expert.csv"}):
            for rating in read_ratings(path, ReadOptions()):
                pages[rating.segment_id, rating.rater].append(rating)
        shuffled = Random(0).sample(list(pages.values()), len(pages))
        print_row(
            folder.name, len({rater for _, rater in pages}), *map(len, ever_flagged(shuffled))
        )
    runs = [ever_flagged(list(simulated_pages(seed))) for seed in range(CAMPAIGNS)]
    for kind, count in (("honest", 18), ("careless", 2)):
        found = [[sum(r.startswith(kind) for r in raters) for raters in run] for run in runs]
        print_row(f"simulated, {kind}", count * CAMPAIGNS, *np.sum(found, axis=0))
