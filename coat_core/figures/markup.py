"""Self-contained HTML pages, from the files in `templates`. Jinja escapes every value that goes into one."""

import json
from typing import Any

import jinja2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs, get_plotlyjs_version

from coat_core.figures.style import LOCAL_CONFIG

PLOTLY_FILE = f"plotly-{get_plotlyjs_version()}.js"
_FONT = {"family": "system-ui, sans-serif", "size": 13, "color": "#1f2933"}


def render(template: str, **values: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.globals |= {"drawing": _drawing, "plotly_script": plotly_script}
    return pages.get_template(template).render(values)


def plotly_script() -> str:
    return str(get_plotlyjs())


def _drawing(figure: go.Figure) -> dict[str, Any]:
    figure.layout.template = "plotly_white"  # Inside the dashboard, the default template has no real colours.
    config = LOCAL_CONFIG | {"responsive": True, "modeBarButtons": [["toImage", "resetScale2d"]]}
    return {**json.loads(figure.update_layout(font=_FONT).to_json()), "config": config}
