"""The button that writes the HTML report."""

from pathlib import PurePath

import streamlit as st

from coat_core.analysis.advice.advice import Advice
from coat_core.analysis.ranking.ranking import Ranking
from coat_core.ui import startup
from coat_core.ui.state import Data


def report_button(data: Data, ranking: Ranking, advice: Advice | None) -> None:
    """The report is built only when the button is clicked."""

    def write() -> bytes:
        startup.prepare_the_other_pages(wait=True)
        from coat_core.figures.report import report_html  # It needs scikit-learn, which the first verdict does not.

        return report_html(data.table, data.cases, ranking, advice).encode(errors="replace")

    st.download_button(
        "Download a report",
        write,
        f"{PurePath(data.table.name).stem}-report.html",
        "text/html",
        key="download-report",
        on_click="ignore",
        icon=":material/description:",
        help="One HTML file that opens offline: the advice, the ranking, the columns' effects and the suspect rows. "
        "It takes a few seconds to write.",
    )
