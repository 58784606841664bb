"""Which code made a cache."""

from functools import cache
from pathlib import Path

import xxhash

import crowdmt
import crowdmt_streams


@cache
def release() -> str:
    """A digest of the source, so that no upgrade depends on someone raising a version number."""
    digest = xxhash.xxh3_64()
    for package in (crowdmt, crowdmt_streams):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
