"""Drive the dashboard in this process, with AppTest."""

import html
import io
import re

import numpy as np
from less_work import is_shortened
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest, local_script_runner

from benchmarks.serving import ROOT
from coat_core.ui.cache import Store


class _LastingStore(Store):
    def clear(self):
        """A result's key covers all of its inputs, so it stays right for any visitor."""


# Many tests upload the same table. They share its results, which a visitor would keep alone.
_RESULTS = _LastingStore(200)


def _wait_for_script(runner, timeout, check=local_script_runner.require_widgets_deltas):
    """AppTest would look a thousand times a second, and take the GIL from the script each time."""
    runner._script_thread.join(timeout)
    check(runner, 1)


local_script_runner.require_widgets_deltas = _wait_for_script


def open_page(name="rank", **query):
    """Run one page in AppTest, as if opened by a link with these query parameters."""
    assert is_shortened(), "All page tests share their results, so each needs the `less_work` fixture."
    app = AppTest.from_file(ROOT / "tests" / "entry.py", default_timeout=300)
    app._bidi_component_manager = BidiComponentManager()  # Or it searches all installed packages for components.
    app.query_params.update(query)
    app.session_state["_results"] = _RESULTS
    if name != "rank":
        app._page_hash = page_hash(name)
    app.run()
    assert not app.exception, [error.message for error in app.exception]
    return app


def page_hash(name):
    from streamlit.util import calc_hash

    return calc_hash(name)


def switch_page(app, name):
    app.query_params.clear()  # The links in the navigation carry no parameters.
    app._page_hash = page_hash(name)
    return app.run()


def upload(app, name, content):
    """Upload through the sidebar, and run."""
    content = content.encode() if isinstance(content, str) else content
    app.sidebar.file_uploader[0].set_value((name, content, "application/octet-stream")).run()
    assert not app.exception, [error.message for error in app.exception]
    return app


def npy(name, array):
    np.save(content := io.BytesIO(), array)
    return name, content.getvalue(), "application/octet-stream"


def words(app, style=r"[\w -]+"):
    """The text of the page's findings, paragraphs, asides and alerts; or of one style, such as 'finding'."""
    bodies = "".join(element.proto.body for element in app.get("html"))
    return "\n".join(
        map(html.unescape, re.findall(rf'<p class="coat-(?:alert coat-)?{style}"[^>]*>(.*?)</p>', bodies, re.S))
    )


def run_shown_python(app):
    """Run the Python that the page offers, and return its variables."""
    exec(app.code[-1].value, names := {})
    return names


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))
