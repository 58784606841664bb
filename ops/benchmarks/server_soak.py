"""A server's memory, and its time for each event, as one project's journal grows.

Events are stored one to an entry, as a producer's are, and the server's agents take them in. What
its models hold is measured twice: as their snapshots, and as a new server on the same data.
"""

import shutil
import statistics
import time

import numpy as np
from drivers import Commands, serving
from measuring import print_heading, print_row, timed
from processes import cpu_seconds, megabytes
from scale import generate
from workload import ANSWERS_EACH, simulated_answers, simulated_ratings

from crowdmt_streams.events.crowd import Submission
from crowdmt_streams.events.evaluation import Rating
from crowdmt_streams.events.selection import Sentence
from crowdmt_streams.events.wire import seal
from crowdmt_streams.service import projects
from crowdmt_streams.topology import DECIDERS, EVALUATOR

STAGES = 10
BATCH = 5000
ANSWERS, SENTENCES = 0.06, 0.1
"""Their shares of the events. The rest are ratings."""
CAMPAIGN_EVENTS = 50_000
"""A new campaign starts so often. A campaign's scores are fitted to all its ratings."""
PROBES = 20
POLL_SECONDS = 0.02
LULL_SECONDS = 10
"""For snapshots to be saved, before memory is read and the data is copied."""
PROMPT = [role for role in DECIDERS if role is not EVALUATOR]
"""The evaluator rests between fits, and no producer waits for it."""


def batch_of_events(draw, first, count):
    answers = simulated_answers(*generate(draw, round(count * ANSWERS / ANSWERS_EACH) or 1))
    sentences = generate(draw, round(count * SENTENCES) or 1)[0]
    ratings = simulated_ratings(draw, count - len(answers) - len(sentences), first)
    events = [
        *(Submission(*row) for row in answers),
        *map(Sentence, sentences),
        *(Rating(f"campaign-{first // CAMPAIGN_EVENTS}", *row) for row in ratings),
    ]
    return [seal(event) for event in events]


def wait_for_agents(project, roles=DECIDERS):
    while any(map(project.is_due, roles)):
        time.sleep(POLL_SECONDS)


def median_ms(request, cases):
    return 1000 * statistics.median(timed(request, *c, clock=time.perf_counter)[1] for c in cases)


def new_server_megabytes(data):
    copy = shutil.copytree(data, data.with_name("copy"), ignore=shutil.ignore_patterns("*.draft"))
    with serving(copy) as server, projects.open_runtime(copy) as runtime:
        # One more of each kind makes every agent load its model.
        project = runtime.project("engine")
        project.append(batch_of_events(np.random.default_rng(0), 0, PROBES))
        wait_for_agents(project)
        used = megabytes(server.process.pid)
    shutil.rmtree(copy)
    return used


def soak(folder, events):
    data, draw, stage = folder / "soak", np.random.default_rng(2), events // STAGES
    Commands(data)
    project = projects.open_runtime(data).project("engine")

    def snapshot_megabytes():
        return round(sum(path.stat().st_size for path in project.cache.glob("*.snapshot")) / 1e6)

    print(
        f"\nOf the events, {ANSWERS:.0%} are answers, {SENTENCES:.0%} sentences, the rest ratings."
    )
    print_heading(
        *("events", "journal entries", "server's CPU µs an event", "an edit, ms"),
        *("a translation, ms", "server, MB", "a new server, MB", "latest snapshots, MB"),
    )
    with serving(data) as server:
        pid = server.process.pid
        print_row(0, project.journal.end(), "", "", "", megabytes(pid), "", 0)
        for start in range(0, stage * STAGES, stage):
            before = cpu_seconds(pid)
            for first in range(start, start + stage, BATCH):
                batch = batch_of_events(draw, first, min(BATCH, start + stage - first))
                wait_for_agents(project, PROMPT)
                project.append(batch)
            wait_for_agents(project)
            each = (cpu_seconds(pid) - before) / stage
            sources, targets = generate(draw, PROBES)
            translating = median_ms(server.translations, [([line],) for line in sources])
            editing = median_ms(server.send_edit, zip(sources, targets, strict=True))
            time.sleep(LULL_SECONDS)
            print_row(
                *(f"{start + stage:,}", f"{project.journal.end():,}", round(1e6 * each)),
                *(editing, translating, megabytes(pid), new_server_megabytes(data)),
                snapshot_megabytes(),
            )
