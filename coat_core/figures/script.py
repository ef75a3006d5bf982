"""Plotly's script for the browser, and the settings that every chart gives it."""

from plotly.offline import get_plotlyjs, get_plotlyjs_version

PLOTLY_FILE = f"plotly-{get_plotlyjs_version()}.js"
# By default, a chart has a button that uploads it to Plotly's cloud.
LOCAL_CONFIG = {"displaylogo": False, "showSendToCloud": False}


def plotly_script() -> str:
    return str(get_plotlyjs())
