"""Brings many rows into a project, whole or not at all."""

import tempfile
import uuid
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import islice
from typing import Any, NamedTuple

import msgspec
import xxhash

from crowdmt.errors import InputError
from crowdmt_streams.events.base import Chunk
from crowdmt_streams.events.project import ImportCommitted
from crowdmt_streams.events.wire import Envelope, pack, seal
from crowdmt_streams.runtime.pipelining import keeping_up
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import Role

CHUNKS_PER_WRITE = 16


class EmptyImportError(InputError):
    pass


class Imported(NamedTuple):
    id: int
    """The commit's position, by which the import can be undone."""
    rows: int
    repeat: bool
    """Whether the same content was there already, so that nothing changed."""


def run_import(
    project: Project,
    chunk_type: Callable[..., Chunk],
    rows: Iterable[Any],
    name: str,
    followed_by: Role | None = None,
) -> Imported:
    """Read and check every row before the journal sees any, then commit and wait for the agents.

    `followed_by` is an agent that decides nothing, and should be ready for queries on return.
    """
    following = keeping_up(project, followed_by) if followed_by else nullcontext()
    import_id = uuid.uuid4().hex
    digest, chunks, total = xxhash.xxh3_128(), 0, 0
    with tempfile.TemporaryFile(dir=project.cache) as spool:
        for batch in pack(rows):
            chunk = seal(chunk_type(batch, import_id=import_id))
            spool.write(chunk.body + b"\n")
            digest.update(chunk.event.type_name().encode() + msgspec.json.encode(batch))
            chunks, total = chunks + 1, total + len(batch)
            project.progress(f"Reading {name}", total, 0)
        if not total:
            raise EmptyImportError(f"{name}: there is nothing in it to import")
        topic = chunk.event.filed_under()
        project.sync()
        if earlier := project.journal.standing_import(digest.hexdigest()):
            with following:
                project.settle(topic, earlier.position, slow=True)
            return Imported(earlier.position, total, repeat=True)
        spool.seek(0)
        # The rows were checked above, and the sequencer looks at none of them.
        outline = chunk_type([], import_id=import_id)
        envelopes = (
            Envelope(f"{import_id}/{number}", outline, line.rstrip(b"\n"))
            for number, line in enumerate(spool)
        )
        for sent in range(0, chunks, CHUNKS_PER_WRITE):
            project.progress(f"Storing {name}", sent, chunks)
            project.append(list(islice(envelopes, CHUNKS_PER_WRITE)))
    label = name.encode(errors="replace").decode()
    commit = ImportCommitted(import_id, topic, label, chunks, total, digest.hexdigest())
    receipt = project.write(commit, f"{import_id}/commit")
    with following:
        project.settle(topic, receipt.position, slow=True)
    return Imported(receipt.position, total, repeat=receipt.outcome == "repeat")
