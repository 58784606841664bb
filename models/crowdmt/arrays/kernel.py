"""How every hot path is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile once per installation, and release the GIL so that threads use every core."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
