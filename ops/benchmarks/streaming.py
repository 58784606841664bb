"""Throughput and latency on Kafka, beside a bare Faust agent.

It starts its own broker and agent processes on loopback. The workers are simulated.
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import faust
import httpx
import orjson
from aiokafka import AIOKafkaProducer
from measuring import arguments, command, print_heading, print_row, read_lines

from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.service import keys, projects, translation
from crowdmt_streams.topology import AGGREGATOR

sys.path.append(str(Path(__file__).resolve().parents[1] / "kafka"))
from broker import Broker, free_port
from deployment import Deployment

WARM_UP = 3000


def on_kafka(deployment, *words):
    return command(deployment.directory / "web", "--broker", deployment.broker.address, *words)


def until(condition):
    while not condition():
        time.sleep(0.01)


async def produce(address, partition, records):
    async with AIOKafkaProducer(bootstrap_servers=address, max_batch_size=256 * 1024) as producer:
        for record in records:
            await producer.send("submissions", record, partition=partition)


async def bare_faust_rate(address, count):
    """An agent that only decodes each record of the same topic, and stores nothing."""
    app = faust.App(
        "bare",
        broker=f"kafka://{address}",
        web_enabled=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
    )
    times, done = [], asyncio.Event()

    @app.agent(app.topic("submissions", value_serializer="raw"))
    async def decode(stream):
        async for value in stream:
            orjson.loads(value)
            times.append(time.perf_counter())
            if len(times) == count:
                done.set()

    await app.start()
    await done.wait()
    await app.stop()
    return count / (times[-1] - times[0])


def submissions(deployment, runtime, corpus, count):
    project = projects.create(runtime, "es", "en", "crowd")
    workers = SimulatedCrowd(size=200)
    pairs = dict(zip(*(read_lines(corpus / f"train.{side}") for side in ("es", "en")), strict=True))
    records = [
        orjson.dumps(
            {"project": "crowd", "type": "submission", "id": f"{number}/{answer.worker}"}
            | {"source": source, "worker": answer.worker, "translation": answer.text}
        )
        for number, (source, reference) in enumerate(list(pairs.items())[-(count + WARM_UP) // 3 :])
        for answer in workers.answers(source, reference)
    ]

    def answered(total):
        mark = project.mark(AGGREGATOR)
        return mark.counts.get("answers") == total and not mark.unanswered

    deployment.start("sequencer", ["sequencer"])
    deployment.start("aggregator", ["aggregator"])
    address, partition = deployment.broker.address, project.home.partition
    asyncio.run(produce(address, partition, records[:WARM_UP]))
    until(lambda: answered(WARM_UP))
    start = time.perf_counter()
    asyncio.run(produce(address, partition, records[WARM_UP:]))
    until(lambda: answered(len(records)))
    rate = (len(records) - WARM_UP) / (time.perf_counter() - start)
    for name in ("sequencer", "aggregator"):
        deployment.remove(name)
    bare = asyncio.run(bare_faust_rate(address, len(records)))
    print_row(
        "single submissions a second, sequencer and aggregator",
        round(rate),
        f"bare Faust agent {bare:.0f}",
    )


def serving(deployment, runtime, corpus, edits):
    deployment.start("agents", ["sequencer", "learner", "tuner"])
    project = projects.create(runtime, "es", "en", "bulk")
    files = [corpus / "train.es", corpus / "train.en"]
    subprocess.run(on_kafka(deployment, "--project", "bulk", "learn", *files), check=True)
    port, key = free_port(), keys.create(runtime, keys.Role.READER)
    http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300)

    def translate(text):
        try:
            fields = {"q": text, "project": "bulk", "api_key": key}
            return http.post("/translate", json=fields).json()["translatedText"]
        except httpx.ConnectError:
            return None

    def start_server():
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(on_kafka(deployment, "serve", "--port", port), **quiet)
        until(lambda: translate("Mi vecino compró tres gatos."))
        return process

    server = start_server()
    server.kill()
    server.wait()
    start = time.perf_counter()
    server = start_server()
    print_row("a killed translator is serving again, seconds", time.perf_counter() - start, "")
    try:
        exact = []
        sides = (read_lines(corpus / f"test.{side}", edits) for side in ("es", "en"))
        for source, target in zip(*sides, strict=True):
            start = time.perf_counter()
            translation.edit(project, source, target)
            until(lambda source=source, target=target: translate(source) == target)
            exact.append(1000 * (time.perf_counter() - start))
        tail = statistics.quantiles(exact, n=20)[-1]
        print_row(
            "an edit is aligned and served by another process, ms at the 95th percentile",
            tail,
            f"median {statistics.median(exact):.0f}",
        )
    finally:
        server.kill()


def main():
    parser = arguments(__doc__)
    parser.add_argument("--submissions", type=int, default=90_000)
    parser.add_argument("--edits", type=int, default=200)
    parser.add_argument("--only", choices=["submissions", "translator"])
    options = parser.parse_args()
    corpus = options.data / "parallel" / "es-en-tatoeba"
    with tempfile.TemporaryDirectory() as directory:
        broker = Broker(Path(directory) / "broker")
        broker.start()
        deployment = Deployment(broker, Path(directory))
        print_heading("measure", "crowdmt on Kafka", "beside it")
        try:
            with deployment.client() as runtime:
                if options.only != "submissions":
                    serving(deployment, runtime, corpus, options.edits)
                    deployment.remove("agents")
                if options.only != "translator":
                    submissions(deployment, runtime, corpus, options.submissions)
        finally:
            deployment.stop()
            broker.kill()


if __name__ == "__main__":
    main()
