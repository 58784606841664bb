"""Follows some partitions for as long as the process runs."""

import asyncio
import logging
from abc import ABC, abstractmethod
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime.kafka.connection import FETCH_WAIT_MS, Connection
from crowdmt_streams.runtime.project import UnreachableError

RETRY_SECONDS = 1.0

log = logging.getLogger(__name__)


class Follower(ABC):
    """Its coroutines run on the connection's loop."""

    def __init__(self, connection: Connection, partitions: list[TopicPartition]) -> None:
        self.connection = connection
        self.offsets = dict.fromkeys(partitions, 0)
        """The next offset to take in, for each partition."""
        self.failure: CrowdmtError | None = None
        self._advanced = asyncio.Event()
        self._started = False

    @abstractmethod
    async def take(self, records: list[ConsumerRecord]) -> None:
        """Take in records. After a failure they come again."""

    def start(self) -> None:
        if not self._started:
            self._started = True
            self.connection.keep_running(self._follow())

    async def sync(self) -> None:
        """Wait until all that the broker holds now has been taken in."""
        self.start()
        ends = await self.connection.ends(list(self.offsets))
        while any(self.offsets[partition] < end for partition, end in ends.items()):
            await self.advance()

    async def advance(self) -> None:
        """Wait a little for more, and fail if none can come."""
        self.start()
        with suppress(TimeoutError):
            async with asyncio.timeout(RETRY_SECONDS):
                await self._advanced.wait()
                return
        if self.failure:
            raise self.failure
        await self.connection.ping()

    async def _follow(self) -> None:
        while True:
            consumer = None
            try:
                await self.connection.connect()
                consumer = await self.connection.consumer()
                await self._consume(consumer)
            except (UnreachableError, KafkaError):
                pass
            except Exception as error:
                if self.failure is None:
                    log.warning("Cannot copy from the broker, and will try again: %s", error)
                self.failure = CrowdmtError(str(error))
            if consumer:
                await self.connection.release(consumer)
            await asyncio.sleep(RETRY_SECONDS)

    async def _consume(self, consumer: AIOKafkaConsumer) -> None:
        consumer.assign(list(self.offsets))
        for partition, offset in self.offsets.items():
            consumer.seek(partition, offset)
        while True:
            fetched = await consumer.getmany(timeout_ms=FETCH_WAIT_MS)
            # Positions also pass the markers that end transactions, which are never returned.
            offsets = {partition: await consumer.position(partition) for partition in self.offsets}
            if fetched:
                await self.take([record for records in fetched.values() for record in records])
            self.failure = None
            if offsets != self.offsets:
                self.offsets = offsets
                self._advanced.set()
                self._advanced = asyncio.Event()
