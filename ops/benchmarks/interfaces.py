"""Every feature through the library, the CLI, HTTP and Kafka, with Thot and crowd-kit beside it.

    python ops/benchmarks/interfaces.py [PART...] [--scale 0.1] [--peer-python PATH]

small   each interface, on a tenth of the usual size
bulk    each interface, on ten times the usual size
cores   the library and the CLI, on one core and on two
start   commands from a new process, on the bulk project; and the first run, which compiles
peers   see peers.py
soak    a server that takes in a million events

It needs Linux, and for Kafka Java. It starts its own broker and servers, on loopback.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import peers
import psutil
from drivers import FEATURES, Commands, Library, serving
from measuring import command, print_heading, print_row, timed
from processes import cpu_seconds
from server_soak import soak
from workload import USUAL, Workload

sys.path.append(str(Path(__file__).resolve().parents[1] / "kafka"))
from broker import Broker
from deployment import Deployment

PARTS = ("small", "bulk", "cores", "start", "peers", "soak")
INTERFACES = ("library", "CLI", "HTTP", "Kafka")
FACTORS = {"warm-up": 0.02, "small": 0.1, "bulk": 10}
WANTED_SHARE, WANTED_SPEED_UP = 0.8, 1.7
SOAK_EVENTS = 1_000_000
RUNS = 3

wall = partial(timed, clock=time.perf_counter)


class Timing(NamedTuple):
    items: int
    seconds: float
    cpu_seconds: float

    @property
    def rate(self):
        return self.items / self.seconds


def run_features(driver, work):
    timings = {}
    for feature in FEATURES:
        (items, seconds), cpu = timed(wall, getattr(driver, feature), work, clock=cpu_seconds)
        timings[feature] = Timing(items, seconds, cpu)
    return timings


@contextmanager
def on_cores(count):
    """For every thread of this process, and so for all that they start."""
    allowed = os.sched_getaffinity(0)

    def allow(cores):
        for thread in psutil.Process().threads():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, cores)

    allow(sorted(allowed)[:count])
    try:
        yield
    finally:
        allow(allowed)


class Suite:
    def __init__(self, folder, options, cleanup):
        self.folder, self.options, self.cleanup = folder, options, cleanup
        self.projects = {}
        # Parts share runs: `cores` and `start` use those of `bulk`.
        self.workload, self.timings = cache(self._workload), cache(self._timings)

    def _workload(self, size):
        return Workload(self.folder / size, USUAL.times(FACTORS[size] * self.options.scale))

    @cached_property
    def _broker(self):
        broker = Broker(self.folder / "broker")
        broker.start()
        self.cleanup.callback(broker.kill)
        return broker

    def _timings(self, interface, size, cores):
        name, work = f"{interface}-{size}-{cores}", self.workload(size)
        data = self.folder / name
        with on_cores(cores), ExitStack() as running:
            if interface == "library":
                driver = Library()
            elif interface == "Kafka":
                driver = self._on_kafka(data, running)
            else:
                driver = self.projects[interface, size, cores] = Commands(data)
            if interface == "HTTP":
                driver = running.enter_context(serving(data))
            return run_features(driver, work)

    def _on_kafka(self, data, running):
        """The CLI, with one process of all the agents."""
        data.mkdir()
        deployment = Deployment(self._broker, data, prefix=f"{data.name}.")
        os.environ.update(deployment.settings)
        running.callback(deployment.stop)
        deployment.start("agents")
        return Commands(data / "client", "--broker", self._broker.address)

    def _compare_interfaces(self, size):
        chosen = self.options.interfaces
        runs = {name: self.timings(name, size, 2) for name in dict.fromkeys(["library", *chosen])}
        print("\nWall seconds (CPU seconds), and throughput as a share of the library's.")
        print_heading("feature", *runs)
        for feature, things in FEATURES.items():
            base = runs["library"][feature]
            cells = []
            for name, timings in runs.items():
                items, seconds, cpu = timing = timings[feature]
                cell = f"{seconds:.2f} ({cpu:.2f})"
                if feature == "edit":
                    cell = f"{1000 * seconds / items:,.1f} ms each"
                elif name != "library":
                    cell += f", {timing.rate / base.rate:.0%}"
                cells.append(cell)
            print_row(f"{feature}, {base.items:,} {things}", *cells)

    def small(self):
        self._compare_interfaces("small")

    def bulk(self):
        self._compare_interfaces("bulk")
        print(f"\nWanted: {WANTED_SHARE:.0%} through the CLI and HTTP.")

    def cores(self):
        runs = {
            name: [self.timings(name, "bulk", cores) for cores in (1, 2)]
            for name in ("library", "CLI")
        }
        print(f"\nBulk throughput on two cores over that on one. Wanted: {WANTED_SPEED_UP}.")
        print_heading("feature", *runs)
        for feature in FEATURES:
            print_row(
                feature, *(two[feature].rate / one[feature].rate for one, two in runs.values())
            )

    def start(self):
        pairs = self.timings("CLI", "bulk", 2)["learn"].items
        commands = self.projects["CLI", "bulk", 2]
        run, lines = partial(commands.run, "engine"), self.workload("bulk").lines
        quick = {
            "`--help`": lambda _: run("--help"),
            "`status`": lambda _: run("status"),
            "`edit`": lambda number: run("edit", lines[number], f"Edit {number}."),
            "`translate`, one line": lambda _: run("translate", text=f"{lines[-1]}\n"),
        }
        print(f"\nFrom a new process, with {pairs:,} pairs. Each is the median of {RUNS}.")
        print_heading("command", "seconds")
        for name, once in quick.items():
            print_row(name, statistics.median(wall(once, number)[1] for number in range(RUNS)))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.folder / "kernels")}
        demo = partial(subprocess.run, env=environment, capture_output=True, check=True)
        for number, name in enumerate(["the first `demo`, which compiles", "the next `demo`"]):
            print_row(name, wall(demo, command(self.folder / f"{number}", "demo", "--no-serve"))[1])
        print_heading("that project on disk", "MB")
        for name, pattern in (("the journal", "journal.sqlite*"), ("snapshots", "*.snapshot")):
            files = (commands.data / "projects" / "engine").rglob(pattern)
            print_row(name, sum(path.stat().st_size for path in files) / 1e6)

    def peers(self):
        if self.options.peer_python:
            peers.compare(self.folder, self.options.peer_python, self.options.scale)
        else:
            print("\nLeft out: give --peer-python.")

    def soak(self):
        soak(self.folder, round(SOAK_EVENTS * self.options.scale))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help="all by default")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--peer-python", metavar="PATH")
    options = parser.parse_args()
    if unknown := set(options.parts).difference(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        suite = Suite(Path(folder), options, cleanup)
        suite.timings("library", "warm-up", 2)  # Loading the kernels is not the library's work.
        for part in options.parts or PARTS:
            print(f"\n## {part}", flush=True)
            print(f"\nThis part took {wall(getattr(suite, part))[1]:.0f} s.", flush=True)


if __name__ == "__main__":
    main()
