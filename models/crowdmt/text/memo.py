"""Answers kept between one change of a model and the next."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")
_MAX_ENTRIES = 100_000


class Memo(dict[Key, Value]):
    """A bounded dictionary that works out what it lacks. A hit runs no Python code."""

    def __init__(self, work_out: Callable[[Key], Value]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _MAX_ENTRIES:
            self.clear()
        value = self[key] = self._work_out(key)
        return value
