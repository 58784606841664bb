"""Copies of projects that either runtime can take back.

A backup is gzipped JSON Lines: a header, each project's name followed by its journal's entries,
the registry's items, and a closing line with the number of lines before it.
"""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from crowdmt.errors import InputError
from crowdmt.formats.storage import replacing_bytes
from crowdmt_streams.events.project import ProjectCreated
from crowdmt_streams.events.wire import decode
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.journal import Record
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.projects import check_name

FORMAT = 1
MAX_LINE_BYTES = 4 * 1024 * 1024


class Header(msgspec.Struct, tag="crowdmt-backup", array_like=True):
    format: int


class Stored(msgspec.Struct, tag="entry", array_like=True):
    project: str
    position: int
    time: int
    id: str
    topic: str
    reference: str | None
    event: msgspec.Raw


class Item(msgspec.Struct, tag="registry", array_like=True):
    key: str
    value: bytes


class Closing(msgspec.Struct, tag="end", array_like=True):
    lines: int


Line = Header | Stored | Item | Closing


class Summary(NamedTuple):
    entries: dict[str, int]
    """By project."""
    registry_items: int


def back_up(runtime: Runtime, projects: Sequence[Project], path: Path) -> Summary:
    """Each journal is copied up to its present end, so writers need not stop."""
    for project in projects:
        project.sync()
    ends = {project.name: project.journal.end() for project in projects}
    # Read after the journals' ends, so that it knows everyone whom they mention.
    items = {
        key: value
        for key, value in runtime.registry.items().items()
        if ends.keys() >= set(runtime.names()) or _project_of(value) in ends
    }

    def lines() -> Iterator[Line]:
        yield Header(FORMAT)
        for project in projects:
            for record in project.journal.records(until=ends[project.name]):
                project.progress(f"Copying {project.name}", record.position, ends[project.name])
                # A copy that would not restore must not take the place of one that would.
                project.journal.entry(record)
                yield Stored(project.name, *record[:-1], msgspec.Raw(record.body))
        yield from (Item(key, value) for key, value in items.items())
        yield Closing(1 + sum(ends.values()) + len(items))

    with replacing_bytes(path, private=True) as (file,), gzip.GzipFile("", "wb", 3, file) as packed:
        packed.writelines(msgspec.json.encode(line) + b"\n" for line in lines())
    return Summary(ends, len(items))


def restore(runtime: Runtime, path: Path, only: str | None = None) -> Summary:
    """Check the whole file, then bring its projects back, each whole or not at all."""
    entries = _check(path)
    if only is not None and only not in entries:
        raise InputError(f"{path} has no project {only!r}; it has: {', '.join(entries)}")
    chosen = {name: count for name, count in entries.items() if only in (None, name)}
    if taken := sorted(chosen.keys() & set(runtime.names())):
        raise InputError(
            f"{runtime} has {', '.join(taken)} already, and a restore never overwrites; "
            "restore elsewhere, or name another project with --project"
        )
    # The registry goes first: a project is visible once created, and must then be complete.
    items = [line for _, line in _read(path) if isinstance(line, Item)]
    items = [item for item in items if chosen == entries or _project_of(item.value) in chosen]
    for item in items:
        if runtime.registry.get(item.key) is None:
            runtime.registry.put(item.key, item.value)
    stored = (
        line for _, line in _read(path) if isinstance(line, Stored) and line.project in chosen
    )
    for name, lines in groupby(stored, lambda line: line.project):
        runtime.create(name, map(_record, lines))
    return Summary(chosen, len(items))


def _record(line: Stored) -> Record:
    return Record(line.position, line.time, line.id, line.topic, line.reference, bytes(line.event))


def _project_of(value: bytes) -> str | None:
    """Registry values are JSON objects, and those that belong to one project name it."""
    project: str | None = msgspec.json.decode(value).get("project")
    return project


def _check(path: Path) -> dict[str, int]:
    entries: dict[str, int] = {}
    line: Line | None = None
    for number, line in _read(path):
        try:
            if (number == 1) != isinstance(line, Header):
                raise InputError("this is not a crowdmt backup")
            if isinstance(line, Header) and line.format > FORMAT:
                raise InputError("it was written by a newer crowdmt; upgrade to restore it")
            if isinstance(line, Stored):
                starts = isinstance(decode(bytes(line.event)), ProjectCreated)
                entries[check_name(line.project)] = entries.get(line.project, 0) + 1
                if line.position != entries[line.project] or starts != (line.position == 1):
                    raise InputError("entries are missing or out of order")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not isinstance(line, Closing) or line.lines != number - 1:
        raise InputError(f"{path} is incomplete")
    return entries


def _read(path: Path) -> Iterator[tuple[int, Line]]:
    decoder, number = msgspec.json.Decoder(Line), 0
    try:
        with gzip.open(path) as file:
            while text := file.readline(MAX_LINE_BYTES):
                yield number + 1, decoder.decode(text)
                number += 1
    except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise InputError(
            f"{path}, line {number + 1}: damaged, or not a crowdmt backup ({error})"
        ) from None
