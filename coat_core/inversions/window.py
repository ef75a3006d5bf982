"""Compare a key with a short run of an array at once, in vector instructions that Numba would not choose itself."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from coat_core.arrays import Integers

WINDOW = 4


def _smaller_in_window(typing_context: Any, ordered: Any, start: Any, key: Any) -> Any:
    """In a kernel: how many of `ordered[start : start + WINDOW]` are below `key`. The array must reach that far."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole, lane = ir.IntType(64), ir.IntType(32)
        window_type = ir.VectorType(whole, WINDOW)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        window = builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), window_type.as_pointer()), align=8)
        first = builder.insert_element(window_type(ir.Undefined), arguments[2], lane(0))
        keys = builder.shuffle_vector(first, first, ir.VectorType(lane, WINDOW)([0] * WINDOW))
        below = builder.bitcast(builder.icmp_signed("<", window, keys), ir.IntType(WINDOW))
        return builder.zext(builder.ctpop(below), whole)

    return types.int64(types.int64[::1], types.int64, types.int64), emit


smaller_in_window = cast(Callable[[Integers, int, int], int], intrinsic(_smaller_in_window))
