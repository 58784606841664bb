"""Simulated users for the soak, who remember what they were told was stored."""

import asyncio
import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import orjson

from crowdmt.errors import CrowdmtError
from crowdmt.sample import load
from crowdmt_streams.events.money import Payments
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.runtime.kafka.runtime import KafkaRuntime
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import crowd, projects, selection, settings, translation, work
from crowdmt_streams.topology import DECIDERS, Topic

PATIENCE_SECONDS = 300
REST_SECONDS = 0.25
OUTSIDE_WORKER = "simulated-outsider"

Result = TypeVar("Result")


def retried(action: Callable[[], Result]) -> Result:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return action()
        except CrowdmtError:
            if time.monotonic() > deadline:
                raise
            time.sleep(REST_SECONDS)


class Traffic:
    """Two projects on two partitions, so that half of the outside answers are forwarded."""

    def __init__(self, runtime: KafkaRuntime) -> None:
        self._runtime = runtime
        self._pairs = load().pool
        self._paid = projects.create(runtime, "es", "en", "paid")
        self._edited = projects.create(runtime, "es", "en", "edited")
        self.acknowledged: Counter[str] = Counter()
        self._grants: list[int] = []
        self._failures: list[BaseException] = []
        pairs = [PairRow(*pair) for pair in self._pairs]
        retried(lambda: translation.learn(self._edited, pairs, "pairs"))
        retried(lambda: settings.change(self._paid, rate_per_task="0.05", budget="10000"))

    def start(self, stopping: threading.Event) -> list[threading.Thread]:
        def repeat(kind: str, action: Callable[[int], None]) -> None:
            try:
                for number in itertools.takewhile(
                    lambda _: not stopping.wait(REST_SECONDS), itertools.count()
                ):
                    retried(lambda number=number: action(number))
                    self.acknowledged[kind] += 1
            except BaseException as error:
                self._failures.append(error)

        actions = {
            "outside answers": self._produce,
            "edits": self._edit,
            "paid answers": self._work,
        }
        threads = [threading.Thread(target=repeat, args=a, daemon=True) for a in actions.items()]
        for thread in threads:
            thread.start()
        return threads

    def await_progress(self) -> None:
        """Until every kind of user has been served twice more, so every agent has worked."""
        before, deadline = self.acknowledged.copy(), time.monotonic() + PATIENCE_SECONDS
        while len(before) < 3 or any(self.acknowledged[k] < before[k] + 2 for k in before):
            if self._failures:
                raise self._failures[0]
            assert time.monotonic() < deadline, f"no progress since {before}"
            before = before if len(before) == 3 else self.acknowledged.copy()
            time.sleep(REST_SECONDS)

    def _produce(self, number: int) -> None:
        source, target = self._pairs[number % len(self._pairs)]
        event = {"project": "edited", "id": f"outside-{number}", "type": "submission"}
        event |= {"sentence_id": f"o{number}", "source": source, "translation": target}
        value = orjson.dumps(event | {"worker": OUTSIDE_WORKER})
        connection = self._runtime.connection

        async def send_twice() -> None:
            await connection.ping()
            await asyncio.gather(
                *(connection.send("submissions", p, "any", value) for p in (number % 2, 0))
            )

        connection.run(send_twice())

    def _edit(self, number: int) -> None:
        translation.edit(self._edited, f"frase {number}", f"sentence {number}", f"edit-{number}")

    def _work(self, number: int) -> None:
        source, target = self._pairs[number % len(self._pairs)]
        word = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        selection.add(self._paid, [SentenceRow(f"x{word} {source} {word}z")], "pool")
        selection.select(self._paid, sentences=1, strategy="random")
        worker = f"simulated-{number}"
        task = work.claim(self._paid, worker)
        if isinstance(task, work.Assignment):
            for _double_click in range(2):
                retried(lambda: work.answer(self._paid, worker, task.grant, target))
            self._grants.append(task.grant)

    def audit(self) -> Counter[str]:
        """Check that all that was acknowledged counts exactly once."""
        if self._failures:
            raise self._failures[0]
        expected = self.acknowledged["outside answers"]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._answers() < expected and time.monotonic() < deadline:
            time.sleep(1)
        for project in (self._paid, self._edited):
            self._await_quiet(project)
        assert self._answers() == expected, f"{self._answers()} of {expected} answers count"
        assert projects.status(self._edited)["edits"] == self.acknowledged["edits"]
        payments = Counter(
            line.grant
            for entry in self._paid.journal.read([Topic.GRANTS])
            if isinstance(entry.event, Payments)
            for line in entry.event.lines
        )
        assert payments == Counter(self._grants), "someone was paid twice, or not at all"
        assert projects.status(self._paid)["answers"] == len(self._grants)
        return Counter({**self.acknowledged, "paid answers": len(self._grants)})

    def _answers(self) -> int:
        return sum(worker["answers"] for worker in crowd.workers(self._edited))

    def _await_quiet(self, project: Project) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while retried(project.sync) or any(project.is_due(role) for role in DECIDERS):
            assert time.monotonic() < deadline, f"the agents of {project.name} never finished"
            time.sleep(1)

    def verify(self, runtime: KafkaRuntime) -> None:
        """A process's own disk holds the same journals, and snapshots that a replay agrees with."""
        for ours in (self._paid, self._edited):
            theirs = runtime.project(ours.name)
            theirs.sync()
            end = ours.journal.end()
            assert list(theirs.journal.records(until=end)) == list(ours.journal.records(until=end))
            assert not any(projects.verify(theirs).values())
