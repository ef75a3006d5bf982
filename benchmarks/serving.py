"""Start the dashboard on loopback and open it in Chromium. The browser tests use this too."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
FINISHED = '[data-testid="stApp"][data-test-script-state="notRunning"]'
CHART, FAILURE = ".js-plotly-plot", '[data-testid="stException"]'
CANVAS = "[role=application]"
IDLE_SCRIPT = (Path(__file__).parent / "idle.js").read_text(encoding="utf-8")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PLAIN_TEXT = "--font-render-hinting=none"  # The headless shell would else set text wider than a browser does.
LOCAL_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Server(NamedTuple):
    address: str
    pid: int


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def streamlit_command(script: str = "app.py") -> list[str]:
    flags = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    return [sys.executable, "-m", "streamlit", "run", script, *flags, "--server.port"]


@contextlib.contextmanager
def serve(command: Sequence[str] = (), folder: Path = ROOT, **environment: str) -> Iterator[Server]:
    """Run a command that ends in its port flag, with a free port; by default, the dashboard."""
    port = free_port()
    arguments = [*(command or streamlit_command()), str(port)]
    process = subprocess.Popen(arguments, cwd=folder, env=os.environ | environment, stdout=subprocess.DEVNULL)
    try:
        for _ in range(2400):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            if process.poll() is not None:
                raise RuntimeError(f"The server ended with status {process.returncode}.")
            time.sleep(0.05)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.terminate()
        process.wait()


def chromium_path() -> str | None:
    """The headless shell comes first, because it draws the same pages with less work."""
    names = [
        os.environ.get("COAT_CHROMIUM", ""),
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=[*QUIET, PLAIN_TEXT, LOCAL_ONLY])


def settle(page: Page) -> None:
    """Wait until the page has a chart and every change has been answered and drawn. Fail on an exception."""
    page.wait_for_selector(f"{CHART}, {CANVAS}, {FAILURE}, .coat-error", state="attached")
    page.evaluate(IDLE_SCRIPT)
    page.wait_for_function("coatIdle()")
    if page.locator(FAILURE).count():
        raise AssertionError(f"{page.url} shows an exception; the server's output has it.")
