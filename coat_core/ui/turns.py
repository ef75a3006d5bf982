"""Let visitors take turns at work that keeps two cores busy for some seconds.

Side by side, three such jobs all end late. In turn, the first two end sooner, and the third ends no later.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from coat_core.parallel import cores
from coat_core.ui.cache import stop_if_abandoned

_LONGEST_WAIT = 10.0  # Seconds, or about three usual jobs. After that a job starts anyway, so a long one blocks nobody.
_SECONDS_A_LOOK = 0.25  # How soon a waiting job notices that its visitor has moved on.

_places = threading.BoundedSemaphore(max(cores() // 2, 1))


@contextmanager
def own_turn() -> Iterator[None]:
    has_place = _places.acquire(blocking=False)
    try:  # The wait is inside, because Streamlit can stop the run as the spinner ends, just after a place was taken.
        if not has_place:
            deadline = time.monotonic() + _LONGEST_WAIT
            with st.spinner("Another table is being worked on. Yours starts in a few seconds…"):
                while not has_place and time.monotonic() < deadline:
                    stop_if_abandoned()
                    has_place = _places.acquire(timeout=_SECONDS_A_LOOK)
        yield
    finally:
        if has_place:
            _places.release()
