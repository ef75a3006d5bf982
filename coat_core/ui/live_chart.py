"""A chart with its own slider. `st.plotly_chart` builds a new chart at each change, which is too slow for a slider."""

import gzip
import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from coat_core.figures.markup import PLOTLY_FILE, plotly_script
from coat_core.ui.layout import chart_config
from coat_core.ui.text import finding

_MARKUP, _STYLE, _SCRIPT = (
    Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".html", ".css", ".js")
)
_mount = st.components.v2.component("coat_live_chart", html=_MARKUP, css=_STYLE, js=_SCRIPT, isolate_styles=False)


class Caption(NamedTuple):
    """The words that go with one frame: the page's finding, some numbers by name, and a remark below them."""

    finding: str
    numbers: dict[str, str]
    remark: str


def live_chart(
    figure: dict[str, Any],
    captions: Sequence[Caption],
    *,
    key: str,
    label: str,
    value: int,
    on_change: Callable[[int], None],
) -> None:
    """Draw the finding and the frame for this `value`, with Play and a slider below the figure's second x axis.

    The figure is made of plain lists and dicts, and has a caption for each frame. The browser moves through the frames
    by itself, and `on_change` hears of the value at which it stops.
    """
    frames = [frame | caption._asdict() for frame, caption in zip(figure["frames"], captions, strict=True)]
    finding(next(frame["finding"] for frame in frames if frame["value"] == value))
    data = {
        # Streamlit would search lists and dicts for data frames, so the figure goes as one string.
        "figure": json.dumps(figure | {"frames": frames}, separators=(",", ":")),
        "config": chart_config(key) | {"modeBarButtonsToRemove": ["lasso2d", "select2d"]},
        "library": PLOTLY_FILE,
        "label": label,
        "value": value,
    }
    _mount(key=key, data=data, on_value_change=lambda: on_change(st.session_state[key]["value"]))


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(plotly_script().encode(), compresslevel=1)


def _serve_plotly(request: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return Response(_packed_plotly(), headers=headers, media_type="text/javascript")


PLOTLY_ROUTE = Route(f"/{{base:path}}{PLOTLY_FILE}", _serve_plotly)
"""The chart's library comes from this server, also when `server.baseUrlPath` puts the pages in a folder."""
