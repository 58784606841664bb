"""A deployment on one machine, and the ways of breaking it."""

import itertools
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from broker import Broker
from crowdmt_streams.runtime.kafka.cluster import Cluster
from crowdmt_streams.runtime.kafka.runtime import KafkaRuntime
from crowdmt_streams.topology import SEQUENCER

SESSION_SECONDS = 3
GROUPS = {
    "sequencer": [SEQUENCER],
    "aggregator": ["aggregator", "evaluator"],
    "learner": ["learner", "tuner"],
    "selector": ["selector", "translator"],
}


class Deployment:
    """Agent processes, each with its own disk, as on separate machines."""

    def __init__(self, broker: Broker, directory: Path, prefix: str = "") -> None:
        self.broker = broker
        self.directory = directory
        self.settings = {
            "CROWDMT_KAFKA_PREFIX": prefix,
            "CROWDMT_KAFKA_PARTITIONS": "2",
            "CROWDMT_KAFKA_SESSION_SECONDS": str(SESSION_SECONDS),
        }
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._agents: dict[str, Sequence[str]] = {}
        self._spares = itertools.count(1)

    def client(self, name: str = "client") -> KafkaRuntime:
        cluster = Cluster.from_environment(self.broker.address, self.settings)
        return KafkaRuntime(self.directory / name, cluster)

    def start(self, name: str, agents: Sequence[str] = ()) -> None:
        self._agents[name] = agents
        place = ["--broker", self.broker.address, "--data", str(self.directory / name)]
        with (self.directory / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "crowdmt_streams", "agent", *place, *agents],
                env=os.environ | self.settings,
                stderr=log,
            )

    def stop(self) -> None:
        for process in self.processes.values():
            process.kill()
            process.wait()

    def exited(self) -> list[str]:
        return [name for name, process in self.processes.items() if process.poll() is not None]

    def kill(self, name: str, meanwhile: Callable[[Path], None] = lambda _: None) -> None:
        self.processes[name].kill()
        self.processes[name].wait()
        meanwhile(self.directory / name)
        self.start(name, self._agents[name])

    def damage_snapshots(self, name: str) -> None:
        def damage(disk: Path) -> None:
            for path in disk.rglob("*.snapshot"):
                with path.open("r+b") as file:
                    file.seek(path.stat().st_size // 2)
                    file.write(b"damage")

        self.kill(name, damage)

    def lose_disk(self, name: str) -> None:
        self.kill(name, lambda disk: disk.exists() and disk.rename(f"{disk}-{time.time_ns()}"))

    def freeze(self, name: str, flowing: Callable[[], None]) -> None:
        """Past its session, until a spare has taken over; it then wakes, believing it is owner."""
        frozen = self.processes[name]
        frozen.send_signal(signal.SIGSTOP)
        try:
            spare = self.add(self._agents[name])
            time.sleep(SESSION_SECONDS + 1)
            flowing()
        finally:
            frozen.send_signal(signal.SIGCONT)
        flowing()
        self.remove(spare)

    def add(self, agents: Sequence[str] = ()) -> str:
        name = f"spare-{next(self._spares)}"
        self.start(name, agents)
        return name

    def remove(self, name: str) -> None:
        process = self.processes.pop(name)
        process.terminate()
        process.wait()

    def add_and_remove(self, flowing: Callable[[], None]) -> None:
        spare = self.add()
        while b"Running" not in (self.directory / f"{spare}.log").read_bytes():
            flowing()
        flowing()
        self.remove(spare)

    def restart_broker(self) -> None:
        self.broker.kill()
        self.broker.start()

    def faults(self, flowing: Callable[[], None]) -> dict[str, Callable[[], None]]:
        return {
            **{f"kill the {name}": partial(self.kill, name) for name in GROUPS},
            **{
                f"freeze the {n}": partial(self.freeze, n, flowing)
                for n in ("sequencer", "aggregator")
            },
            "damage the learner's snapshots": partial(self.damage_snapshots, "learner"),
            "lose the sequencer's disk": partial(self.lose_disk, "sequencer"),
            "add and remove a process": partial(self.add_and_remove, flowing),
            "kill the broker": self.restart_broker,
        }
