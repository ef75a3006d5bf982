"""A chart that changes in place. `st.plotly_chart` builds a new one at each change, which is too slow for a slider."""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from coat_core.figures.script import PLOTLY_FILE, plotly_script
from coat_core.ui.layout import chart_config

_SCRIPT = (Path(__file__).parent / "live_chart.js").read_text(encoding="utf-8")
_mount = st.components.v2.component("coat_live_chart", js=_SCRIPT, isolate_styles=False)


def live_chart(figure: dict[str, Any], key: str) -> None:
    """Draw a figure that is given as plain lists and dicts, with a height."""
    config = chart_config(key) | {"modeBarButtonsToRemove": ["lasso2d", "select2d"]}
    # As one string, which Streamlit does not search for data frames.
    data = {"figure": json.dumps(figure, separators=(",", ":")), "config": config, "library": PLOTLY_FILE}
    _mount(key=key, data=data, height=figure["layout"]["height"])


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(plotly_script().encode(), compresslevel=1)


def _serve_plotly(request: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return Response(_packed_plotly(), headers=headers, media_type="text/javascript")


PLOTLY_ROUTE = Route(f"/{{base:path}}{PLOTLY_FILE}", _serve_plotly)
"""The chart's library comes from this server, also when `server.baseUrlPath` puts the pages in a folder."""
