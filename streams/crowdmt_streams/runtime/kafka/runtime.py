"""Projects on Kafka, as commands, servers and agents use them.

Writes go to the sequencer through the `commands` topic. Reads use the local copy of the journal,
so they go on while the broker is down.
"""

import asyncio
import logging
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import xxhash
from aiokafka import TopicPartition

from crowdmt.errors import CrowdmtError, InputError
from crowdmt_streams.events.wire import Envelope, pack
from crowdmt_streams.runtime.base import PRIVATE, Runtime
from crowdmt_streams.runtime.journal import Record
from crowdmt_streams.runtime.kafka.cluster import COMMANDS, JOURNAL, MARKS, Cluster
from crowdmt_streams.runtime.kafka.connection import Connection
from crowdmt_streams.runtime.kafka.partition import PartitionCopy
from crowdmt_streams.runtime.kafka.records import Frame, Home, encode_command, record_size
from crowdmt_streams.runtime.kafka.registry import TopicRegistry
from crowdmt_streams.runtime.project import Mark, Project, UnreachableError
from crowdmt_streams.runtime.sequencer import Receipt
from crowdmt_streams.topology import SEQUENCER, Role

CHECK_AGENT_SECONDS = 3
AGENT_START_SECONDS = 20
RECEIPT_SECONDS = 120
# Room for a receipt, so that a command's receipts fit one record too.
RECEIPT_BYTES = 300

log = logging.getLogger(__name__)


class KafkaProject(Project):
    def __init__(self, runtime: "KafkaRuntime", home: Home) -> None:
        self.home = home
        self._runtime = runtime
        self._connection = runtime.connection
        self._copy = runtime.partition(home.partition)
        self._marks: dict[str, Mark] = {}
        self._checked = 0.0
        journal = self._copy.journal(home.key)
        super().__init__(home.name, journal.path.parent, journal, runtime.changes)
        if not journal.end():
            self.sync()

    def append(self, envelopes: Sequence[Envelope]) -> list[Receipt]:
        batches = pack(envelopes, lambda envelope: len(envelope.body) + RECEIPT_BYTES)
        commands = {uuid.uuid4().hex: batch for batch in batches}
        return self._connection.run(self._request(commands))

    async def _request(self, commands: dict[str, list[Envelope]]) -> list[Receipt]:
        await self._connection.ping()
        awaited = self._copy.awaited
        awaited |= dict.fromkeys(commands)
        try:
            for request, batch in commands.items():
                command = encode_command(self.name, batch, request)
                await self._connection.send(COMMANDS, self.home.partition, self.name, command)
            sent = time.monotonic()
            while any(awaited[request] is None for request in commands):
                await self._copy.advance()
                await self._check_on(SEQUENCER, waited := time.monotonic() - sent)
                if waited > RECEIPT_SECONDS:
                    raise UnreachableError("the sequencer does not answer")
            return [receipt for request in commands for receipt in awaited[request] or ()]
        except UnreachableError as error:
            raise UnreachableError(f"{error}. The write may still take effect") from None
        finally:
            for request in commands:
                del awaited[request]

    async def _check_on(self, agent: str, waited: float) -> None:
        """A long silence is fine from a busy agent, and an error from one that nobody runs."""
        now = time.monotonic()
        if min(waited, now - self._checked) < CHECK_AGENT_SECONDS:
            return
        self._checked = now
        if await self._connection.has_members(agent):
            return
        if waited > AGENT_START_SECONDS:
            raise UnreachableError(f"no {agent} is running; start one with `crowdmt agent`")
        if waited < 2 * CHECK_AGENT_SECONDS:
            log.info("Waiting for a %s; `crowdmt agent` runs one.", agent)

    def check_on(self, role: Role, waited: float) -> None:
        if waited > CHECK_AGENT_SECONDS:
            try:
                self._connection.run(self._check_on(role.name, waited))
            except UnreachableError as error:
                raise UnreachableError(f"the write is stored, but {error}") from None

    def sync(self) -> None:
        self._connection.run(self._copy.sync())

    def mark(self, role: Role) -> Mark:
        _, latest = self._copy.bookmark.marks.get(f"{self.home.key}/{role.name}", (0, Mark()))
        if latest.applied <= self.journal.end():
            self._marks[role.name] = latest
        return self._marks.get(role.name, Mark())

    def publish(self, role: Role, mark: Mark) -> None:
        key = f"{self.home.key}/{role.name}"

        async def send() -> None:
            value = msgspec.json.encode(mark)
            offset = await self._connection.send(MARKS, self.home.partition, key, value)
            self._copy.note_mark(key, offset, mark)

        self._connection.run(send())

    @contextmanager
    def owning(self, role: Role) -> Iterator[bool]:
        yield self.home.partition in self._runtime.assigned.get(role.name, ())


