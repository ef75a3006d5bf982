"""The parts that every page is built from."""

import mimetypes
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.figures.style import LOCAL_CONFIG
from coat_core.tables.export import to_csv
from coat_core.ui.advice import with_advice_defined
from coat_core.ui.links import linked

Option = TypeVar("Option")

_STYLE, _PRESENTING, ICON, LOGO = (
    (Path(__file__).parent / name).read_text() for name in ("style.css", "presenting.css", "icon.svg", "logo.svg")
)
_TOUCH_SCRIPT = (Path(__file__).parent / "touch.html").read_text(encoding="utf-8")
_LARGE_TYPE = 18
_QUESTIONS = {
    "rank": "Which measure should I use?",
    "data": "Was my table read right?",
    "design": "Can I shape the measure?",
    "hardness": "How hard is my table?",
    "inversions": "Where does it break?",
    "diagnose": "Why is the rate this high?",
    "similar": "Which rows are like this one?",
    "predict": "What does the paper's rule say?",
    "hcbr": "Can I classify with no measure?",
    "playground": "What if I move the cases?",
    "lesson": "What is an inversion?",
    "overlap": "What happens as classes overlap?",
    "accuracy": "Do fewer inversions predict better?",
    "timing": "How long does counting take?",
}


def page_frame(title: str) -> None:
    """The styles, the page's title and the switch for presentation mode."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False)
        on = linked(st.toggle, "Present", key="present", help="Hide the controls and enlarge the type.")
    st.html(f"<style>{_STYLE}{_PRESENTING if on else ''}</style>")
    st.html(_TOUCH_SCRIPT, unsafe_allow_javascript=True)


def presenting() -> bool:
    return bool(st.session_state.get("present"))


def controls(name: str, **options: Any) -> DeltaGenerator:
    """A container for controls. Presentation mode hides it, and a column that holds nothing else."""
    return st.container(key=f"controls-{name}", **options)


def beside(name: str, *widths: int) -> list[DeltaGenerator]:
    """Columns that are at least this many pixels wide. One that does not fit goes below the others."""
    row = f'.st-key-beside-{name} > * > [data-testid="stHorizontalBlock"]'
    rules = [
        f"{row} > :nth-child({place}) {{ flex: {width} 1 {width}px; min-width: min(100%, {width}px); }}"
        for place, width in enumerate(widths, 1)
    ]
    st.html(f"<style>{' '.join(rules)}</style>")
    return list(st.container(key=f"beside-{name}").columns(widths, gap="medium"))


def switch(label: str, key: str, options: Iterable[Option], first: int = 0, **more: Any) -> Option:
    """Buttons of which exactly one is on."""
    names = list(options)
    return linked(st.segmented_control, label, key=key, options=names, default=names[first], required=True, **more)


def hide_subject() -> None:
    """For a view that shows data of its own, so that the line under the title does not name the current table."""
    st.html("<style>.st-key-subject { display: none; }</style>")


def chart(figure: Any, key: str, data: pd.DataFrame | Callable[[], pd.DataFrame] | None = None, **options: Any) -> Any:
    """Draw a figure. Plotly's own button saves it as PNG, and a button below saves `data` as CSV.

    The files are named after the key, up to any colon.
    """
    name = key.partition(":")[0]
    if presenting():
        large = {"size": _LARGE_TYPE}
        figure = type(figure)(figure).update_layout(font=large, legend_font=large)  # A copy: figures may be cached.
        figure.update_xaxes(tickfont=large, title_font=large).update_yaxes(tickfont=large, title_font=large)
    event = st.plotly_chart(figure, key=key, config=chart_config(name) | options.pop("config", {}), **options)
    if data is not None:
        download_csv("Chart data (CSV)", data, name, type="tertiary")
    return event


def chart_config(name: str) -> dict[str, Any]:
    # A tap near the end of an axis would otherwise open a field for its limit, and a phone's keyboard with it.
    return LOCAL_CONFIG | {"toImageButtonOptions": {"filename": name, "scale": 2}, "showAxisRangeEntryBoxes": False}


def download(label: str, file_name: str, write: Callable[[], str | bytes], **options: Any) -> None:
    """A download button. The file is written only when it is asked for."""
    options |= {"key": f"download-{file_name}", "on_click": "ignore", "icon": ":material/download:"}
    st.download_button(label, write, file_name, mimetypes.guess_type(file_name)[0], **options)


def download_csv(label: str, data: pd.DataFrame | Callable[[], pd.DataFrame], name: str, **options: Any) -> None:
    download(label, f"{name}.csv", lambda: to_csv(data() if callable(data) else data), **options)


def next_step(*names: str) -> None:
    """Links to these pages, each labelled with the question that it answers."""
    with controls(f"next-{'-'.join(names)}", horizontal=True, vertical_alignment="center", gap="small"):
        st.html('<p class="coat-next">Next</p>', width="content")
        for name in names:
            link_to(name, _QUESTIONS[name])


def link_to(name: str, label: str, **query: str) -> None:
    st.page_link(st.session_state["_pages"][name], label=label, query_params=query)


@st.fragment
def show_python(code: str, key: str = "python") -> None:
    """The code is sent only when it is asked for, because its highlighter takes the browser a while to load."""
    fold = st.expander("Python that reproduces this", icon=":material/code:", key=key, on_change="rerun")
    if fold.open:
        if "cc.load_measure(" in code and "cc.save_measure(" not in code:
            code = f"# First download your measure's file from the Design page, under Save or load.\n{code}"
        fold.code(with_advice_defined(code), language="python")
