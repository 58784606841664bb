"""The web server under load: a crowd at work, translation during an import, a large dashboard.

    python ops/benchmarks/web.py [crowd] [import] [dashboard]

Each part starts its own server on loopback, on the embedded runtime. The workers are simulated.
Requests are written straight to sockets, so that the load takes little CPU from the server.
Beside the crowd's latencies stands that of /health, asked in the same run, which does no work.
"""

import asyncio
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, contextmanager
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import orjson
from measuring import arguments, command, print_heading, print_row, read_lines
from processes import cpu_seconds

from crowdmt.simulation.workers import SimulatedWorker
from crowdmt_streams.events.crowd import Submission, SubmissionRow
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.tasks import Grants
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import (
    crowd,
    invitations,
    keys,
    money,
    projects,
    review,
    selection,
    settings,
    translation,
    wording,
)
from crowdmt_streams.topology import Topic

HOST, PROJECT = "127.0.0.1", "es-en"
QUOTA = 3
PACE_SECONDS = 5
PROBE_SECONDS = 0.05
PARTS = ("crowd", "import", "dashboard")


class Client:
    """HTTP/1.0, so that an answer is simply all that comes before the connection closes."""

    def __init__(self, port, key=None):
        self.port = port
        self.credentials = f"Authorization: Bearer {key}\r\n" if key else ""

    @asynccontextmanager
    async def asking(self, path, body=None):
        content = b"" if body is None else orjson.dumps(body)
        head = (
            f"{'GET' if body is None else 'POST'} {path} HTTP/1.0\r\nHost: {HOST}\r\n"
            f"{self.credentials}X-Crowdmt-Page: 1\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        reader, writer = await asyncio.open_connection(HOST, self.port)
        try:
            writer.write(head.encode() + content)
            answer = (await reader.readuntil(b"\r\n\r\n")).decode()
            if answer.split()[1] != "200":
                raise RuntimeError(f"{path}: {answer}{await reader.read()}")
            yield answer, reader
        finally:
            writer.close()

    async def fetch(self, path, body=None, times=None):
        start = time.perf_counter()
        async with self.asking(path, body) as (_, reader):
            content = await reader.read()
        if times is not None:
            times.append(time.perf_counter() - start)
        return content

    async def join(self, invitation):
        body = {"token": invitation.token, "accepted_version": wording.Wording().version}
        async with self.asking("/api/join", body) as (head, reader):
            worker = orjson.loads(await reader.read())["worker"]
        self.credentials = f"Cookie: {re.search('crowdmt_worker_[^;]+', head)[0]}\r\n"
        return worker


@contextmanager
def new_project():
    with tempfile.TemporaryDirectory() as data, projects.open_runtime(data) as runtime:
        yield runtime, projects.create(runtime, "es", "en")


@contextmanager
def serving(runtime):
    """An admin's client of a server that has caught up."""
    key = keys.create(runtime, keys.Role.ADMIN)
    runtime.project(PROJECT).save_snapshots(closing=True)
    words = command(runtime.data, "serve", "--port", 0)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            admin = Client(urlsplit(server.stdout.readline()).port, key)
            admin.server = server.pid
            asyncio.run(translate(admin, "Hola."))
            yield admin
        finally:
            server.terminate()


async def translate(admin, text, times=None):
    await admin.fetch(f"/api/projects/{PROJECT}/translate", {"texts": [text]}, times)


def print_times(name, times):
    print_row(name, len(times), *(1000 * np.percentile(times, [50, 95, 100])).tolist())


def print_times_heading():
    print_heading("request", "count", "median, ms", "95th percentile, ms", "most, ms")


class Shift:
    """Each worker sends an answer and claims the next task on a fixed beat, as the page does."""

    def __init__(self, admin, invitation, references, options):
        self.admin, self.invitation, self.references = admin, invitation, references
        self.options = options
        self.times, self.stops, self.sent = defaultdict(list), Counter(), set()
        self.pushes = 0

    async def run(self):
        clients = [Client(self.admin.port) for _ in range(self.options.workers)]
        workers = [await client.join(self.invitation) for client in clients]
        onlookers = [self.probe(), *(self.watch() for _ in range(self.options.dashboards))]
        async with asyncio.TaskGroup() as group:
            background = [group.create_task(each) for each in onlookers]
            start, cpu = time.perf_counter(), time.process_time()
            served = cpu_seconds(self.admin.server)
            shares = (number / len(workers) for number in range(len(workers)))
            await asyncio.gather(*map(self.work, clients, workers, shares))
            self.seconds, self.cpu = time.perf_counter() - start, time.process_time() - cpu
            self.server_cpu = cpu_seconds(self.admin.server) - served
            for task in background:
                task.cancel()

    async def work(self, client, name, share):
        worker, own = SimulatedWorker(name, 0.5 + share / 2), f"/api/work/{self.invitation.id}"
        beat = time.perf_counter() + share * PACE_SECONDS
        await asyncio.sleep(share * PACE_SECONDS)
        for _ in range(self.options.rounds):
            given = orjson.loads(await client.fetch(f"{own}/claim", {}, self.times["claim"]))
            beat += PACE_SECONDS
            await asyncio.sleep(beat - time.perf_counter())
            if not (task := given["task"]):
                self.stops[given["stop"]["reason"]] += 1
                continue
            text = worker.answer(task["source"], self.references[task["source"]]).text.strip()
            path = f"{own}/tasks/{task['grant']}/translation"
            await client.fetch(path, {"translation": text}, self.times["submit"])
            self.sent.add((name, task["source"], text))

    async def watch(self):
        while True:
            async with self.admin.asking(f"/p/{PROJECT}/live") as (_, reader):
                while pushed := await reader.read(2**20):
                    self.pushes += pushed.count(b"data: ")

    async def probe(self):
        while True:
            await self.admin.fetch("/health", None, self.times["/health"])
            await asyncio.sleep(4 * PROBE_SECONDS)


def crowd_at_work(pairs, options):
    tasks = options.workers * options.rounds // 2 + options.rounds
    references = dict(pairs[options.seed_pairs : options.seed_pairs + 4 * tasks])
    with new_project() as (runtime, project):
        translation.learn(project, [PairRow(*pair) for pair in pairs[: options.seed_pairs]], "seed")
        selection.add(project, map(SentenceRow, references), "pool")
        selection.select(project, sentences=tasks, strategy="random")
        terms = {"rate_per_task": "0.01", "budget": tasks}
        settings.change(project, fewest_answers=QUOTA, most_answers=QUOTA, **terms)
        conditions = invitations.Conditions(max_joins=options.workers, max_tasks=options.rounds)
        invitation = invitations.create(runtime.registry, project, conditions)
        with serving(runtime) as admin:
            shift = Shift(admin, invitation, references, options)
            asyncio.run(shift.run())
        print_times_heading()
        for name, times in shift.times.items():
            print_times(name, times)
        print(
            f"\n{options.workers} workers sent {len(shift.sent):,} answers in "
            f"{shift.seconds:.0f} s (on the beat: {(options.rounds + 1) * PACE_SECONDS} s). "
            f"Refused claims: {dict(shift.stops) or 0}. {options.dashboards} dashboards got "
            f"{shift.pushes:,} pushes. The load took {shift.cpu / shift.seconds:.0%} of a core, "
            f"and the server {1000 * shift.server_cpu / len(shift.sent):.1f} ms of CPU an answer."
        )
        return is_whole(project, shift.sent)


def is_whole(project, sent):
    project.refresh()
    decisions = (entry.event for entry in project.journal.read([Topic.GRANTS]))
    grants = [row for event in decisions if isinstance(event, Grants) for row in event.granted]
    stored = Counter((a.worker, a.source, a.translation) for a in review.every_answer(project))
    faults = {
        "tasks beyond their quota": sum(
            n > QUOTA for n in Counter(g.item for g in grants).values()
        ),
        "tasks given twice to a worker": len(grants) - len({(g.worker, g.item) for g in grants}),
        "answers lost": len(sent - stored.keys()),
        "answers doubled": (stored - Counter(sent)).total(),
        "answers paid wrongly": abs(len(sent) - int(100 * money.summary(project).spent)),
    }
    print_heading(*faults)
    print_row(*faults.values())
    return not any(faults.values())


async def translation_times(admin, sources, goes_on):
    times = []
    while goes_on(times):
        await translate(admin, next(sources), times)
        await asyncio.sleep(PROBE_SECONDS)
    return times


def translation_during_import(pairs, tests, options):
    """The same sentences are timed before and after too, since the import grows the model."""
    bulk = pairs[options.seed_pairs :][: options.import_pairs]
    with new_project() as (runtime, project):
        translation.learn(project, [PairRow(*pair) for pair in pairs[: options.seed_pairs]], "seed")
        files = [runtime.data / "bulk.es", runtime.data / "bulk.en"]
        for path, lines in zip(files, zip(*bulk, strict=True), strict=True):
            path.write_text("\n".join(lines) + "\n", "utf-8")
        with serving(runtime) as admin:

            def timed_while(goes_on):
                return asyncio.run(translation_times(admin, cycle(tests), goes_on))

            before = timed_while(lambda times: len(times) < len(tests))
            with subprocess.Popen(command(runtime.data, "learn", *files)) as learning:
                during = timed_while(lambda _: learning.poll() is None)
            after = timed_while(lambda times: len(times) < len(tests))
    print_times_heading()
    print_times("translate, idle before", before)
    print_times(f"translate, while {len(bulk):,} pairs are imported", during)
    print_times("translate, idle after", after)
    median, tail = np.percentile(during, [50, 95]) / np.percentile(before, [50, 95])
    print(f"\nDuring over before: {median:.2f} at the median, {tail:.2f} at the 95th percentile.")
    return learning.returncode == 0


def large_dashboard(pairs, options):
    count = options.listed_workers
    workers = [SimulatedWorker(f"w{number}", number % 97 / 97) for number in range(count)]
    rows = (
        SubmissionRow(source, worker.name, worker.answer(source, reference).text)
        for number, (source, reference) in enumerate(pairs[:count])
        for worker in (workers[(number + step * step) % count] for step in range(QUOTA))
    )

    async def openings(admin):
        times = []
        for _ in range(10):
            await admin.fetch(f"/p/{PROJECT}", None, times)
            # A new answer each time, so that nothing worked out for the last opening still holds.
            project.write(Submission(pairs[len(times)][0], "newcomer", pairs[len(times)][1]))
        return times

    with new_project() as (runtime, project):
        crowd.submit(project, rows, "answers")
        with serving(runtime) as admin:
            first, *later = asyncio.run(openings(admin))
    print_times_heading()
    print_times(f"dashboard with {count:,} workers, first opening", [first])
    print_times("later openings", later)


def main():
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--workers", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=12, help="answers from each worker")
    parser.add_argument("--dashboards", type=int, default=20)
    parser.add_argument("--seed-pairs", type=int, default=10_000, help="learned beforehand")
    parser.add_argument("--import-pairs", type=int, default=100_000)
    parser.add_argument("--sentences", type=int, default=200, help="to time translation on")
    parser.add_argument("--listed-workers", type=int, default=10_000, help="on the dashboard")
    options = parser.parse_args()
    if unknown := set(options.parts).difference(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    parts, folder = options.parts or PARTS, Path(options.data, "parallel", "es-en-tatoeba")
    pairs = list(zip(read_lines(folder / "train.es"), read_lines(folder / "train.en"), strict=True))
    is_right = True
    if "crowd" in parts:
        is_right &= crowd_at_work(pairs, options)
    if "import" in parts:
        tests = read_lines(folder / "dev.es", options.sentences)
        is_right &= translation_during_import(pairs, tests, options)
    if "dashboard" in parts:
        large_dashboard(pairs, options)
    sys.exit(0 if is_right else 1)


if __name__ == "__main__":
    main()
