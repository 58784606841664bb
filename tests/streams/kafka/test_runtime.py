import asyncio
import json
import subprocess
import sys
from pathlib import Path

import httpx
import jsonschema
import pytest
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from msgspec.structs import astuple

from broker import free_port
from crowdmt.errors import CrowdmtError
from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.events.crowd import SubmissionRow
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow, PostEdit
from crowdmt_streams.runtime.kafka.intake import Input
from crowdmt_streams.runtime.kafka.records import Origin
from crowdmt_streams.runtime.kafka.writer import PartitionWriter
from crowdmt_streams.service import crowd, export, keys, projects, selection, translation
from crowdmt_streams.topology import Topic
from harness import Commands, eventually, write_lines

DOCS = Path(__file__).parents[3] / "docs"


def edit_event(source, project="es-en", **more):
    return {"project": project, "type": "post-edit", "source": source, "target": "t", **more}


def edited(project):
    return [entry.event.source for entry in project.journal.read([Topic.POST_EDITS])]


def scenario(runtime, clinic):
    project = projects.create(runtime, "es", "en")
    translation.learn(project, [PairRow(*pair) for pair in clinic.seed], "seed")
    references, workers = dict(clinic.pool), SimulatedCrowd(size=6)
    selection.add(project, map(SentenceRow, references), "pool")
    for _ in range(2):
        tasks = selection.select(project, sentences=50)
        answers = [
            SubmissionRow(task.text, answer.worker, answer.text)
            for task in tasks
            for answer in workers.answers(task.text, references[task.text])
        ]
        crowd.submit(project, answers, "answers")
        translation.edit(project, tasks[0].text, references[tasks[0].text])
    assert not any(projects.verify(project).values())
    counts = {n: v for n, v in projects.status(project).items() if n not in ("lag", "position")}
    output = translation.translate(project, [source for source, _ in clinic.test])
    return (
        output,
        crowd.workers(project),
        counts,
        [astuple(p)[:4] for p in export.best_pairs(project)],
    )


def test_one_scenario_gives_the_same_on_both_runtimes(deployment, runtime, clinic):
    deployment.start("all")
    with deployment.client() as kafka:
        assert scenario(kafka, clinic) == scenario(runtime, clinic)


def test_a_project_moves_to_kafka_and_back(deployment, on_kafka, crowdmt, clinic, tmp_path):
    crowdmt("init", "es", "en")
    crowdmt("learn", write_lines(tmp_path / "pairs.tsv", map("\t".join, clinic.pool)))
    key = crowdmt("key", "create", "--role", "editor").strip()
    crowdmt("backup", tmp_path / "out.gz")
    on_kafka("restore", tmp_path / "out.gz")
    assert "never overwrites" in on_kafka.error("restore", tmp_path / "out.gz")
    deployment.start("all")
    with on_kafka.serving() as http:
        edit = {"q": "Tengo sarampión.", "s": "I have measles.", "api_key": key}
        assert http.post("/suggest", json=edit).json()["success"]
    on_kafka("backup", tmp_path / "back.gz")
    home = Commands(tmp_path / "home")
    home("restore", tmp_path / "back.gz")

    text = "".join(f"{source}\n" for source, _ in clinic.test) + "Mi hijo tiene sarampión.\n"
    assert home("translate", input=text) == on_kafka("translate", input=text)
    assert "measles" in home("translate", input=text)
    assert home.json("key", "list") == crowdmt.json("key", "list")


def test_bad_records_are_rejected_and_the_stream_goes_on(deployment, outsider):
    with deployment.client() as kafka:
        project = projects.create(kafka, "es", "en")
        outsider.send("post-edits", edit_event("aborted"), abort=True)
        bad = {
            "broken JSON": b'{"type": ',
            "input is a zero-length": None,
            "unknown event type 'nonsense'": {"project": "es-en", "type": "nonsense"},
            "length <= 50000": edit_event("x" * 50_001),
            "unknown project 'nowhere'": edit_event("a", "nowhere"),
            "cannot be written": {"project": "es-en", "type": "tick"},
            "kept for decisions": edit_event("a", id="~learner:0"),
            "used for a different event": edit_event("b", id="1"),
        }
        first = edit_event("first", id="1")
        outsider.send("post-edits", first, first, *bad.values(), edit_event("last"))
        deployment.start("sequencer", ["sequencer"])
        eventually(lambda: "last" in edited(project))
        assert edited(project) == ["first", "last"]
    rejected = eventually(lambda: len(found := outsider.read("rejected")) == len(bad) and found)
    for cause, rejection in zip(bad, sorted(rejected, key=lambda r: r["offset"]), strict=True):
        assert cause.lower() in rejection["reason"].lower()


def test_input_on_another_partition_is_forwarded_in_order(deployment, outsider):
    deployment.start("sequencer", ["sequencer"])
    with deployment.client() as kafka:
        first, second = (projects.create(kafka, "es", "en", name) for name in ("a", "b"))
        assert {first.home.partition, second.home.partition} == {0, 1}
        sources = [str(number) for number in range(40)]
        for name in ("a", "b"):
            outsider.send("post-edits", *(edit_event(source, name) for source in sources))
        eventually(lambda: edited(first) == edited(second) == sources)


