"""Ways to drive the dashboard: in this process with AppTest, or through a real server and Chromium."""

import contextlib
import html
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[1]
FINISHED = '[data-testid="stApp"][data-test-script-state="notRunning"]'
CHART = ".js-plotly-plot"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def open_page(name="rank", **query):
    """Run one page in AppTest, as if opened by a link with these query parameters."""
    app = AppTest.from_file(ROOT / "tests" / "entry.py", default_timeout=300)
    app.query_params.update(query)
    if name != "rank":
        app._page_hash = page_hash(name)
    app.run()
    assert not app.exception, [error.message for error in app.exception]
    return app


def page_hash(name):
    from streamlit.util import calc_hash

    return calc_hash(name)


def switch_page(app, name):
    app._page_hash = page_hash(name)
    return app.run()


def upload(app, name, content):
    """Upload through the sidebar, and run."""
    content = content.encode() if isinstance(content, str) else content
    app.sidebar.file_uploader[0].set_value((name, content, "application/octet-stream")).run()
    assert not app.exception, [error.message for error in app.exception]
    return app


def words(app, style=r"[\w -]+"):
    """The text of the page's findings, paragraphs, asides and alerts; or of one style, such as 'finding'."""
    bodies = "".join(element.proto.body for element in app.get("html"))
    return "\n".join(
        map(html.unescape, re.findall(rf'<p class="coat-(?:alert coat-)?{style}"[^>]*>(.*?)</p>', bodies, re.S))
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve():
    """Start the dashboard on a free loopback port, and yield its address."""
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}", "--server.headless=true"]
    server = subprocess.Popen(command, cwd=ROOT)
    try:
        for _ in range(480):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.25)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def settle(page):
    """Wait until the page has a chart and its script has stayed finished for a moment."""
    page.wait_for_selector(f'{CHART}, [data-testid="stException"], .coat-error')
    for _ in range(2):
        page.wait_for_timeout(300)
        page.wait_for_selector(FINISHED)
    assert not page.locator('[data-testid="stException"]').count()
