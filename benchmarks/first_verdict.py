"""How long a visitor waits for the advice: after a fresh start, and after an upload. Exits with 1 on a missed target.

python -m benchmarks.first_verdict [TABLE]      the default table is generated: 7,043 mixed rows, as Telco has

A fresh start is timed from the end of `make run`'s install, beside a Streamlit page with one sentence and one chart.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.release import Tree, release_and_checkout, report
from benchmarks.serving import CHART, FINISHED, chromium, serve, settle, streamlit_command
from benchmarks.timing import customers

MOST_OF_BARE_PAGE, MOST_OF_RELEASE = 2, 0.5
_TURNS = 3
_FINDING = ".coat-finding"
_COMPILING_MILLISECONDS, _READING_MILLISECONDS = 30_000, 5_000
_BARE_PAGE = """
import pandas as pd, plotly.graph_objects as go, streamlit as st
st.html("<p class='coat-finding'>A sentence.</p>")
st.plotly_chart(go.Figure(go.Bar(y=pd.Series([1, 2, 3]))))
"""
# A page may show other sentences while it works. The answer is the last one, so note when that first appeared.
_WATCH = f"""
window.seen = {{}};
new MutationObserver(() => {{
    const text = document.querySelector("{_FINDING}")?.textContent;
    if (text && text !== seen.text) Object.assign(seen, {{text, finding: Date.now()}});
    if (document.querySelector("{CHART} .trace")) seen.chart ??= Date.now();
}}).observe(document, {{subtree: true, childList: true, characterData: true, attributeFilter: ["class"]}});
"""


def seconds_to_answer(page: Page, since: float) -> float:
    """The time until the page's last sentence and its first chart were both on the screen."""
    page.wait_for_selector(f"{FINISHED} {CHART}")
    settle(page)
    return float(page.evaluate("Math.max(seen.finding, seen.chart)")) / 1000 - since


@contextmanager
def started(browser: Browser, tree: Tree, cache: Path, script: str = "app.py") -> Iterator[tuple[Page, float]]:
    """Start a server whose compiled kernels are in `cache`. Yield its page, and the seconds until its answer."""
    with browser.new_page() as page:
        page.set_default_timeout(180_000)
        page.add_init_script(_WATCH)
        since = time.time()
        with serve(streamlit_command(script), tree.folder, NUMBA_CACHE_DIR=str(cache), **tree.environment) as server:
            page.goto(server.address)
            yield page, seconds_to_answer(page, since)


def upload_seconds(page: Page, table: Path) -> float:
    page.wait_for_timeout(_READING_MILLISECONDS)
    earlier, since = page.evaluate("seen.text"), time.time()
    page.set_input_files("input[type=file]", table)
    page.wait_for_function("earlier => seen.text !== earlier", arg=earlier)
    return seconds_to_answer(page, since)


def main() -> bool:
    with tempfile.TemporaryDirectory() as name, release_and_checkout() as (release, checkout), chromium() as browser:
        folder = Path(name)
        table, bare_page = Path(sys.argv[1]) if sys.argv[1:] else folder / "customers.csv", folder / "bare.py"
        if not sys.argv[1:]:
            customers(7_043).to_csv(table, index=False)
        bare_page.write_text(_BARE_PAGE)
        old_cache, new_cache = folder / "release", folder / "checkout"

        with started(browser, release, old_cache) as (page, seconds):
            print(f"A fresh start of {release.name} takes {seconds:.1f} s.", flush=True)
            page.wait_for_timeout(_COMPILING_MILLISECONDS)
        since = time.time()
        checkout.python("-m", "coat_core.ui.startup", NUMBA_CACHE_DIR=str(new_cache))
        print(f"`make run` compiles for {time.time() - since:.0f} s as it installs.", flush=True)

        bare_starts, starts, old_uploads, uploads = [], [], [], []
        for _ in range(_TURNS):
            with started(browser, checkout, new_cache) as (page, seconds):
                starts.append(seconds)
                uploads.append(upload_seconds(page, table))
            with started(browser, checkout, new_cache, str(bare_page)) as (_, seconds):
                bare_starts.append(seconds)
            with started(browser, release, old_cache) as (page, _):
                old_uploads.append(upload_seconds(page, table))
    start_met = report("A fresh start", min(starts), min(bare_starts), MOST_OF_BARE_PAGE, "a bare page")
    upload_met = report(f"An upload of {table.name}", min(uploads), min(old_uploads), MOST_OF_RELEASE)
    return start_met and upload_met


if __name__ == "__main__":
    sys.exit(not main())
