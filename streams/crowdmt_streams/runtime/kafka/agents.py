"""Runs agents on Kafka. Faust gives each its partitions, and delivers their records."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from faust.types import TP

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime.kafka.cluster import INPUTS, JOURNAL, create_topics
from crowdmt_streams.runtime.kafka.faust_apps import AgentApp
from crowdmt_streams.runtime.kafka.intake import Input
from crowdmt_streams.runtime.kafka.runtime import KafkaRuntime
from crowdmt_streams.runtime.kafka.writer import PartitionWriter
from crowdmt_streams.runtime.project import UnreachableError
from crowdmt_streams.topology import SEQUENCER

WATCH_SECONDS = 0.2
STOP_SECONDS = 5
CATCH_UP_SECONDS = 10


class SequencerAgent:
    """Hands each input record to the writer of its partition."""

    def __init__(self, runtime: KafkaRuntime) -> None:
        self._runtime = runtime
        self._cluster = runtime.connection.cluster
        self.writers: dict[int, PartitionWriter] = {}
        self.app = AgentApp(self._cluster, SEQUENCER, self._resume)
        self.app.agent(self.app.raw_topics(*INPUTS), name=SEQUENCER)(self._agent())
        self.app.on_rebalance_complete.connect(self._release_lost, weak=False)

    def _agent(self) -> Any:
        topics = {self._cluster.topic(name): str(name) for name in INPUTS}

        async def sequence(stream: Any) -> None:
            async for records in stream:
                topic, number = topics[records[0].topic], records[0].partition
                inputs = [Input.of(topic, record) for record in records]
                # A writer may be dismissed while its queue is full, so this never waits on one.
                while (writer := self.writers.get(number)) and writer.queue.full():
                    await asyncio.sleep(0.005)
                if writer:
                    writer.queue.put_nowait(inputs)

        return sequence

    async def _release_lost(self, *_: object, **__: object) -> None:
        kept = {tp.partition for tp in self.app.consumer.assignment()}
        self._runtime.assigned[SEQUENCER] = frozenset(kept)
        for number in self.writers.keys() - kept:
            self.writers.pop(number).task.cancel()

    async def _resume(self, assignment: set[TP]) -> Mapping[TP, int]:
        for number in {tp.partition for tp in assignment} - self.writers.keys():
            copy = await asyncio.to_thread(self._runtime.partition, number)
            if number not in self.writers:
                self.writers[number] = PartitionWriter(self._runtime, copy)
        # An offset that is behind costs only reading, so a long copy need not hold up the group.
        with suppress(TimeoutError, CrowdmtError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                await asyncio.gather(*(writer.copy.sync() for writer in self.writers.values()))
        return {
            tp: self.writers[tp.partition].copy.bookmark.inputs.get(
                tp.topic.removeprefix(self._cluster.prefix), 0
            )
            for tp in assignment
            if tp.partition in self.writers
        }


class DecidingAgent:
    """Wakes an agent's thread when its partitions of the journal grow.

    The work is done on that thread, from the local copy, so that it never blocks a rebalance.
    """

    def __init__(self, runtime: KafkaRuntime, name: str) -> None:
        self._runtime = runtime
        self._name = name
        self.app = AgentApp(runtime.connection.cluster, name, self._resume)

        async def wake(stream: Any) -> None:
            async for _ in stream:
                runtime.changes.announce()

        self.app.agent(self.app.raw_topics(JOURNAL), name=name)(wake)
        self.app.on_rebalance_complete.connect(self._take_assignment, weak=False)

    async def _take_assignment(self, *_: object, **__: object) -> None:
        partitions = frozenset(tp.partition for tp in self.app.consumer.assignment())
        self._runtime.assigned[self._name] = partitions
        self._runtime.changes.announce()

    async def _resume(self, assignment: set[TP]) -> Mapping[TP, int]:
        with suppress(UnreachableError):
            ends = await self._runtime.connection.ends(list(assignment))
            return {tp: ends[tp] for tp in assignment}
        return {}


class Agents:
    """Some agents, in this process. Its coroutines run on the connection's loop."""

    def __init__(self, runtime: KafkaRuntime, names: Sequence[str]) -> None:
        self._runtime = runtime
        self._names = names
        self._sequencer: SequencerAgent | None = None
        self._apps: list[AgentApp] = []
        for chatty in ("faust", "mode", AgentApp.__module__):
            logging.getLogger(chatty).setLevel(logging.ERROR)

    async def start(self) -> None:
        connection = self._runtime.connection
        await connection.connect()
        async with connection.admin() as admin:
            await create_topics(connection.cluster, admin)
        for name in self._names:
            if name == SEQUENCER:
                self._sequencer = SequencerAgent(self._runtime)
                self._apps.append(self._sequencer.app)
            else:
                self._apps.append(DecidingAgent(self._runtime, name).app)
        await asyncio.gather(*(app.start() for app in self._apps))

    def check(self) -> None:
        """Raise if anything has died. The process then exits, and its inputs are read again."""
        for app in self._apps:
            if app.crashed:
                raise CrowdmtError(f"{app.conf.id} stopped: {app._crash_reason!r}")
        for writer in self._writers().values():
            if writer.task.done() and not writer.task.cancelled():
                writer.task.result()

    def _writers(self) -> dict[int, PartitionWriter]:
        """A copy, since other threads ask while a rebalance changes them."""
        return dict(self._sequencer.writers) if self._sequencer else {}

    def are_ready(self) -> bool:
        assigned = all(name in self._runtime.assigned for name in self._names)
        return assigned and all(writer.ready for writer in self._writers().values())

    async def input_lag(self) -> dict[tuple[str, int], int]:
        """Records not yet sequenced, by input topic and partition."""
        cluster = self._runtime.connection.cluster
        writers = self._writers()
        wanted = {TP(cluster.topic(t), n): (str(t), n) for t in INPUTS for n in writers}
        ends = await self._runtime.connection.ends(list(wanted)) if wanted else {}
        return {
            (topic, number): max(0, ends[tp] - writers[number].copy.bookmark.inputs.get(topic, 0))
            for tp, (topic, number) in wanted.items()
        }

    async def stop(self) -> None:
        """Leave the groups, so that others take over at once rather than after a timeout."""
        stopping = [asyncio.create_task(app.stop()) for app in self._apps]
        if stopping:
            await asyncio.wait(stopping, timeout=STOP_SECONDS)
