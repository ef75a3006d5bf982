"""Drive the dashboard in Chromium. The tests share one server and one tab."""

import contextlib
import os
import re
from urllib.parse import urlparse

import pandas as pd
import pytest

from benchmarks.serving import CHART, IDLE_SCRIPT, ROOT, chromium, chromium_path, serve, settle, streamlit_command

PATIENCE = int(os.environ.get("COAT_PATIENCE_SECONDS", 90)) * 1000


class SharedBrowser(contextlib.ExitStack):
    launched = opened = None

    def get(self):
        if self.launched is None:
            self.launched = self.enter_context(chromium())
            self.callback(setattr, self, "launched", None)
        return self.launched

    def tab(self):
        """A tab keeps the scripts that it has compiled, so a visit in a used one takes half of the work."""
        if self.opened is None:
            self.opened = self.get().new_page()
            self.opened.set_default_timeout(PATIENCE)
            self.opened.add_init_script(IDLE_SCRIPT)
            self.callback(setattr, self, "opened", None)
        return self.opened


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
    python, _, _, *arguments = streamlit_command()
    with serve([python, str(ROOT / "tests" / "less_work.py"), *arguments]) as running:
        yield running.address


@pytest.fixture
def visit(browser, shared_browser, server, less_work):
    """Open a path or a whole address as a new visitor, who takes the last one's place in the tab.

    The test fails if a page asks for any other host, which the browser cannot reach.
    """
    page, outside = shared_browser.tab(), []

    def note(request):
        if re.match(r"https?://(?!127\.0\.0\.1[:/])", request.url):
            outside.append(request.url)

    def leave():
        if page.url.startswith("http"):
            page.evaluate("localStorage.clear(); sessionStorage.clear()")
            page.goto("about:blank")

    def open_page(address="/", size=(1440, 1400), dark=False, settled=True, charts=True):
        leave()
        page.context.clear_cookies(name="no-charts")
        if not charts:
            page.context.add_cookies([{"name": "no-charts", "value": "1", "url": server}])
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.emulate_media(color_scheme="dark" if dark else "light")
        page.goto(address if urlparse(address).scheme else server + address)
        if settled:
            settle(page)
        return page

    page.on("request", note)
    yield open_page
    page.remove_listener("request", note)
    leave()
    assert not outside


def shows(page, text, selector=".coat-finding"):
    """Wait for the text, and then for the rest of the page, so that the next step cannot come too early."""
    # `expect` would describe the whole page after each look that finds nothing.
    page.locator(selector).filter(has_text=text).first.wait_for(timeout=PATIENCE)
    if selector != ".stProgress":
        come_to_rest(page)


def come_to_rest(page):
    """Unlike `settle`, this also suits a page without a chart, and a downloaded one."""
    page.wait_for_function("!window.coatIdle || !document.querySelector('[data-testid=stApp]') || coatIdle()")


def main_text(page):
    settle(page)
    return page.get_by_test_id("stMain").inner_text()


def give_files(page, *files, within="stMain"):
    """Give files to the page's first uploader. Each is a name, its bytes and its media type."""
    given = [dict(zip(("name", "buffer", "mimeType"), file, strict=True)) for file in files]
    page.get_by_test_id(within).locator("input[type=file]").first.set_input_files(given)


def downloaded(page, label, nth=0):
    """The CSV file of the download button with this label."""
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name=label).nth(nth).click()
    return pd.read_csv(download.value.path())


def upload_file(page, name, content, within="stSidebar"):
    """Give a file to the sidebar's uploader, or with `within="stMain"` to the page's, and wait until it is named."""
    give_files(page, (name, content.encode() if isinstance(content, str) else content, "text/plain"), within=within)
    shows(page, name, "[data-testid=stMain] :is(p, [data-testid=stText])")


def pick(page, label, option):
    """Choose an option of the select box or multiselect with this label."""
    come_to_rest(page)  # A redraw would close the open list.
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


def saved_png(page):
    """The name under which the first chart's own button saves it."""
    chart = page.locator(CHART).first
    chart.hover()
    with page.expect_download() as download:
        chart.get_by_role("button", name=re.compile("PNG", re.IGNORECASE)).click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    return download.value.suggested_filename
