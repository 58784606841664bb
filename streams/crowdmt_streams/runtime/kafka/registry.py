"""The registry as a compacted topic, held in memory."""

import asyncio
from contextlib import suppress
from pathlib import Path

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from crowdmt.formats.storage import drafting
from crowdmt_streams.runtime.kafka.cluster import REGISTRY
from crowdmt_streams.runtime.kafka.connection import Connection
from crowdmt_streams.runtime.kafka.follower import Follower
from crowdmt_streams.runtime.kafka.records import Home
from crowdmt_streams.runtime.project import UnreachableError

HOMES = "home/"
SAVE_SECONDS = 1.0


class TopicRegistry(Follower):
    """The topic is read whole at each start. A local copy stands in while the broker is down."""

    def __init__(self, connection: Connection, copy: Path) -> None:
        super().__init__(connection, [TopicPartition(connection.cluster.topic(REGISTRY), 0)])
        self._copy = copy
        self._values: dict[str, bytes] = {}
        self._claims: dict[str, Home] = {}
        self._stand_in: dict[str, bytes] | None = None
        self._unsaved = False
        self.homes: dict[str, Home] = {}

    def open(self) -> None:
        try:
            self.connection.run(self.sync())
        except UnreachableError as unreachable:
            try:
                self._stand_in = msgspec.msgpack.decode(self._copy.read_bytes())
            except (OSError, msgspec.DecodeError):
                raise unreachable from None
            self._index(_claims_in(self._stand_in or {}))
        self._unsaved = True
        self.connection.loop.call_soon_threadsafe(self.connection.keep_running, self._keep_copy())

    async def take(self, records: list[ConsumerRecord]) -> None:
        values = {record.key.decode(): record.value for record in records}
        for key, value in values.items():
            if value is None:
                self._values.pop(key, None)
                self._claims.pop(key, None)
            else:
                self._values[key] = value
        self._claims |= _claims_in(values)
        if self._stand_in is None:
            self._index(self._claims)
        self._unsaved = True

    def _index(self, claims: dict[str, Home]) -> None:
        # Two clients may claim one name at once; the first in the topic has it.
        self.homes = {home.name: home for home in reversed(claims.values())}

    async def _keep_copy(self) -> None:
        while True:
            with suppress(UnreachableError, OSError):
                if self._stand_in is not None:
                    await self.sync()
                    self._stand_in = None
                    self._index(self._claims)
                self.save()
            await asyncio.sleep(SAVE_SECONDS)

    def save(self) -> None:
        if self._unsaved and self._stand_in is None:
            self._unsaved = False
            with drafting(self._copy) as draft:
                draft.write_bytes(msgspec.msgpack.encode(self._values))

    def get(self, key: str) -> bytes | None:
        if self._stand_in is not None:
            return self._stand_in.get(key)
        if key not in self._values:
            # It may have been written elsewhere a moment ago.
            with suppress(UnreachableError):
                self.connection.run(self.sync())
        return self._values.get(key)

    def items(self, prefix: str = "") -> dict[str, bytes]:
        values = dict(self._stand_in or self._values)
        keys = (key for key in values if key.startswith(prefix) and not key.startswith(HOMES))
        return {key: values[key] for key in sorted(keys)}

    def put(self, key: str, value: bytes | None) -> None:
        async def store() -> None:
            await self.connection.ping()
            await self.connection.send(REGISTRY, 0, key, value)
            await self.sync()

        self.connection.run(store())

    def claim(self, home: Home) -> bool:
        """Give the project its name, unless another has it."""
        self.put(HOMES + home.key, msgspec.json.encode(home))
        if self.homes.get(home.name) != home:
            self.put(HOMES + home.key, None)
        return self.homes.get(home.name) == home


def _claims_in(values: dict[str, bytes]) -> dict[str, Home]:
    return {
        key: msgspec.json.decode(value, type=Home)
        for key, value in values.items()
        if key.startswith(HOMES) and value
    }
