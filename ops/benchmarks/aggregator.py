"""The aggregator alone, with no journal on disk: what it buys, and how fast it works.

    python ops/benchmarks/aggregator.py [buying] [claims] [answers]

The workers are simulated. `buying` needs the public data; the others make up their sentences.
"""

import random
import time
from decimal import Decimal

from measuring import arguments, print_heading, print_row, read_lines, timed
from sacrebleu import corpus_bleu

from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.agents.aggregator import Aggregator
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.crowd import Ruling, Submission
from crowdmt_streams.events.money import PaySettings
from crowdmt_streams.events.project import ProjectCreated
from crowdmt_streams.events.selection import Selected, Task
from crowdmt_streams.events.tasks import Claim, TaskSettings
from crowdmt_streams.events.wire import pack

SENTENCES_BOUGHT = 2_000
SEEDS = 3
VOCABULARY = 20_000


class Bench:
    def __init__(self, sources=(), **settings):
        self.agent = Aggregator(ProjectCreated("es", "en"))
        self.position = self.now = self.longest = 0
        pay = PaySettings(rate_per_word=Decimal("0.01"), budget=Decimal(10**9))
        self.perform([pay, TaskSettings(**settings)])
        tasks = (Task(str(row), text, (1, row), "") for row, text in enumerate(sources))
        for part in pack(tasks):
            self.perform([Selected(part, True, answers=0)])

    def apply(self, events):
        for event in events:
            self.position += 1
            start = time.process_time()
            self.agent.apply(Entry(self.position, self.now, str(self.position), event))
            self.longest = max(self.longest, time.process_time() - start)

    def perform(self, events):
        self.apply(events)
        while self.agent.unanswered():
            decisions, seconds = timed(self.agent.decide)
            self.longest = max(self.longest, seconds)
            self.apply(decisions)

    def lease(self, worker):
        """The grant that the worker holds and its sentence's number, or None."""
        leases = self.agent.books.leases
        grant = leases.seats_of(worker)[""].lease
        return grant and (grant, int(leases.by_grant[grant].item))


def collect(sources, references, seed, settings):
    """Every worker claims once a minute, until no task is open."""
    bench, crowd = Bench(sources, **settings), SimulatedCrowd(size=30, seed=seed, gamers=0.1)
    books, order, minutes = bench.agent.books, random.Random(seed), 0
    while next(books.tasks.open(), None) and minutes < len(sources):
        workers = order.sample(crowd.workers, len(crowd.workers))
        bench.perform([Claim(worker.name) for worker in workers])
        start, minutes = bench.now, minutes + 1
        held = [(worker, *lease) for worker in workers if (lease := bench.lease(worker.name))]
        given = [(w.answer(sources[row], references[row]), grant, row) for w, grant, row in held]
        for answer, grant, row in sorted(given, key=lambda each: each[0].seconds):
            bench.now = start + round(min(answer.seconds, 60) * 1000)
            bench.perform([Submission(sources[row], answer.worker, answer.text, grant=grant)])
        bench.now = start + 60_000
    picks = [books.picks.translation(str(row)) or "" for row in range(len(sources))]
    return len(books.panel) / len(sources), corpus_bleu(picks, [references]).score, minutes


def buying(options):
    folder = options.data / "parallel" / "es-en-tatoeba"
    sources = read_lines(folder / "train.es", SENTENCES_BOUGHT)
    references = read_lines(folder / "train.en", SENTENCES_BOUGHT)
    print_heading("buying", "answers a sentence", "BLEU of the picks", "minutes")
    for name, settings in {
        "one answer": {"most_answers": 1},
        "three answers": {"fewest_answers": 3, "most_answers": 3},
        "adaptive, in order of arrival": {"reliable_first_minutes": 0},
        "adaptive, reliable workers first": {},
    }.items():
        runs = [collect(sources, references, seed, settings) for seed in range(SEEDS)]
        print_row(name, *(sum(column) / SEEDS for column in zip(*runs, strict=True)))


def made_up(count, seed):
    draw = random.Random(seed)
    words = ["".join(draw.choices("abcdeghilmnoprstu", k=5)) for _ in range(VOCABULARY)]
    return [" ".join(draw.choices(words, k=12)) for _ in range(count)]


def spoilt(text, draw):
    return " ".join(word for word in text.split() if draw.random() > 0.1) or text


def claims(_options, workers=500, rounds=20):
    print_heading("open tasks", "claims at once", "microseconds a claim")
    names, draw = [f"w{number}" for number in range(workers)], random.Random(0)
    for tasks in (10_000, 100_000):
        sources, targets = made_up(tasks, 1), made_up(tasks, 2)
        for together in (1, workers):
            bench, seconds = Bench(sources), 0.0
            for _ in range(rounds):
                for start in range(0, workers, together):
                    batch = [Claim(name) for name in names[start : start + together]]
                    seconds += timed(bench.perform, batch)[1]
                bench.now += 40_000
                held = [(name, *lease) for name in names if (lease := bench.lease(name))]
                bench.perform(
                    Submission(sources[row], name, spoilt(targets[row], draw), grant=grant)
                    for name, grant, row in held
                )
            print_row(f"{tasks:,}", together, seconds / (rounds * workers) * 1e6)


def answers(options, together=50):
    """An answer costs more until its worker has given 32, which is as far as checks look back."""
    workers = options.workers
    total, draw, bench = options.answers, random.Random(0), Bench()
    sources, targets = made_up(total // 3 + 1, 1), made_up(total // 3 + 1, 2)
    bench.perform([Submission("primero", "w0", "first")] * 30)
    print_heading("answers so far", "submissions a CPU second", "longest step, ms")
    for fifth in range(5):
        numbers, seconds, bench.longest = range(fifth * total // 5, (fifth + 1) * total // 5), 0, 0
        for start in numbers[::together]:
            batch = [
                Submission(
                    sources[n // 3], f"w{draw.randrange(workers)}", spoilt(targets[n // 3], draw)
                )
                for n in range(start, min(start + together, numbers.stop))
            ]
            seconds += timed(bench.perform, batch)[1]
        print_row(f"{numbers.stop:,}", f"{len(numbers) / seconds:,.0f}", bench.longest * 1000)
    print_heading("then", "CPU seconds")
    print_row("block a worker", timed(bench.perform, [Ruling("w1", "block")])[1])
    state, seconds = timed(bench.agent.state)
    print_row("take the state", seconds)
    print_row("restore it", timed(Aggregator(ProjectCreated("es", "en")).restore, state)[1])


def main():
    parts = {part.__name__: part for part in (buying, claims, answers)}
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help="by default, all")
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--workers", type=int, default=10_000)
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
