"""An agent's state in one file that opens without being read into memory.

Layout: a checksum of the rest (16 bytes), the header's length (8 bytes), the JSON header, and then
each array, aligned to `ALIGNMENT`. A snapshot is only a cache of the journal.
"""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import xxhash

from crowdmt.formats.storage import drafting
from crowdmt.state import State
from crowdmt_streams.runtime.locks import locked
from crowdmt_streams.runtime.release import release

ALIGNMENT = 64
PREAMBLE = struct.Struct("<16sQ")
CHECKSUM_BYTES = 16


class Snapshot(NamedTuple):
    position: int
    anchor: str | None
    state: State


def leaves(state: State, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in state.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*path, name))
        else:
            yield (*path, name), value


def save(path: Path, snapshot: Snapshot) -> None:
    described: list[Any] = []
    blocks: list[bytes | memoryview] = []
    offset = 0
    for names, value in leaves(snapshot.state):
        if isinstance(value, np.ndarray | bytes):
            is_bytes = isinstance(value, bytes)
            array = np.frombuffer(value, np.uint8) if is_bytes else np.ascontiguousarray(value)
            dtype = None if is_bytes else np.lib.format.dtype_to_descr(array.dtype)
            described.append([names, None, [dtype, array.shape, offset]])
            blocks += [array.reshape(-1).view(np.uint8).data, _padding(array.nbytes)]
            offset += array.nbytes + len(blocks[-1])
        else:
            described.append([names, value, None])
    header = orjson.dumps([release(), snapshot.position, snapshot.anchor, described])
    start = PREAMBLE.pack(b"", len(header)) + header
    blocks.insert(0, (start + _padding(len(start)))[CHECKSUM_BYTES:])
    checksum = xxhash.xxh3_128()
    for block in blocks:
        checksum.update(block)
    with (
        locked(path.with_suffix(".writing")),
        drafting(path, alone=True) as draft,
        draft.open("wb") as file,
    ):
        file.writelines([checksum.digest(), *blocks])


def load(path: Path) -> Snapshot | None:
    """The snapshot, or None if it is missing, damaged or from another release."""
    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        checksum, length = PREAMBLE.unpack_from(data)
    except (OSError, ValueError, struct.error):
        return None
    if xxhash.xxh3_128_digest(data[CHECKSUM_BYTES:]) != checksum:
        return None
    end = PREAMBLE.size + length
    written_by, *contents = orjson.loads(data[PREAMBLE.size : end])
    if written_by != release():
        return None
    position, anchor, described = contents
    body = data[end + len(_padding(end)) :]
    state: State = {}
    for (*parents, name), value, block in described:
        branch = state
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = _mapped(body, *block) if block else value
    return Snapshot(position, anchor, state)


def _mapped(body: memoryview, descr: Any, shape: list[int], offset: int) -> Any:
    if descr is None:
        return bytes(body[offset : offset + shape[0]])
    return np.ndarray(shape, np.lib.format.descr_to_dtype(descr), body, offset)


def _padding(size: int) -> bytes:
    return bytes(-size % ALIGNMENT)


def differences(first: State, second: State) -> list[str]:
    """The names of the parts in which two states differ."""
    ours, theirs = dict(leaves(first)), dict(leaves(second))
    return [
        ".".join(names)
        for names in sorted(ours.keys() | theirs.keys())
        if not _same(ours.get(names), theirs.get(names))
    ]


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray):
        return np.array_equal(first, second, equal_nan=first.dtype.kind == "f")
    if isinstance(first, bytes):
        return bool(first == second)
    return orjson.dumps(first) == orjson.dumps(second)
