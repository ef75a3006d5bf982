import os
import re
import sys
from urllib.parse import urlparse

import numpy as np
import pandas as pd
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


@pytest.fixture(scope="session")
def shop():
    """A generated business table: a long tail, categories, a date, gaps and noise. Spend and size set the outcome."""
    random, rows = np.random.default_rng(0), 360
    X = pd.DataFrame(
        {
            "spend": np.exp(random.normal(3, 1.5, rows)).round(2),
            "size": random.choice(["small", "medium", "large"], rows),
            "hour": random.integers(24, size=rows).astype(float),
            "colour": random.choice(["red", "orange", "blue"], rows),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=rows), unit="D"),
            "noise": random.normal(size=rows).round(3),
        }
    )
    score = np.log(X["spend"]) + 2 * (X["size"] == "large") + random.normal(0, 0.3, rows)
    X.loc[::11, "hour"] = np.nan
    X.loc[::13, "colour"] = None
    return X, score.rename("score"), pd.Series(np.where(score > 3.5, "stays", "leaves"), name="fate")


@pytest.fixture(scope="session")
def distances():
    return lambda measure, X: measure.space(X).distances(np.arange(len(X)))
