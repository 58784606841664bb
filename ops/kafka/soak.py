"""Breaks a running deployment over and over, then checks that nothing was lost or doubled.

    python ops/kafka/soak.py [--faults 100] [--seed 0]

It starts its own broker and agents on loopback, and stops them. The workers are simulated.
"""

import argparse
import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from broker import Broker
from deployment import GROUPS, Deployment
from traffic import Traffic


def soak(deployment: Deployment, choose: Callable[[list[str]], Sequence[str]]) -> Counter[str]:
    """Cause the chosen faults while events flow. Gives what was counted, or raises."""
    stopping = threading.Event()
    with deployment.client() as runtime:
        try:
            for name, agents in GROUPS.items():
                deployment.start(name, agents)
            traffic = Traffic(runtime)
            threads = traffic.start(stopping)
            traffic.await_progress()
            faults = deployment.faults(traffic.await_progress)
            for number, fault in enumerate(choose(list(faults)), 1):
                started = time.monotonic()
                faults[fault]()
                traffic.await_progress()
                print(
                    f"{number}: {fault}; flowing after {time.monotonic() - started:.0f} s",
                    flush=True,
                )
                assert not deployment.exited(), f"{deployment.exited()} exited; see their logs"
            stopping.set()
            for thread in threads:
                thread.join()
            counted = traffic.audit()
            for name in GROUPS:
                with deployment.client(name) as own_disk:
                    traffic.verify(own_disk)
            return counted
        finally:
            stopping.set()
            deployment.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description="Break a deployment, and audit it.")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    directory = Path(tempfile.mkdtemp(prefix="crowdmt-soak-"))
    print(f"Logs and data are in {directory}", flush=True)
    broker = Broker(directory / "broker")
    broker.start()
    try:
        choices = partial(random.Random(options.seed).choices, k=options.faults)
        counted = soak(Deployment(broker, directory), choices)
    finally:
        with suppress(ProcessLookupError):
            broker.kill()
    print(f"Survived {options.faults} faults, each of these counted once: {dict(counted)}")


if __name__ == "__main__":
    main()
