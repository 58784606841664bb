"""Quality and speed of crowd aggregation on the public crowd sets, beside crowd-kit.

    python ops/benchmarks/crowd.py [PART...] [--peer-python PATH]

PATH is a Python that has `crowd-kit` and `pandas<3`. Gold is used only where it says so.
Settings were tuned on the sentences whose id has an even CRC-32; the odd half is held out.
"""

import json
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np
from crowd_gamers import GAMER_SHARE, editors, gamers, junk
from crowd_sets import CrowdSet, Stream
from measuring import arguments, read_lines
from scipy.stats import spearmanr

from crowdmt.crowd.buying import BuyingRule
from crowdmt.crowd.methods import ALL, DEFAULT_METHOD, METHODS, VOTE
from crowdmt.crowd.panel import Panel
from crowdmt.simulation.table import published_table
from crowdmt.simulation.workers import SimulatedCrowd

SETS = ("zaidan-ur-en", "crowdwsa-j1", "crowdwsa-t1", "crowdwsa-t2")
STARTS = 6

# crowd-kit leaves the choice of embedding to its user.
PEER = """
import json, sys, time
import pandas
from crowdkit.aggregation import ROVER, TextHRRASA, TextRASA
from sklearn.feature_extraction.text import HashingVectorizer
answers = pandas.DataFrame(json.load(sys.stdin), columns=["task", "worker", "text"])
answers = answers.drop_duplicates(["task", "worker"], keep="last")
hasher = HashingVectorizer(analyzer="char", ngram_range=(1, 4), n_features=2048)
def embed(text):
    return hasher.transform([text]).toarray()[0]
results = {}
for name, run in {
    "ROVER": lambda: ROVER(str.split, " ".join).fit_predict(answers),
    "RASA": lambda: TextRASA(embed).fit_predict(answers, None),
    "HRRASA": lambda: TextHRRASA(embed).fit_predict(answers, None),
}.items():
    start = time.process_time()
    results[name] = run().to_dict(), time.process_time() - start
json.dump(results, sys.stdout)
"""


def crowd_kit_picks(python: str, rows: list[tuple[str, str, str]]) -> dict[str, list]:
    """For rows of sentence, worker and text: each method's picks, and its CPU seconds."""
    reply = subprocess.check_output([python, "-c", PEER], input=json.dumps(rows), text=True)
    return json.loads(reply)


def picking(sets: list[CrowdSet], peer: str | None) -> None:
    for each in sets:
        start = time.process_time()
        panel = each.panel()
        each.picks(panel)
        print(f"{each.name}: {time.process_time() - start:.2f} CPU s")
        for method in METHODS:
            if method != ALL:
                print(f"  BLEU, {method:16}", each.bleu(each.picks(panel, method)))
        if peer:
            rows = [(name, *answer) for name, given in each.answers.items() for answer in given]
            for name, (picks, seconds) in crowd_kit_picks(peer, rows).items():
                print(f"  BLEU, crowd-kit {name:6}", each.bleu(picks), f"in {seconds:.2f} CPU s")
        gold = {name for name in each.answers if crc32(name.encode()) % 10 == 0}
        tested = each.panel()
        for name in sorted(gold):
            tested.set_gold(name, each.sources[name], each.references[name][0])
        tested.refresh()
        rest = [{n: t for n, t in each.picks(p).items() if n not in gold} for p in (panel, tested)]
        print("  BLEU beside a tenth of gold: without {}, with {}".format(*map(each.bleu, rest)))
        by_confidence = sorted(each.answers, key=lambda name: panel.best(name).confidence)
        middle = len(by_confidence) // 2
        halves = by_confidence[:middle], by_confidence[middle:]
        scores = [each.bleu({name: panel.best(name).text for name in half}) for half in halves]
        print("  BLEU by confidence: lower half {}, upper half {}".format(*scores))
        print("  flagged:", {one.worker: one.flags for one in panel.workers() if one.flags})
        truths = each.real_quality(), each.real_quality(relative=False)
        for method in (DEFAULT_METHOD, VOTE):
            found = {report.worker: report.reliability for report in panel.workers(method)}
            ranks = [spearmanr([found[w] for w in real], list(real.values()))[0] for real in truths]
            print("  Spearman, {:12} {:.3f} (raw chrF {:.3f})".format(method, *ranks))


