import os
import re
import sys
from urllib.parse import urlparse

import pytest
from hypothesis import settings

from benchmarks.serving import chromium, chromium_path, serve, settle

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """AppTest leaves its script as `__main__`, which a process that is spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which would stop the Dask tests.
def browser():
    if not chromium_path():
        reason = "Chromium is not on PATH. Install it, or set COAT_CHROMIUM to its path."
        (pytest.fail if os.environ.get("COAT_REQUIRE_BROWSER") else pytest.skip)(reason)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server():
    with serve() as running:
        yield running.address


@pytest.fixture
def visit(browser, server):
    """Open a path or a whole address as a new visitor. The test fails if a page asks for any other host."""
    contexts, outside = [], []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    def open_page(address="/"):
        contexts.append(browser.new_context(viewport={"width": 1440, "height": 1400}))
        contexts[-1].set_default_timeout(90_000)
        contexts[-1].route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
        page = contexts[-1].new_page()
        page.goto(address if urlparse(address).netloc else server + address)
        settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not outside
