"""The dashboard: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from coat_core.errors import InputError
from coat_core.measures.sentences import keep_no_vectors_unasked
from coat_core.ui import startup, state
from coat_core.ui.absence import note_presence
from coat_core.ui.layout import ICON, LOGO, next_step, page_frame
from coat_core.ui.links import finish_run, start_page, start_run
from coat_core.ui.live_chart import PLOTLY_ROUTE
from coat_core.ui.sidebar import show_subject, table_controls
from coat_core.ui.table_link import read_link, write_link
from coat_core.ui.text import alert

FOLDER = Path(__file__).parent / "pages"
# A page's address is its file's name.
PAGES = {
    "Your table": [
        ("rank", "Rank measures", "leaderboard"),
        ("data", "Data", "table"),
        ("similar", "Similar cases", "manage_search"),
        ("hardness", "Hardness", "fitness_center"),
        ("inversions", "Inversions", "swap_horiz"),
        ("diagnose", "Diagnose", "troubleshoot"),
        ("design", "Design a measure", "tune"),
    ],
    "Teaching": [
        ("playground", "Playground", "gesture"),
        ("lesson", "Lesson", "school"),
        ("overlap", "Overlap lab", "scatter_plot"),
    ],
    "The papers' methods": [
        ("predict", "Predict with CoAT", "online_prediction"),
        ("hcbr", "Classify with HCBR", "hub"),
        ("accuracy", "Accuracy against Γ", "trending_down"),
        ("timing", "Timing", "timer"),
    ],
}
NEXT = {
    "data": ("rank", "similar"),
    "design": ("inversions", "similar", "predict"),
    "hardness": ("inversions", "diagnose"),
    "inversions": ("diagnose", "design"),
    "diagnose": ("design", "similar", "predict"),
    "similar": ("predict", "rank"),
    "predict": ("similar", "hcbr"),
    "hcbr": ("predict", "rank"),
    "playground": ("lesson", "overlap"),
    "lesson": ("playground", "overlap", "rank"),
    "overlap": ("accuracy", "rank"),
    "accuracy": ("timing", "rank"),
    "timing": ("rank",),
}
WITH_THE_MEASURE = ("rank", "similar", "hardness", "inversions", "diagnose", "design", "predict")
WITHOUT_A_TABLE = ("lesson", "overlap", "timing")


def main() -> None:
    keep_no_vectors_unasked()  # The model serves all visitors, and must not keep what one of them has closed.
    # Without an icon of our own, the browser would fetch each page's from a font host.
    st.set_page_config(layout="wide", page_icon=ICON)
    st.logo(LOGO, icon_image=ICON)
    by_name = st.session_state["_pages"] = {
        name: st.Page(FOLDER / f"{name}.py", title=title, icon=f":material/{icon}:", default=name == "rank")
        for pages in PAGES.values()
        for name, title, icon in pages
    }
    groups = {group: [by_name[name] for name, _, _ in pages] for group, pages in PAGES.items()}
    page = st.navigation(groups, expanded=True)
    name = page.url_path or "rank"
    st.set_page_config(page_title=f"{page.title} · CoAT Explorer")
    note_presence()
    start_run(page.title)
    page_frame(page.title)
    subject, link_faults = st.container(), st.container()
    with subject:
        startup.wait_until_ready(home_page=name == "rank")
        if not state.visit().workspaces:
            read_link(name)
        if name not in WITHOUT_A_TABLE:
            state.read_waiting_upload()
            table_controls()
            write_link()
            name_measure = show_subject(name)
            if name in WITH_THE_MEASURE:
                name_measure()
    start_page()
    try:
        page.run()
    except InputError as refusal:
        alert(str(refusal))
    if name in NEXT:  # Rank puts its own next steps right below its answer.
        next_step(*NEXT[name])
    if name == "data":  # A misread table should be seen at once, so this page waits for the advice last.
        with subject:
            name_measure()
    with link_faults:
        finish_run()
    startup.prepare_the_rest()


app = st.App(main, lifespan=startup.lifespan, routes=[PLOTLY_ROUTE])
