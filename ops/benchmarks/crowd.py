"""Quality and speed of crowd aggregation on the public crowd sets, beside crowd-kit.

    python ops/benchmarks/crowd.py [PART...] [--peer-python PATH]

PATH is a Python that has `crowd-kit` and `pandas<3`. Gold is used only where it says so.
Settings were tuned on the sentences whose id has an even CRC-32; the odd half is held out.
"""

import argparse
import json
import subprocess
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product
from random import Random
from statistics import mean, median
from zlib import crc32

from crowd_sets import CrowdSet, Stream
from measuring import PUBLIC_DATA, read_lines
from scipy.stats import spearmanr

from crowdmt.crowd.buying import BuyingRule
from crowdmt.crowd.methods import ALL, DEFAULT_METHOD, METHODS, VOTE
from crowdmt.crowd.panel import Panel
from crowdmt.simulation.table import published_table
from crowdmt.simulation.workers import GAMERS, SimulatedCrowd, SimulatedWorker, machine_output

SETS = ("zaidan-ur-en", "crowdwsa-j1", "crowdwsa-t1", "crowdwsa-t2")
GAMER_SHARE, GAMER_ANSWERS, PATIENCE, SEEDS = 0.3, 20, 10, 6
JUNK = ("keyboard", "excuse", "fragment", "half the source", "another sentence")
JUNK_SENTENCES = 500
EXCUSES = ("no", "idk", "I don't know", "good", "Sorry, I cannot translate this sentence.")
# Real answers kept beside a gamer's, and how many times more sentences a group has than a member.
GAMER_SETTINGS = {
    "all real answers": (10, 1),
    "scattered group": (10, 3),
    "one real answer": (1, 1),
}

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


