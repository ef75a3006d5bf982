"""How every kernel is compiled."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, an unsigned index spares the test for a negative one. These two convert a number to and from that type.
unsigned = cast(Callable[[Any], int], np.uint64)
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile without the GIL, so that threads share the work, and cache the machine code where possible.

    Never use `parallel=True`: Numba's own thread pool aborts the process when two visitors compute at once.
    Never use `fastmath`: d(x, y) must equal d(y, x) to the last bit.
    """
    return _compile(function)


def inlined(function: Function) -> Function:
    """Compile a small helper into the kernels that call it, so that a tight loop makes no call."""
    return _compile(function, forceinline=True)


def expanded(function: Function) -> Function:
    """Copy a part of a large kernel into it before compiling, so that the part is not also compiled on its own."""
    return _compile(function, inline="always")


def _compile(function: Function, **options: Any) -> Function:
    try:
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy", cache=True, **options))
    except RuntimeError:  # Neither the package's folder nor the home folder is writable.
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy", **options))


@contextmanager
def numba_starting() -> Iterator[None]:
    """Numba takes 0.4 s to start when the first kernel is called. Let another core do that during this block."""
    with ThreadPoolExecutor(1) as background:
        background.submit(_do_nothing)
        yield


@kernel
def _do_nothing() -> None:
    pass
