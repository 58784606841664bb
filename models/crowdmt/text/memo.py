"""Answers kept between one change of a model and the next."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakMethod

Key = TypeVar("Key")
Value = TypeVar("Value")
_MAX_ENTRIES = 100_000


class Memo(dict[Key, Value]):
    """A bounded dictionary that works out what it lacks. A hit runs no Python code."""

    def __init__(self, work_out: Callable[[Key], Value]) -> None:
        """`work_out` is its owner's method, held weakly so that the owner is freed at once."""
        self._work_out: Any = WeakMethod(work_out)

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._work_out(),)

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _MAX_ENTRIES:
            self.clear()
        value: Value = self._work_out()(key)
        self[key] = value
        return value
