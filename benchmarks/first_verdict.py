"""How long a visitor waits for a verdict: after the start command, and after an upload.

python -m benchmarks.first_verdict [TABLE]      the default table is generated: 7,043 mixed rows
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.serving import CHART, FINISHED, chromium, serve, settle
from benchmarks.timing import best_seconds, customers

FRESH_SECONDS, LATER_SECONDS, UPLOAD_SECONDS = 8, 4, 5


def start(browser: Browser, cache: str, table: Path | None = None) -> tuple[float, float]:
    """The seconds from the start command to the first verdict, and from uploading the table to its own."""
    page, started = browser.new_page(), time.perf_counter()
    page.set_default_timeout(120_000)
    with serve(NUMBA_CACHE_DIR=cache) as server:
        page.goto(server.address)
        page.wait_for_selector("h1")
        shown = time.perf_counter() - started
        page.wait_for_selector(".coat-finding")
        verdict = time.perf_counter() - started
        target = LATER_SECONDS if table else FRESH_SECONDS
        print(f"  page after {shown:.1f} s, verdict after {verdict:.1f} s (target: {target} s)")
        settle(page)
        page.wait_for_timeout(5_000 if table else 30_000)  # The other pages' kernels compile meanwhile.
        first, started = page.inner_text(".coat-finding"), time.perf_counter()
        if table:
            page.set_input_files("input[type=file]", table)
            page.locator(".coat-finding").filter(has_not_text=first).wait_for()
            page.wait_for_selector(f"{FINISHED} {CHART}")
        page.close()
        return verdict, time.perf_counter() - started


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        table = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/customers.csv")
        if not sys.argv[1:]:
            customers(7_043).to_csv(table, index=False)
        print("First start, with no compiled code:")
        fresh, _ = start(browser, folder)
        print("A later start:")
        later, upload = start(browser, folder, table)
    print(f"From uploading {table.name} to its verdict and chart: {upload:.1f} s (at most {UPLOAD_SECONDS} s)")
    command = [str(Path(sys.executable).with_name("coat")), "--help"]
    print(f"coat --help: {best_seconds(lambda: subprocess.check_output(command)):.2f} s")
    return fresh < FRESH_SECONDS and later < LATER_SECONDS and upload < UPLOAD_SECONDS


if __name__ == "__main__":
    sys.exit(not main())