def noise(sets: list[CrowdSet]) -> None:
    """95% bootstrap intervals of the held-out half's BLEU, over its sentences."""
    draws = {each.name: each.resampled_bleu(seed) for seed, each in enumerate(sets)}
    draws["CrowdWSA mean"] = np.mean([draws[name] for name in SETS[1:]], axis=0)
    for name, scores in draws.items():
        print("{}: {:.1f} to {:.1f}".format(name, *np.percentile(scores, [2.5, 97.5])))


def replay(each: CrowdSet, rule: BuyingRule, seed: int | None = None) -> tuple[str, float]:
    """Buy from the workers who really answered: the most promising first, or by chance."""
    stream, random = Stream(), Random(seed)
    for sentence, answers in each.answers.items():
        offers = dict(answers)
        order = sorted(offers, key=lambda worker: -rule.priority(stream.panel, worker))
        if seed is not None:
            random.shuffle(order)
        for worker in order:
            if rule.wanted(stream.panel, sentence):
                stream.learn(sentence, each.sources[sentence], worker, offers[worker])
    stream.panel.refresh()
    return each.bleu(each.picks(stream.panel)), len(stream.panel) / len(each.answers)


def buying(sets: list[CrowdSet]) -> None:
    for each in sets:
        print(each.name)
        for label, rule, seed in (
            ("adaptive", BuyingRule(), None),
            ("adaptive, in order of arrival", BuyingRule(), 0),
            ("one by chance", BuyingRule(1, 1), 0),
            ("three by chance", BuyingRule(3, 3), 0),
        ):
            print("  {:30} BLEU {} at {:.2f} answers".format(label, *replay(each, rule, seed)))
        items = list(each.answers.items())
        starts = [len(items) * turn // STARTS for turn in range(1, STARTS)]
        others = [replace(each, answers=dict(items[at:] + items[:at])) for at in starts]
        results = [replay(other, BuyingRule()) for other in others]
        print("  adaptive, starting elsewhere:", *(f"{b[:4]} at {n:.2f};" for b, n in results))


def table(data: Path) -> None:
    """The published table, with simulated workers, on the first pairs of a seeded shuffle."""
    folder = data / "parallel" / "es-en-tatoeba"
    pairs, test = (
        list(zip(read_lines(folder / f"{part}.es"), read_lines(folder / f"{part}.en"), strict=True))
        for part in ("train", "test")
    )
    Random(0).shuffle(pairs)
    rounds = pairs[1000:2000], pairs[2000:3000]
    for share in (0.0, GAMER_SHARE):
        print(f"{share:.0%} gamers")
        crowd = SimulatedCrowd(gamers=share)
        for label, bleu in published_table(pairs[:1000], rounds, test, crowd, lowercase=True):
            print(f"  {label:26}", *(f"{score:.2f}" for score in bleu))


def speed(sets: list[CrowdSet], total: int = 1_000_000) -> None:
    """The first set over and over, as new sentences, among 10,000 workers."""
    each, panel, random = sets[0], Panel(), Random(0)
    rows = [(name, text) for name, given in each.answers.items() for _, text in given]
    step = total // 10
    for first in range(0, total, step):
        batch = []
        for number in range(first, first + step):
            lap, (name, text) = number // len(rows), rows[number % len(rows)]
            # A new word in each lap keeps the n-gram table growing.
            text = text.replace(" the ", f" the{lap} ", 1)
            batch.append(
                (f"{lap} {name}", each.sources[name], f"w{random.randrange(10_000)}", text)
            )
        start = time.process_time()
        for row in batch:
            panel.learn(*row)
            panel.best(row[0])
        print(f"{first + step:9,}: {step / (time.process_time() - start):,.0f} a CPU second")
    start = time.process_time()
    panel.refresh()
    print(f"refresh: {time.process_time() - start:.1f} CPU s")


def main() -> None:
    parts = {
        "picking": lambda: picking(sets, options.peer_python),
        "noise": lambda: noise(sets),
        "buying": lambda: buying(sets),
        "gamers": lambda: gamers(sets),
        "junk": lambda: junk(sets),
        "editors": lambda: editors(options.data),
        "table": lambda: table(options.data),
        "speed": lambda: speed(sets),
    }
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--peer-python")
    options = parser.parse_args()
    sets = [CrowdSet.read(options.data / "crowd" / name) for name in SETS]
    sets[-1].picks(sets[-1].panel())  # Compiling is not what is timed.
    for name in options.parts or parts:
        print(f"== {name}")
        parts[name]()


if __name__ == "__main__":
    main()
