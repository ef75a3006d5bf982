"""Keep the work of visitors who are away, as when a laptop sleeps, within a limit on memory.

Streamlit keeps their sessions for `server.disconnectedSessionTTL`, whatever their size. It cannot tell a sleeping
browser from a tab that was closed or reloaded, so most of them never return.
"""

import threading
import weakref

import streamlit as st

from coat_core.ui import state
from coat_core.ui.state import Visit

# Room for a table of millions of rows, which a laptop with 8 GB can spare.
_MOST_BYTES = 2 * 1024**3

_CLOSED = "Your uploads were closed while you were away, to free memory. Upload them again to go on."

_lock = threading.Lock()
_away: "weakref.WeakKeyDictionary[Visit, int]" = weakref.WeakKeyDictionary()  # Their sizes, the earliest first.


def _note_departure(visit: Visit) -> None:
    """The last to leave keeps everything. The others lose their results and, past the limit, their uploads."""
    with _lock:
        for earlier in _away:
            earlier.results.clear()
        _away[visit] = visit.bytes_held()
        for earlier in list(_away)[:-1]:
            if sum(_away.values()) > _MOST_BYTES and _away.pop(earlier):
                earlier.forget_uploads(_CLOSED)


@st.cache_resource(scope="session", on_release=_note_departure, show_spinner=False)
def note_presence() -> Visit:
    """Streamlit runs this once for each connection, and releases the result when the connection is lost."""
    with _lock:
        _away.pop(state.visit(), None)
    return state.visit()
