"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile without the GIL, so that threads share the work, and cache the machine code where possible.

    Never `parallel=True`: Numba's own thread pool aborts the process when two visitors compute at once.
    Never `fastmath`: d(x, y) must equal d(y, x) to the last bit.
    """
    return _compile(function)


def inlined(function: Function) -> Function:
    """Compile a small helper into the kernels that call it. It may not create or return arrays.

    Without Numba's runtime it counts no references to the arrays it is given, which would triple a tight loop's time.
    """
    return _compile(function, forceinline=True, _nrt=False)


def _compile(function: Function, **options: Any) -> Function:
    try:
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy", cache=True, **options))
    except RuntimeError:  # Neither the package's folder nor the home folder is writable.
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy", **options))
