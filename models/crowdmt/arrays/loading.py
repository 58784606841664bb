"""Loads and saves compiled kernels. They are only a cache, so no trouble with them is fatal."""

import logging
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from threading import ThreadError
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys

from crowdmt.arrays import ahead


@cache
def _announce_once() -> None:
    logging.getLogger(__name__).info("Compiling for this machine; this happens once.")


@cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        "Compiled code cannot be saved, so every run compiles. "
        "Set NUMBA_CACHE_DIR to a writable directory with room."
    )


class _ForgivingCache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it needs to compile, which takes a fifth of a second.
        # Compiled code needs only its run-time library.
        rtsys.initialize(context)
        if (compiled := self._load(signature, context)) is not None:
            return compiled
        _announce_once()
        with suppress(OSError):
            ahead.compile_if_wanted()
        return self._load(signature, context)

    def _load(self, signature: Any, context: Any) -> Any:
        try:
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)
        except (EOFError, UnpicklingError):
            # numba does not flush its files, so a power cut can leave them short.
            with suppress(OSError):
                self.flush()
        return None

    def save_overload(self, *arguments: Any) -> None:
        from fasteners import InterProcessLock

        try:
            # numba numbers a kernel's files by its index, so two writers could take one name.
            with InterProcessLock(Path(self.cache_path, "lock")):
                super().save_overload(*arguments)
        except (OSError, EOFError, UnpicklingError, ThreadError):
            _warn_once()


def cache_for(function: Any) -> Any:
    try:
        return _ForgivingCache(function)
    except RuntimeError:  # no place is writable
        _warn_once()
        return caching.NullCache()