def buying(sets: list[CrowdSet], peer: str | None) -> None:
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
        starts = [len(items) * turn // SEEDS for turn in range(1, SEEDS)]
        others = [replace(each, answers=dict(items[at:] + items[:at])) for at in starts]
        results = [replay(other, BuyingRule()) for other in others]
        print("  adaptive, starting elsewhere:", *(f"{b[:4]} at {n:.2f};" for b, n in results))


def mix_in_gamers(
    each: CrowdSet, seed: int, peers: int, spread: int
) -> tuple[dict[str, str], set[str], set[str], Panel]:
    """Gives each gamer's kind, those flagged in time, all ever flagged, and the final panel.

    On even seeds the pasted text is a real answer, withheld: it stands in for MT as good as people.
    """
    random, stream = Random(seed), Stream()
    honest = {worker for answers in each.answers.values() for worker, _ in answers}
    count = int(len(honest) * GAMER_SHARE / (1 - GAMER_SHARE))
    gamers = SimulatedCrowd(count, seed, gamers=1.0).workers
    group_tasks = random.sample(list(each.answers), GAMER_ANSWERS * spread)
    visitors = defaultdict(list)
    for gamer in gamers:
        tasks = group_tasks if gamer.kind == "pastes-in-group" else list(each.answers)
        for sentence in random.sample(tasks, GAMER_ANSWERS):
            visitors[sentence].append(gamer)
    in_time, ever = set(), set()
    for sentence, real in each.answers.items():
        source, reference = each.sources[sentence], each.references[sentence][0]
        answers = [(worker, text, None) for worker, text in dict(real).items()]
        pasted = {}
        for kind in ("pastes-machine", "pastes-in-group"):
            pasted[kind] = machine_output(source, reference, kind)
            if seed % 2 == 0 and answers and any(g.kind == kind for g in visitors[sentence]):
                pasted[kind] = answers.pop(random.randrange(len(answers)))[1]
        stream.panel.add_machine(sentence, source, pasted["pastes-machine"])
        if visitors[sentence]:
            answers = random.sample(answers, min(peers, len(answers)))
        answers += [g.answer(source, reference, pasted.get(g.kind)) for g in visitors[sentence]]
        random.shuffle(answers)
        for answer in answers:
            stream.learn(sentence, source, *answer)
        flagged = [report for report in stream.panel.workers() if report.flags]
        ever.update(report.worker for report in flagged)
        in_time.update(report.worker for report in flagged if report.answers <= PATIENCE)
    stream.panel.refresh()
    return {gamer.name: gamer.kind for gamer in gamers}, in_time, ever, stream.panel


def gamers(sets: list[CrowdSet], peer: str | None) -> None:
    for (setting, options), each in product(GAMER_SETTINGS.items(), sets):
        quality = each.real_quality()
        better = {worker for worker in quality if quality[worker] >= median(quality.values())}
        tried, caught, ever_wrong, left_wrong = Counter(), Counter(), [], []
        for seed in range(SEEDS):
            kinds, in_time, ever, panel = mix_in_gamers(each, seed, *options)
            tried.update(kinds.values())
            caught.update(kind for name, kind in kinds.items() if name in in_time)
            ever_wrong += [worker in ever for worker in better]
            left_wrong += [bool(panel.worker(worker).flags) for worker in better]
        print(
            f"{each.name}, {setting}:"
            f" {caught.total() / tried.total():.1%} of {tried.total()} gamers flagged"
            f" within {PATIENCE} answers; of the better half, {mean(ever_wrong):.1%} ever flagged"
            f" and {mean(left_wrong):.1%} at the end; last BLEU {each.bleu(each.picks(panel))}"
        )
        print("  " + ", ".join(f"{kind} {caught[kind]}/{tried[kind]}" for kind in GAMERS))


def junk_for(each: CrowdSet, sentence: str, kind: str, random: Random) -> str:
    own = random.choice(each.answers[sentence])[1].split()
    match kind:
        case "keyboard":
            lengths = random.choices(range(3, 9), k=random.randint(1, 2 * len(own)))
            return " ".join("".join(random.choices("asdfghjklqwer", k=n)) for n in lengths)
        case "excuse":
            return random.choice(EXCUSES)
        case "fragment":
            return " ".join(own[: max(1, len(own) // 3)])
        case "half the source":
            return each.sources[sentence][: len(each.sources[sentence]) // 2]
    other = random.choice([name for name in each.answers if name != sentence])
    return random.choice(each.answers[other])[1]


def junk(sets: list[CrowdSet], _peer: str | None) -> None:
    """One real answer against one of junk, both from people who give no other."""
    for each in sets:
        random = Random(0)
        two = {n: random.sample(answers, 2) for n, answers in each.answers.items()}
        pairs = replace(each, answers=two)
        print(f"{each.name}, two real answers: BLEU {each.bleu(pairs.picks(pairs.panel()))}")
    for known, kind in product(("nothing", "other answers", "other answers and MT"), JUNK):
        shares = []
        for each in sets:
            random, lost = Random(0), ([], [])
            names = list(each.answers)[:JUNK_SENTENCES]
            panel = Panel()
            for number, sentence in enumerate(names):
                if known == "nothing":
                    panel = Panel()
                source, real = each.sources[sentence], random.sample(each.answers[sentence], 2)
                if known.endswith("MT"):
                    # Far worse than any worker: a real answer, spoiled twice.
                    poor = machine_output(source, machine_output(source, real[1][1]), "again")
                    panel.add_machine(sentence, source, poor)
                given = [("real", real[0][1]), ("junk", junk_for(each, sentence, kind, random))]
                for name, text in random.sample(given, 2):
                    panel.learn(sentence, source, f"{name} {number}", text)
                is_lost = panel.best(sentence).worker.startswith("junk")
                lost[crc32(sentence.encode()) % 2].append(is_lost)
                if known != "nothing":
                    for worker, text in each.answers[sentence][:3]:
                        panel.learn(f"{sentence} again", source, worker, text)
            shares.append(f"{each.name} {mean(lost[0]):.0%} / {mean(lost[1]):.0%}")
        print(f"{kind} wins, knowing {known}: {', '.join(shares)}")


def editors(sets: list[CrowdSet], peer: str | None, lines_each: int = 100) -> None:
    """Real post-edits beside pasters of the same MT. The witnesses translate without the MT."""
    folder = PUBLIC_DATA / "parallel" / "postedit-ro-en"
    lines = zip(*(read_lines(folder / f"train.{end}") for end in ("src", "mt", "pe")), strict=True)
    witnesses = [SimulatedWorker(f"simulated-{n}", skill=0.5) for n in range(2)]
    stream, flagged = Stream(), defaultdict(set)
    for number, (source, machine, edit) in enumerate(lines):
        stream.panel.add_machine(str(number), source, machine)
        answers = {("editor", number // lines_each): edit, ("paster", number // PATIENCE): machine}
        for witness in witnesses:
            stream.learn(str(number), source, *witness.answer(source, edit))
        for (role, serial), text in answers.items():
            stream.learn(str(number), source, f"{role}-{serial}", text)
        for role, serial in answers:
            if flags := stream.panel.worker(f"{role}-{serial}").flags:
                flagged[role, *flags].add(serial)
    print(f"of {(number + 1) // lines_each} post-editors and {(number + 1) // PATIENCE} pasters:")
    print("  ever flagged:", {" ".join(key): len(serials) for key, serials in flagged.items()})


def table(sets: list[CrowdSet], peer: str | None) -> None:
    """The published table, with simulated workers, on the first pairs of a seeded shuffle."""
    folder = PUBLIC_DATA / "parallel" / "es-en-tatoeba"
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


def speed(sets: list[CrowdSet], peer: str | None, total: int = 1_000_000) -> None:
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
    parts = {part.__name__: part for part in (picking, buying, gamers, junk, editors, table, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--peer-python")
    options = parser.parse_args()
    sets = [CrowdSet.read(PUBLIC_DATA / "crowd" / name) for name in SETS]
    sets[-1].picks(sets[-1].panel())  # Compiling is not what is timed.
    for name in options.parts or parts:
        print(f"== {name}")
        parts[name](sets, options.peer_python)


if __name__ == "__main__":
    main()
