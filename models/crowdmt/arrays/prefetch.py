"""Asks memory for what a kernel will soon need, since work on large tables mostly waits for it."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core.cgutils import int32_t, voidptr_t
from numba.extending import intrinsic

_TO_READ, _ALL_CACHES, _DATA = int32_t(0), int32_t(3), int32_t(1)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """A hint that changes no result, and is harmless outside the array. `index` is flat."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [voidptr_t], kind)
        builder.call(hint, [address, _TO_READ, _ALL_CACHES, _DATA])

    return types.void(array, types.int64), generate
