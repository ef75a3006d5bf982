"""The dashboard: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from coat_core.errors import InputError
from coat_core.ui import startup
from coat_core.ui.layout import ICON, LOGO, page_frame
from coat_core.ui.links import finish_run, start_page, start_run
from coat_core.ui.live_chart import PLOTLY_ROUTE
from coat_core.ui.sidebar import sidebar
from coat_core.ui.text import alert

# A page's address is its file's name.
PAGES = {
    "Your data": [
        ("rank", "Rank measures", "leaderboard"),
        ("data", "Data", "table"),
        ("inversions", "Inversions", "swap_horiz"),
        ("diagnose", "Diagnose", "troubleshoot"),
        ("design", "Design a measure", "tune"),
    ],
    "Predict": [
        ("predict", "Predict with CoAT", "online_prediction"),
        ("hcbr", "Classify with HCBR", "hub"),
    ],
    "Learn": [
        ("lesson", "Lesson", "school"),
        ("overlap", "Overlap lab", "scatter_plot"),
        ("accuracy", "Accuracy against Γ", "trending_down"),
        ("timing", "Timing", "timer"),
    ],
}
FOLDER = Path(__file__).parent / "pages"


def main() -> None:
    # Without an icon of our own, the browser would fetch each page's from a font host.
    st.set_page_config(layout="wide", page_icon=ICON)
    st.logo(LOGO, icon_image=ICON)
    by_name = st.session_state["_pages"] = {
        name: st.Page(FOLDER / f"{name}.py", title=title, icon=f":material/{icon}:", default=name == "rank")
        for pages in PAGES.values()
        for name, title, icon in pages
    }
    sections = {section: [by_name[name] for name, _, _ in pages] for section, pages in PAGES.items()}
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · CoAT Explorer")
    start_run(page.title)
    page_frame(page.title)
    notices = st.container()
    for refusal in sidebar():
        with notices:
            alert(refusal)
    startup.wait_until_ready(home_page=not page.url_path)
    start_page()
    try:
        page.run()
    except InputError as refusal:
        alert(str(refusal))
    with notices:
        finish_run()


app = st.App(main, lifespan=startup.lifespan, routes=[PLOTLY_ROUTE])