class KafkaRuntime(Runtime):
    registry: TopicRegistry

    def __init__(self, data: Path, cluster: Cluster) -> None:
        super().__init__(data)
        self.assigned: dict[str, frozenset[int]] = {}
        """The partitions that this process's agents own, by agent."""
        self._directory = (
            data
            / "kafka"
            / xxhash.xxh3_64_hexdigest(f"{cluster.brokers}/{cluster.prefix}".encode())
        )
        self._partitions: dict[int, PartitionCopy] = {}
        for directory in (data, self._directory):
            directory.mkdir(PRIVATE, parents=True, exist_ok=True)
        self.connection = Connection(cluster)
        self.registry = TopicRegistry(self.connection, self._directory / "registry.msgpack")
        try:
            self.registry.open()
        except CrowdmtError:
            self.connection.close()
            raise

    def __str__(self) -> str:
        return f"Kafka at {self.connection.cluster.brokers}"

    def names(self) -> list[str]:
        return sorted(self.registry.homes)

    def project(self, name: str) -> Project:
        if name not in self.registry.homes:
            with suppress(UnreachableError):
                self.connection.run(self.registry.sync())
        return super().project(name)

    def _open(self, name: str) -> Project:
        return KafkaProject(self, self.registry.homes[name])

    def partition(self, number: int) -> PartitionCopy:
        with self._opening:
            if number not in self._partitions:
                directory = self._directory / f"partition-{number}"
                copy = PartitionCopy(self.connection, number, directory, self.changes.announce)
                copy.open()
                self._partitions[number] = copy
            return self._partitions[number]

    def owned(self, role: Role) -> list[str]:
        partitions = self.assigned.get(role.name, ())
        return [name for name, home in self.registry.homes.items() if home.partition in partitions]

    def create(self, name: str, records: Iterable[Record]) -> None:
        """Until the project has its name nobody else knows of it, so this needs no sequencer."""
        taken = InputError(f"a project named {name!r} exists already on {self}")
        self.connection.run(self.registry.sync())
        if name in self.registry.homes:
            raise taken
        load = Counter(home.partition for home in self.registry.homes.values())
        emptiest = min(range(self.connection.partitions), key=lambda number: load[number])
        home = Home(name, uuid.uuid4().hex, emptiest)
        for batch in pack(records, record_size):
            frame = msgspec.json.encode(Frame.of(home.key, batch))
            offset = self.connection.run(self.connection.send(JOURNAL, emptiest, home.key, frame))
        self.connection.run(self._await_visible(emptiest, offset))
        if not self.registry.claim(home):
            raise taken

    async def _await_visible(self, partition: int, offset: int) -> None:
        """A dead sequencer's open transaction hides later records until it times out."""
        journal = TopicPartition(self.connection.cluster.topic(JOURNAL), partition)
        while (await self.connection.ends([journal]))[journal] <= offset:
            await asyncio.sleep(0.1)

    def check(self) -> None:
        self.connection.run(self.connection.ping())
        for follower in (self.registry, *self._partitions.values()):
            if follower.failure:
                raise follower.failure

    def close(self) -> None:
        super().close()
        self.connection.close()
        for copy in self._partitions.values():
            copy.save()
        self.registry.save()
