"""Opening files, gzipped or not, and replacing them whole."""

import gzip
import io
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO, TextIO, cast

from crowdmt.errors import InputError
from crowdmt.formats.endings import FilePath, is_gzipped


@contextmanager
def reading(path: FilePath) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if is_gzipped(path) else Path(path).open("rb") as stream:
            yield cast(BinaryIO, stream)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: damaged, cut short or not a gzip file ({error}).") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from None


@contextmanager
def drafting(path: Path, *, alone: bool = False, durable: bool = False) -> Iterator[Path]:
    """A name to write under. That file takes the place of `path` unless the block fails.

    A writer that is `alone` always gets the same name, so killed ones leave no heap of drafts.
    """
    draft = path.with_suffix(".draft") if alone else path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.unlink(missing_ok=True)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if durable:
        _flush_directory(path.parent)


def _flush_directory(path: Path) -> None:
    """Not every system can."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def replacing_bytes(*paths: FilePath, private: bool = False) -> Iterator[list[BinaryIO]]:
    """Files that take the place of `paths` only once all are complete, and on disk."""
    names = " and ".join(map(str, paths))
    try:
        if len({Path(path).resolve() for path in paths}) < len(paths):
            raise InputError(f"{names} are the same file. Give two different names.")
        with ExitStack() as drafts, ExitStack() as files:
            yield [files.enter_context(_writing(Path(path), drafts, private)) for path in paths]
    except OSError as error:
        raise InputError(f"{names}: cannot be written: {error.strerror or error}.") from None
    except UnicodeEncodeError:
        raise InputError(f"{names}: cannot be written: the text has a lone surrogate.") from None


@contextmanager
def replacing(*paths: FilePath) -> Iterator[list[TextIO]]:
    """`replacing_bytes` as UTF-8 streams, gzipped where the name says so."""
    with replacing_bytes(*paths) as files, ExitStack() as stack:
        yield [
            stack.enter_context(_encoder(file, is_gzipped(path)))
            for file, path in zip(files, paths, strict=True)
        ]


def write_bytes(path: FilePath, data: bytes) -> None:
    with replacing(path) as (stream,):
        stream.buffer.write(data)


@contextmanager
def _writing(path: Path, drafts: ExitStack, private: bool) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        # A pipe or a device is written to, never replaced.
        with path.open("wb") as file:
            yield file
        return
    draft = drafts.enter_context(drafting(path.resolve(), durable=True))
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    with draft.open("wb") as file:
        if path.exists() and not private:
            shutil.copymode(path, draft)
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _encoder(file: IO[bytes], gzipped: bool) -> Iterator[TextIO]:
    """Text over `file`, which stays open so that it can be synced."""
    with ExitStack() as stack:
        if gzipped:
            # With no name or time in it, the same rows give the same bytes.
            packer = gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
            file = cast(IO[bytes], stack.enter_context(packer))
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        stack.callback(text.detach)
        yield text
