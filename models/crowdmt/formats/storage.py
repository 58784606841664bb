"""Opening files, gzipped or not, and replacing them whole."""

import gzip
import io
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
def replacing(*paths: FilePath) -> Iterator[list[TextIO]]:
    """UTF-8 streams whose files take the place of `paths` only once all are complete."""
    names = " and ".join(map(str, paths))
    moves: list[tuple[Path, Path]] = []
    try:
        if len({Path(path).resolve() for path in paths}) < len(paths):
            raise InputError(f"{names} are the same file. Give two different names.")
        with ExitStack() as stack:
            yield [stack.enter_context(_draft(Path(path), moves)) for path in paths]
        for draft, final in moves:
            draft.replace(final)
    except OSError as error:
        raise InputError(f"{names}: cannot be written: {error.strerror or error}.") from None
    except UnicodeEncodeError:
        raise InputError(f"{names}: cannot be written: the text has a lone surrogate.") from None
    finally:
        for draft, _ in moves:
            draft.unlink(missing_ok=True)


def write_bytes(path: FilePath, data: bytes) -> None:
    with replacing(path) as (stream,):
        stream.buffer.write(data)


@contextmanager
def _draft(path: Path, moves: list[tuple[Path, Path]]) -> Iterator[TextIO]:
    if path.exists() and not path.is_file():
        # A pipe or a device is written to, never replaced.
        with path.open("wb") as file, _encoder(file, is_gzipped(path)) as text:
            yield text
        return
    final = path.resolve()
    draft = final.with_name(f".{uuid.uuid4().hex}.part")
    with draft.open("xb") as file:
        moves.append((draft, final))
        if final.exists():
            shutil.copymode(final, draft)
        with _encoder(file, is_gzipped(path)) as text:
            yield text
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
