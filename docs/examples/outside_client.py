"""Writes a worker's answer to Kafka, and follows the picks until it comes back.

    CROWDMT_BROKER=127.0.0.1:9092 python docs/examples/outside_client.py es-en

It uses only aiokafka and JSON, as a program in any language could.
"""

import asyncio
import json
import os
import sys

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

BROKER = os.environ["CROWDMT_BROKER"]
PREFIX = os.environ.get("CROWDMT_KAFKA_PREFIX", "")


async def main(project: str) -> None:
    answer = {
        "project": project,
        "id": "example-answer-1",  # Sending it again changes nothing.
        "type": "submission",
        "sentence_id": "example-1",
        "source": "Tengo fiebre.",
        "worker": "example-worker",
        "translation": "I have a fever.",
    }
    async with AIOKafkaProducer(bootstrap_servers=BROKER, enable_idempotence=True) as producer:
        value = json.dumps(answer).encode()
        await producer.send_and_wait(PREFIX + "submissions", value, key=project.encode())

    async with AIOKafkaConsumer(
        PREFIX + "translations",
        bootstrap_servers=BROKER,
        auto_offset_reset="earliest",
        isolation_level="read_committed",  # Or it would see the picks of aborted transactions.
    ) as consumer:
        async for record in consumer:
            event = json.loads(record.value)
            if event["project"] != project or event["type"] != "translations":
                continue
            for pick in event["rows"]:
                print(f"{pick['source']} -> {pick['translation']}")
                if pick["sentence_id"] == answer["sentence_id"]:
                    return


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
