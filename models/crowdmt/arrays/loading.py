"""Loads and saves compiled kernels. They are only a cache, so no trouble with them is fatal."""

import logging
from contextlib import suppress
from functools import cache
from pickle import UnpicklingError
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys


@cache
def _announce_once() -> None:
    logging.getLogger(__name__).info("Compiling for this machine; each feature does so once.")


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
        compiled = None
        try:
            with self._guard_against_spurious_io_errors():
                compiled = self._load_overload(signature, context)
        except (EOFError, UnpicklingError):
            # numba does not flush its files, so a power cut can leave them short.
            with suppress(OSError):
                self.flush()
        if compiled is None:
            _announce_once()
        return compiled

    def save_overload(self, *arguments: Any) -> None:
        try:
            super().save_overload(*arguments)
        except (OSError, EOFError, UnpicklingError):
            _warn_once()


def cache_for(function: Any) -> Any:
    try:
        return _ForgivingCache(function)
    except RuntimeError:  # no place is writable
        _warn_once()
        return caching.NullCache()
