"""Runs a single Apache Kafka broker on loopback, without Docker. Needs Java 17 or later.

    python ops/kafka/broker.py [--port 9092] [--data DIR]

The jars come from Maven Central, are checked against jars.lock, and are kept in the user's cache.
"""

import argparse
import base64
import hashlib
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LOCK = Path(__file__).with_name("jars.lock")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crowdmt" / "kafka"
HOST = "127.0.0.1"
START_SECONDS = 180
SINGLE_NODE = {
    "node.id": "1",
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "4",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "4",
    "group.min.session.timeout.ms": "1000",
    "group.initial.rebalance.delay.ms": "0",
    # With no replica, only the disk makes an acknowledged write survive a power cut.
    "log.flush.interval.messages": "1",
}


def fetch_jar(line: str) -> Path:
    digest, url = line.split()
    path = CACHE / url.rpartition("/")[2]
    if not path.exists():
        with urllib.request.urlopen(url, timeout=120) as response:
            content = response.read()
        if hashlib.sha256(content).hexdigest() != digest:
            raise RuntimeError(f"{url} does not have the checksum in {LOCK}")
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(content)
        draft.replace(path)
    return path


def class_path() -> str:
    CACHE.mkdir(parents=True, exist_ok=True)
    lines = [line for line in LOCK.read_text().splitlines() if not line.startswith("#")]
    with ThreadPoolExecutor(4) as pool:
        return os.pathsep.join(map(str, pool.map(fetch_jar, lines)))


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


class Broker:
    def __init__(self, data: Path, port: int = 0, settings: Mapping[str, str] = {}) -> None:
        self.data = data.resolve()
        self.port = port or free_port()
        self.address = f"{HOST}:{self.port}"
        controller = f"{HOST}:{free_port()}"
        self.settings = {
            **SINGLE_NODE,
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": (self.data / "logs").as_posix(),
            **settings,
        }

    def start(self) -> None:
        self.data.mkdir(parents=True, exist_ok=True)
        properties = self.data / "server.properties"
        properties.write_text("".join(f"{name}={value}\n" for name, value in self.settings.items()))
        java = ["java", "-Xmx1g", "-XX:+UseSerialGC", "-cp", class_path()]
        with (self.data / "broker.log").open("ab") as log:
            if not (self.data / "logs" / "meta.properties").exists():
                cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
                storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
                subprocess.run(
                    [*java, *storage, "-c", properties], stdout=log, stderr=log, check=True
                )
            self.process = subprocess.Popen(
                [*java, "kafka.Kafka", properties], stdout=log, stderr=log
            )
            logged = log.tell()
        deadline = time.monotonic() + START_SECONDS
        while b"Kafka Server started" not in (self.data / "broker.log").read_bytes()[logged:]:
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"the broker did not start; see {self.data / 'broker.log'}")
            time.sleep(0.2)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description="Run one Kafka broker on loopback.")
    parser.add_argument("--port", type=int, default=9092)
    parser.add_argument("--data", type=Path, default=Path("crowdmt-data/broker"))
    options = parser.parse_args()
    broker = Broker(options.data, options.port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        broker.start()
    except (OSError, RuntimeError) as error:
        sys.exit(f"Error: {error}")
    print(f"Kafka is ready: export CROWDMT_BROKER={broker.address}", flush=True)
    try:
        sys.exit(broker.process.wait())
    except KeyboardInterrupt:
        broker.stop()


if __name__ == "__main__":
    main()
