"""Drive the dashboard in Chromium. Each pytest worker starts one server and one browser, which its tests share."""

import contextlib
import os
import re
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from benchmarks.serving import chromium, chromium_path, serve, settle

PATIENCE = int(os.environ.get("COAT_PATIENCE_SECONDS", 90)) * 1000


class SharedBrowser(contextlib.ExitStack):
    launched = None

    def get(self):
        if self.launched is None:
            self.launched = self.enter_context(chromium())
            self.callback(setattr, self, "launched", None)
        return self.launched


@pytest.fixture(scope="session")
def shared_browser():
    with SharedBrowser() as shared:
        yield shared


@pytest.fixture(scope="module")
def no_browser(shared_browser):
    """For tests of Dask, which the event loop that Playwright keeps running would stop."""
    shared_browser.close()


@pytest.fixture
def browser(shared_browser):
    if not chromium_path():
        reason = "Chromium is not on PATH. Install it, or set COAT_CHROMIUM to its path."
        (pytest.fail if os.environ.get("COAT_REQUIRE_BROWSER") else pytest.skip)(reason)
    return shared_browser.get()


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

    def open_page(address="/", size=(1440, 1400), dark=False):
        viewport, scheme = dict(zip(("width", "height"), size, strict=True)), "dark" if dark else "light"
        contexts.append(browser.new_context(viewport=viewport, color_scheme=scheme))
        contexts[-1].set_default_timeout(PATIENCE)
        contexts[-1].route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
        page = contexts[-1].new_page()
        page.goto(address if urlparse(address).netloc else server + address)
        settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not outside


def shows(page, text, selector=".coat-finding"):
    expect(page.locator(selector).filter(has_text=text).first).to_be_visible(timeout=PATIENCE)


def main_text(page):
    settle(page)
    return page.get_by_test_id("stMain").inner_text()


def upload_file(page, name, content, within="stSidebar"):
    """Give a file to the sidebar's uploader, or with `within="stMain"` to the page's, and wait until it is named."""
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode() if isinstance(content, str) else content}
    page.get_by_test_id(within).locator("input[type=file]").first.set_input_files(file)
    shows(page, name, "[data-testid=stMain] :is(p, [data-testid=stText])")


def pick(page, label, option):
    """Choose an option of the select box or multiselect with this label."""
    box = page.get_by_role("combobox", name=re.compile(f"(^|\\. ){re.escape(label)}$"))
    box.click()
    box.fill(option)
    page.get_by_role("option", name=re.compile(f"^{re.escape(option)}( \\(guess\\))?$")).click()
    if page.get_by_role("listbox").and_(page.locator("[aria-multiselectable=true]")).count():
        page.keyboard.press("Escape")  # A multiselect stays open, and hides the rest of the page from the locators.
    settle(page)


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=re.compile(f"{title}$")).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    settle(page)
