"""The parts that every page is built from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.figures.script import LOCAL_CONFIG
from coat_core.tables.export import to_csv
from coat_core.ui.links import linked

_STYLE, _PRESENTING, ICON, LOGO = (
    (Path(__file__).parent / name).read_text() for name in ("style.css", "presenting.css", "icon.svg", "logo.svg")
)
_LARGE_TYPE = 18


def page_frame(title: str) -> None:
    """The styles, the page's title and the switch for presentation mode."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False)
        on = linked(st.toggle, "Present", key="present", help="Hide the controls and enlarge the type.")
    st.html(f"<style>{_STYLE}{_PRESENTING if on else ''}</style>")


def presenting() -> bool:
    return bool(st.session_state.get("present"))


def controls(name: str, **options: Any) -> DeltaGenerator:
    """A container for controls. Presentation mode hides it, and a column that holds nothing else."""
    return st.container(key=f"controls-{name}", **options)


def chart(figure: Any, key: str, data: pd.DataFrame | Callable[[], pd.DataFrame] | None = None, **options: Any) -> Any:
    """Draw a figure. Plotly's own button saves it as PNG, and a button below saves `data` as CSV."""
    if presenting():
        large = {"size": _LARGE_TYPE}
        figure = type(figure)(figure).update_layout(font=large, legend_font=large)  # A copy: figures may be cached.
        figure.update_xaxes(tickfont=large, title_font=large).update_yaxes(tickfont=large, title_font=large)
    event = st.plotly_chart(figure, key=key, config=chart_config(key) | options.pop("config", {}), **options)
    if data is not None:
        download_csv("Chart data (CSV)", data, key, type="tertiary")
    return event


def chart_config(name: str) -> dict[str, Any]:
    return LOCAL_CONFIG | {"toImageButtonOptions": {"filename": name, "scale": 2}}


def download_csv(label: str, data: pd.DataFrame | Callable[[], pd.DataFrame], name: str, **options: Any) -> None:
    """A download button. The file is written only when it is asked for."""
    st.download_button(
        label,
        lambda: to_csv(data() if callable(data) else data),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )


def next_pages(**questions: str) -> None:
    """Links to other pages by their names, each labelled with the question that it answers."""
    with controls("next", horizontal=True):
        for name, question in questions.items():
            st.page_link(st.session_state["_pages"][name], label=question)


def show_python(code: str) -> None:
    with st.expander("Python that reproduces this", icon=":material/code:"):
        st.code(code, language="python")
