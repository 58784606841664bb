"""How every hot path is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.extending import register_jitable

from crowdmt.arrays.cache import keep_kernels_by_source
from crowdmt.arrays.loading import cache_for

keep_kernels_by_source()

Function = TypeVar("Function", bound=Callable[..., object])


def _cached(function: Function, **options: object) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = cache_for(function)  # what cache=True does, with a cache of our choice
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile once per installation, and release the GIL so that threads use every core."""
    return _cached(function)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so is spared numba's counting of references."""
    return _cached(function, _nrt=False)


def step(function: Function) -> Function:
    """Part of a kernel, compiled into its callers. It allocates nothing and returns no array."""
    return cast(Function, register_jitable(error_model="numpy", _nrt=False)(function))


def inlined_step(function: Function) -> Function:
    """A `step` in an inner loop, where passing its arrays would cost more than its work."""
    register = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
    return cast(Function, register(function))
