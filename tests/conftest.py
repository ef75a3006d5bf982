import os
import re
import shutil
from urllib.parse import urlparse

import pytest
from dashboard import QUIET, serve, settle
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("COAT_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        reason = "Chromium is not on PATH. Install it, or set COAT_CHROMIUM to its path."
        (pytest.fail if os.environ.get("COAT_REQUIRE_BROWSER") else pytest.skip)(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="session")
def server(browser):
    with serve() as address:
        yield address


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
