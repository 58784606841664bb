"""A Faust app for each agent, so that each has its own consumer group and moves on its own."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

import faust
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from crowdmt_streams.runtime.kafka.cluster import Cluster

BUFFERED_FETCHES = 64

Resume = Callable[[set[TP]], Awaitable[Mapping[TP, int]]]
"""Told of a new assignment; gives the offset from which to read each partition."""


class _ConsumerThread(driver.AIOKafkaConsumerThread):  # type: ignore[misc]
    def _create_worker_consumer(self, transport: Any) -> Any:
        # Faust skips aborted records only when it runs the transactions itself.
        self.consumer.in_transaction = True
        try:
            return super()._create_worker_consumer(transport)
        finally:
            self.consumer.in_transaction = False

    def verify_event_path(self, now: float, tp: TP) -> None:
        """It warns of partitions that commit nothing, which ours never do."""


class _Consumer(driver.Consumer):  # type: ignore[misc]
    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: Any, timeout: float) -> Any:
        """A fetch's records travel as one message, since Faust's cost is per message."""
        fetched = await super()._getmany(active_partitions, timeout)
        return {tp: [replace(found[-1], value=found)] for tp, found in fetched.items() if found}

    async def seek_to_committed(self) -> Mapping[TP, int]:
        """Resume from the journal, not from the group's offsets; Faust has no hook for this."""
        offsets: Mapping[TP, int] = await self.app.resume(set(self.assignment()))

        async def seek() -> None:
            for tp, offset in offsets.items():
                self._thread.seek(driver.ensure_aiokafka_TP(tp), offset)

        await self._thread.call_thread(seek)
        return offsets


class _Transport(driver.Transport):  # type: ignore[misc]
    Consumer = _Consumer


class _ConsumerOnly(BootStrategy):  # type: ignore[misc]
    enable_web = False
    enable_kafka_producer = False


class AgentApp(faust.App):  # type: ignore[misc]
    BootStrategy = _ConsumerOnly

    def __init__(self, cluster: Cluster, agent: str, resume: Resume) -> None:
        session = int(cluster.session_seconds)
        super().__init__(
            cluster.group(agent),
            broker=[f"kafka://{address}" for address in cluster.addresses],
            broker_credentials=_credentials(cluster),
            broker_session_timeout=session,
            broker_heartbeat_interval=min(1.0, session / 3),
            broker_rebalance_timeout=2 * session,
            broker_request_timeout=4 * session,
            broker_check_crcs=False,
            consumer_auto_offset_reset="earliest",
            stream_buffer_maxsize=BUFFERED_FETCHES,
            stream_wait_empty=False,
            stream_recovery_delay=0.0,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
            loop=asyncio.get_running_loop(),
        )
        self.resume = resume
        self._cluster = cluster

    def raw_topics(self, *names: str) -> Any:
        """Lists of undecoded records, since an error while Faust decodes would drop one."""
        topics = map(self._cluster.topic, names)
        return self.topic(*topics, key_serializer="raw", value_serializer="raw", acks=False)

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)


def _credentials(cluster: Cluster) -> Any:
    if cluster.security_protocol.startswith("SASL"):
        return faust.SASLCredentials(
            username=cluster.username,
            password=cluster.password,
            mechanism=cluster.mechanism.upper(),
            ssl_context=cluster.ssl_context,
        )
    return faust.SSLCredentials(cluster.ssl_context) if cluster.ssl_context else None
