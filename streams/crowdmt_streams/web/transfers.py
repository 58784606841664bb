"""Files in and out. An upload is the request's raw body, with its name in the query."""

import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from crowdmt.errors import InputError
from crowdmt.formats.options import known_encoding

MAX_UPLOAD_BYTES = 1024**3
UPLOAD_ROUTE: dict[str, Any] = {
    "max_body_size": MAX_UPLOAD_BYTES,
    "openapi_extra": {"requestBody": {"content": {"application/octet-stream": {}}}},
}
"""Options for a route that takes an `Upload`."""

FileName = Annotated[
    str,
    Query(
        pattern=r"^[^/\\\x00-\x1f]*[^./\\\x00-\x1f][^/\\\x00-\x1f]*$",
        max_length=200,
        description="The file's name; its ending says its format.",
    ),
]


def _encoding(encoding: Annotated[str, Query(pattern=r"^[\w .:-]{1,40}$")] = "utf-8") -> str:
    return known_encoding(encoding)


Encoding = Annotated[str, Depends(_encoding)]


def shortened(name: str) -> str:
    """A name may be longer in bytes than a file system allows, and only its ending matters."""
    return name.encode()[-200:].decode(errors="ignore")


def _scratch_file(name: str) -> Path:
    return Path(tempfile.mkdtemp(prefix="crowdmt-")) / shortened(name)


async def _upload(request: Request, name: FileName) -> AsyncIterator[Path]:
    path = _scratch_file(name)
    try:
        with path.open("wb") as file:
            async for block in request.stream():
                file.write(block)
        yield path
    except InputError as error:
        raise InputError(str(error).replace(str(path), name)) from None
    finally:
        shutil.rmtree(path.parent)


Upload = Annotated[Path, Depends(_upload, scope="function")]
"""Put it after the parameter that checks the key, so that a stranger's body is never stored."""


def download(name: str, write: Callable[[Path], object]) -> FileResponse:
    """Have `write` make a file of this name, and send it."""
    path = _scratch_file(name)
    try:
        write(path)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
    return FileResponse(path, filename=name, background=BackgroundTask(shutil.rmtree, path.parent))
