"""Groups or time that were noticed: one click applies them, undoes them, or brings them back."""

from typing import Any

import streamlit as st

from coat_core.cases.structure import Hint
from coat_core.ui import state
from coat_core.ui.choices import ROW_ORDER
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


def offer_role(hint: Hint) -> None:
    """A button that applies groups or time whose signs were too faint to act on unasked."""
    role, column = _ROLES[hint.kind], ROW_ORDER if hint.column is None else hint.column
    st.button(f"Make it the {role}", on_click=state.set_role, args=(role, column))
