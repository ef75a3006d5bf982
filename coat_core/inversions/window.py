"""Two operations on a short run of an array, written as vector instructions because Numba would not choose those.

They use Numba's documented low-level extension interface. Neither checks bounds, so the array must reach far enough.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WINDOW = 8
"""How many keys `count_in_window` compares at once."""
LANES = 16
"""How many cells `add_after_lane` updates at once."""

_WHOLE, _LANE = ir.IntType(64), ir.IntType(32)


def _count_in_window(typing_context: Any, keys: Any, start: Any, key: Any, length: Any) -> Any:
    """In a kernel: count the values of `keys[start : start + length]` that are below `key`, and those up to it.

    The length is at most WINDOW, and a whole window is read in any case.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        window = builder.load(_run_at(context, builder, signature, arguments, WINDOW), align=4)
        repeated = _repeated(builder, arguments[2], WINDOW)
        wanted = builder.sub(builder.shl(_WHOLE(1), arguments[3]), _WHOLE(1))
        counts = []
        for test in ("<", "<="):
            passed = builder.bitcast(builder.icmp_signed(test, window, repeated), ir.IntType(WINDOW))
            counts.append(builder.ctpop(builder.and_(builder.zext(passed, _WHOLE), wanted)))
        return context.make_tuple(builder, signature.return_type, counts)

    return types.UniTuple(types.int64, 2)(keys, types.int64, keys.dtype, types.int64), emit


def _add_after_lane(typing_context: Any, cells: Any, start: Any, lane: Any, amount: Any) -> Any:
    """In a kernel: add `amount` to `cells.flat[start + lane + 1 : start + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _run_at(context, builder, signature, arguments, LANES)
        run = builder.load(pointer, align=4)
        steps = [run.type([int(other > lane) for other in range(LANES)]) for lane in range(LANES)]
        table = cgutils.global_constant(builder, "steps", ir.ArrayType(run.type, LANES)(steps))
        step = builder.load(builder.gep(table, [_WHOLE(0), arguments[2]]))
        add, times = (
            (builder.fadd, builder.fmul) if isinstance(cells.dtype, types.Float) else (builder.add, builder.mul)
        )
        builder.store(add(run, times(step, _repeated(builder, arguments[3], LANES))), pointer, align=4)

    return types.void(cells, types.int64, types.int64, cells.dtype), emit


def _run_at(context: Any, builder: Any, signature: Any, arguments: Any, length: int) -> Any:
    """A pointer to a vector of the first argument's cells, starting at the position that the second one gives."""
    data = cgutils.create_struct_proxy(signature.args[0])(context, builder, value=arguments[0]).data
    vector = ir.VectorType(context.get_value_type(signature.args[0].dtype), length)
    return builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())


def _repeated(builder: Any, value: Any, length: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, length)(ir.Undefined), value, _LANE(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_LANE, length)([0] * length))


count_in_window = cast(Callable[[np.ndarray, int, int, int], tuple[int, int]], intrinsic(_count_in_window))
add_after_lane = cast(Callable[[np.ndarray, int, int, float], None], intrinsic(_add_after_lane))