def test_the_sequencer_resumes_from_the_journal_alone(deployment, outsider):
    """With no disk, and with the group's offset ahead of an event that was never sequenced."""
    from aiokafka import AIOKafkaConsumer, TopicPartition

    async def commit_too_far():
        where = TopicPartition(outsider.prefix + "post-edits", 0)
        group = outsider.prefix + "crowdmt-sequencer"
        async with AIOKafkaConsumer(bootstrap_servers=outsider.address, group_id=group) as consumer:
            consumer.assign([where])
            await consumer.commit({where: 2})

    with deployment.client() as kafka:
        project = projects.create(kafka, "es", "en")
        deployment.start("first", ["sequencer"])
        outsider.send("post-edits", edit_event("before"))
        eventually(lambda: edited(project))
        deployment.remove("first")
        outsider.send("post-edits", edit_event("after"))
        asyncio.run(commit_too_far())
        deployment.start("second", ["sequencer"])
        eventually(lambda: edited(project) == ["before", "after"])


def test_a_writer_fetches_what_it_was_not_given_and_fences_the_one_before(deployment, outsider):
    async def start(runtime, copy):
        return PartitionWriter(runtime, copy)

    def give(runtime, writer, offset):
        value = json.dumps(edit_event(str(offset), id=str(offset))).encode()
        record = Input(Origin("post-edits", 0, offset), 0.0, value)
        runtime.connection.run(writer.queue.put([record]))

    with deployment.client("one") as one, deployment.client("two") as two:
        project = projects.create(one, "es", "en")
        outsider.send("post-edits", *(edit_event(str(n), id=str(n)) for n in range(6)))
        writers = []
        for runtime, offset in ((one, 1), (two, 3)):
            writers.append(writer := runtime.connection.run(start(runtime, runtime.partition(0))))
            give(runtime, writer, offset)
            eventually(lambda offset=offset: len(edited(project)) == offset + 1)
        give(one, writers[0], 5)
        eventually(lambda: not writers[0].ready)
        eventually(lambda: len(edited(project)) == 6)
        assert edited(project) == list("012345")


def test_with_the_broker_down_writes_fail_and_translation_goes_on(deployment, on_kafka):
    deployment.start("all")
    on_kafka("init", "es", "en")
    on_kafka("edit", "hola", "hello")
    key = on_kafka("key", "create", "--role", "editor").strip()
    edit = {"q": "adiós", "s": "goodbye", "api_key": key, "id": "retried"}
    with on_kafka.serving() as http:
        deployment.broker.kill()
        try:
            assert "cannot reach the broker" in on_kafka.error("edit", "hola", "hi")
            refused = http.post("/suggest", json=edit)
            assert refused.status_code == 503 and "broker" in refused.json()["error"]
            answer = http.post("/translate", json={"q": "hola", "api_key": key})
            assert answer.json()["translatedText"] == "hello"
            assert on_kafka("translate", input="hola\n") == "hello\n"
        finally:
            deployment.broker.start()
        eventually(lambda: http.post("/suggest", json=edit).status_code == 200)
    assert on_kafka("translate", input="hola\nadiós\n") == "hello\ngoodbye\n"


def test_a_write_with_no_sequencer_says_so(deployment, monkeypatch):
    monkeypatch.setattr("crowdmt_streams.runtime.kafka.runtime.AGENT_START_SECONDS", 0)
    with deployment.client() as kafka, pytest.raises(CrowdmtError, match="crowdmt agent"):
        projects.create(kafka, "es", "en").write(PostEdit("hola", "hello"))


def test_a_revoked_key_stops_working_in_other_processes(deployment):
    with deployment.client("one") as one, deployment.client("two") as two:
        secret = keys.create(one, keys.Role.READER)
        keys.revoke(one, keys.look_up(two, secret).id)
        eventually(lambda: keys.look_up(two, secret) is None)


def test_a_journal_topic_that_expires_is_refused(deployment, on_kafka, outsider):
    async def create():
        admin = AIOKafkaAdminClient(bootstrap_servers=outsider.address)
        await admin.start()
        await admin.create_topics([NewTopic(outsider.prefix + "journal", 2, 1)])
        await admin.close()

    asyncio.run(create())
    assert "would lose data" in on_kafka.error("init", "es", "en")


def test_the_example_runs_and_outputs_follow_the_schemas(deployment, on_kafka, outsider, tmp_path):
    port = free_port()
    with on_kafka.start("agent", "--monitor", port) as agents:
        try:
            on_kafka("init", "es", "en")
            example = [sys.executable, DOCS / "examples" / "outside_client.py", "es-en"]
            printed = subprocess.check_output(example, env=on_kafka.environment, text=True)
            on_kafka("add", write_lines(tmp_path / "pool.txt", ["Me duele la cabeza."]))
            on_kafka("select", "--sentences", 1)
            eventually(lambda: outsider.read("alignments"))
            assert httpx.get(f"http://127.0.0.1:{port}/ready").status_code == 200
            metrics = httpx.get(f"http://127.0.0.1:{port}/metrics").text
        finally:
            agents.terminate()
    assert agents.returncode == 0
    assert "Tengo fiebre. -> I have a fever." in printed
    assert 'crowdmt_lag{agent="selector",project="es-en"} 0.0' in metrics
    for topic in ("selected", "translations", "workers", "alignments"):
        schema = json.loads((DOCS / "schemas" / f"{topic}.json").read_text())
        for record in eventually(lambda topic=topic: outsider.read(topic)):
            jsonschema.validate(record, schema)
