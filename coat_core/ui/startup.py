"""Get ready in the background, while the browser opens: first for the home page, then for all the others.

`python -m coat_core.ui.startup` compiles the kernels ahead of the first start. `make run` does that as it installs.
"""

import gc
import importlib
import pkgutil
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from numba.core.event import install_recorder

import coat_core
from coat_core import ui
from coat_core.figures.style import new_figure
from coat_core.inversions.job import ALL_CREDITED_ROWS
from coat_core.measures.neighbours import nearest
from coat_core.measures.space import ColumnSpace
from coat_core.tables.datasets import DATASETS

FIRST_DATASET = next(iter(DATASETS))
_FEW_ROWS = slice(None, None, 8)
_MOST_SECONDS_FOR_A_FIRST_PAGE = 10
_UNSEEN_CHART = new_figure()  # Made here, so that Plotly's lazy imports are done before there are two threads.

_started, _can_rank, _all_wanted, _all_imported = (threading.Event() for _ in range(4))


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    _started.set()
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
    yield


def wait_until_ready(home_page: bool) -> None:
    """A page waits for its imports, because two threads that import a library at once can get half of it."""
    ready, slot = _can_rank if home_page else _all_imported, st.empty()
    if not home_page:
        prepare_the_rest()
    if _started.is_set() and not ready.is_set():
        doing = "Getting ready. The first start compiles the counting code for this machine; later ones are quick…"
        with slot.container(), st.spinner(doing):
            _load_chart_scripts()
            ready.wait()
        slot.empty()


def _load_chart_scripts() -> None:
    """The browser takes over a second to load Plotly. An unseen chart has it do so while it would otherwise wait."""
    st.html("<style>.st-key-unseen-chart { display: none; }</style>")
    st.plotly_chart(_UNSEEN_CHART, key="unseen-chart")


def prepare_the_rest() -> None:
    """This work is put off until the first page is drawn or needs it, because the two would slow each other."""
    _all_wanted.set()


def _warm_up() -> None:
    # The libraries' objects live for good. Walking them in each garbage collection would slow the start, and later
    # stall every visitor.
    gc.disable()
    try:
        with install_recorder("numba:compile") as compilations:
            _prepare_home_page()
    finally:
        gc.freeze()
        gc.enable()
        _can_rank.set()
        _all_wanted.wait(_MOST_SECONDS_FOR_A_FIRST_PAGE)
        _import_other_pages()
    if compilations.buffer:  # If those kernels were in the cache, the others most likely are too.
        _compile_other_kernels()


def _prepare_home_page() -> None:
    """Advice on a few rows imports and loads, or compiles, what the first table's advice needs."""
    coat_core.map_advice(coat_core.advise(*_few_cases())).plot("raw").to_json()
    _import_all(importlib.import_module("coat_core.ui.rank"))


def _import_other_pages() -> None:
    try:
        for module in ("sklearn.datasets", "coat_core.figures.report"):
            importlib.import_module(module)
        _import_all(ui)
        gc.freeze()
    finally:
        _all_imported.set()


def _compile_other_kernels() -> None:
    """Make a small call of each kind, in the order in which visitors are likely to need them."""
    X, y = _few_cases()
    random = np.random.default_rng(0)
    coat_core.rank_measures(X, y)
    # An upload may be long, have a numeric outcome, groups or many categories, be wide, or hold texts. Each has kernels
    # of its own.
    long = random.random((2 * ALL_CREDITED_ROWS, 1))
    coat_core.complexity(long, long[:, 0] > 0.5)
    nearest(ColumnSpace.of_points(long), 1)
    coat_core.advise(X, random.random(len(y)))
    coat_core.complexity(random.choice(["a", "b"], (len(y), 8)), y)
    coat_core.complexity(X, y, groups=np.arange(len(y)) // 2)
    coat_core.advise(random.random((len(y), 200)), y)
    texts = coat_core.select_cases(coat_core.load_dataset("help_desk"), "topic")
    coat_core.rank_measures(texts.X, texts.y)
    coat_core.CoATClassifier(measure="gower", rule="paper").fit(X, y).predict(X)
    importlib.import_module("coat_core.experiments.overlap").overlap_sweep(scales=[1], classic=True)
    coat_core.HCBRClassifier().fit(X, y).predict(X)


def _few_cases() -> tuple[pd.DataFrame, pd.Series]:
    frame = coat_core.load_dataset(FIRST_DATASET).frame
    return frame.iloc[_FEW_ROWS, :-1], frame.iloc[_FEW_ROWS, -1]


def _import_all(package: ModuleType) -> None:
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)


if __name__ == "__main__":
    _prepare_home_page()
    _compile_other_kernels()
