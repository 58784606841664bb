import asyncio
import json
import shutil
import uuid

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from broker import Broker
from deployment import Deployment
from harness import Commands


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "broker" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("kafka"))


@pytest.fixture(scope="session")
def java():
    if not shutil.which("java"):
        pytest.skip("tests on a real Kafka broker need Java 17 or later")


@pytest.fixture(scope="session")
def broker(java, tmp_path_factory):
    started = Broker(tmp_path_factory.mktemp("broker"))
    started.start()
    yield started
    started.kill()


@pytest.fixture
def deployment(broker, tmp_path):
    """Topics of the test's own, with no agent running yet."""
    deployed = Deployment(broker, tmp_path, prefix=f"t{uuid.uuid4().hex[:6]}.")
    yield deployed
    deployed.stop()
    for log in tmp_path.glob("*.log"):
        print(log.name, log.read_text())


@pytest.fixture
def on_kafka(deployment, tmp_path):
    commands = Commands(tmp_path / "commands", deployment.broker.address)
    commands.environment |= deployment.settings
    return commands


class Outsider:
    """A plain Kafka client that knows only the documented topics."""

    def __init__(self, deployment):
        self.address = deployment.broker.address
        self.prefix = deployment.settings["CROWDMT_KAFKA_PREFIX"]

    def send(self, topic, *values, partition=0, abort=False):
        async def send():
            options = {"transactional_id": "outsider"} if abort else {}
            async with AIOKafkaProducer(bootstrap_servers=self.address, **options) as producer:
                if abort:
                    await producer.begin_transaction()
                for value in values:
                    raw = json.dumps(value).encode() if isinstance(value, dict) else value
                    await producer.send_and_wait(self.prefix + topic, raw, b"key", partition)
                if abort:
                    await producer.abort_transaction()

        asyncio.run(send())

    def read(self, topic, partition=0):
        async def read():
            where, found = TopicPartition(self.prefix + topic, partition), []
            options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest"}
            async with AIOKafkaConsumer(bootstrap_servers=self.address, **options) as consumer:
                consumer.assign([where])
                end = (await consumer.end_offsets([where]))[where]
                while await consumer.position(where) < end:
                    found += (await consumer.getmany(timeout_ms=200)).get(where, [])
            return [json.loads(record.value) for record in found]

        return asyncio.run(read())


@pytest.fixture
def outsider(deployment):
    return Outsider(deployment)
