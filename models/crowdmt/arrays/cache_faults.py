"""Compiled kernels are only a cache, but numba stops at any trouble with their files."""

import logging
from contextlib import suppress
from functools import cache
from pickle import UnpicklingError
from typing import Any

from numba.core import caching


@cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        "Compiled code cannot be saved, so every run compiles. "
        "Set NUMBA_CACHE_DIR to a writable directory with room."
    )


class _ForgivingCache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except (EOFError, UnpicklingError):
            # numba does not flush its files, so a power cut can leave them short.
            with suppress(OSError):
                self.flush()
            return None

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
