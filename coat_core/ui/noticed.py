"""Groups or time that were noticed and applied: one click undoes them, and one brings them back."""

from typing import Any

import streamlit as st

from coat_core.ui import state
from coat_core.ui.selection import Selection

_ROLES = {"groups": "group", "time": "time"}
_UNDO = {"group": "Ignore these groups", "time": "Ignore this time order"}
_RESTORE = {"group": "Notice groups again", "time": "Notice time again"}


def undo_or_restore(selection: Selection, **style: Any) -> None:
    """A button for each role that was noticed or refused."""
    noticed = {_ROLES[hint.kind] for hint in selection.cases.hints}
    for role in _UNDO:
        if role in noticed:
            st.button(_UNDO[role], on_click=state.set_role, args=(role, False), icon=":material/undo:", **style)
        elif getattr(state.current_choices(), role) is False:
            st.button(_RESTORE[role], on_click=state.set_role, args=(role, None), icon=":material/redo:", **style)
