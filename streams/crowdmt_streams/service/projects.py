"""Starting, finding and checking projects."""

import re
import uuid
from pathlib import Path
from typing import Any

from crowdmt.errors import InputError
from crowdmt.formats.languages import same_code
from crowdmt_streams.events.project import ProjectCreated
from crowdmt_streams.events.wire import seal
from crowdmt_streams.runtime.base import Runtime, UnknownProjectError
from crowdmt_streams.runtime.clock import clock_time
from crowdmt_streams.runtime.embedded import EmbeddedRuntime
from crowdmt_streams.runtime.journal import Record
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.keys import Key
from crowdmt_streams.service.languages import base_of
from crowdmt_streams.topology import DECIDERS, ROLES, Topic

# Names become directory names, so they must be safe on any file system, case-blind ones too.
PROJECT_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def open_runtime(data: Path | str, broker: str | None = None) -> Runtime:
    """The embedded runtime in `data`, or Kafka at `broker` with `data` as its local cache."""
    if not broker:
        return EmbeddedRuntime(Path(data))
    from crowdmt_streams.runtime.kafka.cluster import Cluster
    from crowdmt_streams.runtime.kafka.runtime import KafkaRuntime

    return KafkaRuntime(Path(data), Cluster.from_environment(broker))


def check_name(name: str) -> str:
    if not PROJECT_NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a project: use up to 64 lower-case letters, digits, - and _"
        )
    return name


def create(runtime: Runtime, source: str, target: str, name: str | None = None) -> Project:
    created = ProjectCreated(source.replace("_", "-"), target.replace("_", "-"))
    try:
        body = seal(created).body
    except InputError:
        raise InputError(
            f"give language codes such as es, ur or pt-BR, not {source!r} and {target!r}"
        ) from None
    name = check_name(name or f"{created.source_language}-{created.target_language}".lower())
    now = clock_time()
    runtime.create(name, [Record(1, now, uuid.uuid4().hex, Topic.PROJECT, None, body)])
    return runtime.project(name)


def find(runtime: Runtime, name: str | None = None) -> Project:
    """The named project, or the only one."""
    if name is None:
        names = runtime.names()
        if not names:
            raise UnknownProjectError(
                f"there is no project in {runtime}; start one with, say, `crowdmt init es en`"
            )
        if len(names) > 1:
            raise InputError(f"choose a project with --project: {', '.join(names)}")
        [name] = names
    return runtime.project(name)


def opened_by(runtime: Runtime, key: Key) -> list[Project]:
    return [project for project in runtime.projects() if key.opens(project.name)]


def status(project: Project) -> dict[str, Any]:
    """Counts as the agents last reported them, and how many entries each has yet to take in."""
    marks = {role: project.mark(role) for role in DECIDERS}
    counts = dict.fromkeys(("pool", "selected", "answers", "workers", "translated"), 0)
    counts |= {"pairs": 0, "edits": 0}
    for mark in marks.values():
        counts |= mark.counts
    return {
        "project": project.name,
        "source": project.created.source_language,
        "target": project.created.target_language,
        "position": project.journal.end(),
        **counts,
        "lag": {role.name: project.lag(role, mark) for role, mark in marks.items()},
    }


def verify(project: Project) -> dict[str, list[str]]:
    """For each agent, where its live state differs from a replay of the whole journal."""
    from crowdmt_streams.runtime.replica import implementation
    from crowdmt_streams.runtime.snapshots import differences

    found = {"journal": project.journal.faults()}
    for role in ROLES.values():
        with project.reading(role) as live:
            end = project.replica(role).position
            replayed = implementation(role)(project.created)
            for entry in project.journal.read(role.reads, until=end):
                replayed.apply(entry)
                project.progress(f"Replaying the {role.name}", entry.position, end)
            found[role.name] = differences(live.state(), replayed.state())
        project.drop_replica(role)
    return found


def serving(
    runtime: Runtime, key: Key, source: str | None, target: str | None, name: str | None = None
) -> Project:
    """The one project that the key opens and that translates between these languages."""
    opened = [project for project in opened_by(runtime, key) if name in (None, project.name)]
    for fits in (same_code, _same_base_language):
        found = [
            project
            for project in opened
            if (source in (None, "", "auto") or fits(source or "", project.created.source_language))
            and (not target or fits(target, project.created.target_language))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"give `project`, one of: {', '.join(p.name for p in found)}")
    named = "" if name is None else f" named {name!r:.80}"
    raise InputError(f"no project{named} translates from {source!r:.40} to {target!r:.40}")


def _same_base_language(first: str, second: str) -> bool:
    return base_of(first) == base_of(second)
