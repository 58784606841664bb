"""Where compiled kernels are kept: in the user's cache, under a digest of their source.

numba's own cache notices a change only in a kernel's file, so after an upgrade it could run a
stale copy of something that the kernel calls. The digest covers all that the file imports too.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching, config
from numba.misc.appdirs import user_cache_dir

PACKAGE = Path(__file__).parents[1]
IMPORT = re.compile(r"^from crowdmt([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


@cache
def _source_and_imports(path: Path) -> tuple[str, list[Path]]:
    source, imported = path.read_text("utf-8"), []
    for module, names in IMPORT.findall(source):
        base = PACKAGE.joinpath(*module.split("."))
        imported += [base, *(base / name for name in re.findall(r"\w+", names))]
    return source, [file for each in imported if (file := each.with_suffix(".py")).is_file()]


@cache
def source_digest(path: Path) -> str:
    digest, files = hashlib.sha256(), [path]
    for file in files:
        source, imported = _source_and_imports(file)
        digest.update(source.encode())
        files += [each for each in dict.fromkeys(imported) if each not in files]
    return digest.hexdigest()[:20]


class _SourceLocator(caching.UserWideCacheLocator):  # type: ignore[misc]
    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return f"{Path(py_file).stem}-{source_digest(Path(py_file))}"

    def get_cache_path(self) -> str:
        root = config.CACHE_DIR or user_cache_dir("crowdmt", appauthor=False)
        return str(Path(root, "kernels", self.get_suitable_cache_subpath(self._py_file)))

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        ours = PACKAGE in Path(py_file).parents
        return super().from_function(py_func, py_file) if ours else None


def keep_kernels_by_source() -> None:
    """Other packages' functions, and ours where the cache is not writable, go where numba says."""
    caching.CacheImpl._locator_classes.insert(0, _SourceLocator)
