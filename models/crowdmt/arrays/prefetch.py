"""Asks memory for what later candidates need, since scoring a large pool mostly waits for it."""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core.cgutils import int32_t, voidptr_t
from numba.extending import intrinsic

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step

_ROWS_AHEAD, _WEIGHTS_AHEAD = 10, 3
_IDS_PER_LINE = 16
_TO_READ, _ALL_CACHES, _DATA = int32_t(0), int32_t(3), int32_t(1)


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """A hint that changes no result, and is harmless outside the array."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [voidptr_t], kind)
        builder.call(hint, [address, _TO_READ, _ALL_CACHES, _DATA])

    return types.void(array, types.int64), generate


@inlined_step
def fetch_ahead(
    ngrams: Array, offsets: Array, weights: Array, candidates: Array, index: int
) -> None:
    if index + _ROWS_AHEAD < len(candidates):
        far, near = candidates[index + _ROWS_AHEAD], candidates[index + _WEIGHTS_AHEAD]
        for line in range(offsets[far], offsets[far + 1] + _IDS_PER_LINE - 1, _IDS_PER_LINE):
            _prefetch(ngrams, line)
        for position in range(np.uint64(offsets[near]), np.uint64(offsets[near + 1])):
            _prefetch(weights, ngrams[position])
