import gc
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from less_work import shorten

pytest_plugins = ["browsing"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the browser tests, so only one server and one browser start, and both stay warm."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("browser"))


def pytest_collection_finish():
    """The libraries and the collected tests live to the end, so the garbage collector need not walk them."""
    gc.freeze()
    gc.set_threshold(50_000)  # Most of pandas' and Plotly's objects are gone by then, and are never walked.


@pytest.fixture
def less_work(monkeypatch):
    shorten(monkeypatch.setattr)


@pytest.fixture(autouse=True)
def less_work_for_pages(request):
    if request.path.parent.name == "ui":
        request.getfixturevalue("less_work")


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """AppTest leaves its script as `__main__`, which a process that is spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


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
