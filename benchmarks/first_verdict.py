"""How long a visitor waits for a verdict: after the start command, and after an upload.

python -m benchmarks.first_verdict [TABLE]      the default table is generated: 7,043 mixed rows

The baseline is a Streamlit page that only shows one sentence and one chart.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.serving import CHART, FINISHED, chromium, serve, settle, streamlit_command
from benchmarks.timing import best_seconds, customers

FRESH_SECONDS, LATER_SECONDS, UPLOAD_SECONDS = 8, 4, 5
FINDING = ".coat-finding"
_BASELINE = """
import pandas as pd, plotly.graph_objects as go, streamlit as st
st.html("<p class='coat-finding'>A sentence.</p>")
st.plotly_chart(go.Figure(go.Bar(y=pd.Series([1, 2, 3]))))
"""


@contextmanager
def started(browser: Browser, script: str, cache: str, name: str) -> Iterator[tuple[Page, float]]:
    """Start a server whose compiled kernels are in `cache`. Yield its page, and the seconds until its first verdict."""
    page, start = browser.new_page(), time.perf_counter()
    page.set_default_timeout(120_000)
    # Some containers forbid Python to keep its bytecode, which would make every start a first one.
    with serve(streamlit_command(script), NUMBA_CACHE_DIR=cache, PYTHONDONTWRITEBYTECODE="") as server:
        page.goto(server.address)
        yield page, _wait(page, name, start)
        page.close()


def _wait(page: Page, name: str, start: float, earlier: str | None = None) -> float:
    # A race shows its leader "so far", which is no verdict yet.
    page.locator(FINDING).filter(has_not_text=earlier).filter(has_not_text="So far").wait_for()
    verdict = time.perf_counter() - start
    page.wait_for_selector(f"{FINISHED} {CHART}")
    print(f"| {name} | {verdict:.1f} s | {time.perf_counter() - start:.1f} s |", flush=True)
    settle(page)
    return verdict


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        table, baseline = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/customers.csv"), Path(folder, "plain.py")
        if not sys.argv[1:]:
            customers(7_043).to_csv(table, index=False)
        baseline.write_text(_BASELINE)
        print("| From | First verdict | The whole page |\n|---|--:|--:|")
        with started(browser, "app.py", folder, f"A first start (target: {FRESH_SECONDS} s)") as (page, fresh):
            page.wait_for_timeout(30_000)  # The other pages' kernels compile meanwhile.
        with started(browser, str(baseline), folder, "The start of the baseline"):
            pass
        with started(browser, "app.py", folder, f"A later start (target: {LATER_SECONDS} s)") as (page, later):
            page.wait_for_timeout(5_000)
            earlier, start = page.inner_text(FINDING), time.perf_counter()
            page.set_input_files("input[type=file]", table)
            upload = _wait(page, f"Uploading {table.name} (target: {UPLOAD_SECONDS} s)", start, earlier)
    command = [str(Path(sys.executable).with_name("coat")), "--help"]
    print(f"coat --help: {best_seconds(lambda: subprocess.check_output(command)):.2f} s")
    return fresh < FRESH_SECONDS and later < LATER_SECONDS and upload < UPLOAD_SECONDS


if __name__ == "__main__":
    sys.exit(not main())
