"""Get ready in the background, while the browser opens: first for the home page, then for all the others."""

import gc
import importlib
import pkgutil
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import ModuleType
from typing import Any

import numpy as np
import streamlit as st

import coat_core
from coat_core import ui
from coat_core.figures.ranking import ranking_figure
from coat_core.tables.datasets import DATASETS

FIRST_DATASET = next(iter(DATASETS))
_FEW_ROWS = slice(None, None, 8)
_MOST_SECONDS_FOR_A_FIRST_PAGE = 10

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
        with slot.spinner(doing):
            ready.wait()


def prepare_the_rest(wait: bool = False) -> None:
    """This work is put off until the first page is drawn or needs it, because the two would slow each other."""
    _all_wanted.set()
    if wait and _started.is_set():
        _all_imported.wait()


def _warm_up() -> None:
    gc.freeze()  # The libraries' objects live for good. Walking them in each collection would stall every visitor.
    try:
        table = coat_core.load_dataset(FIRST_DATASET)
        X, y = table.frame.iloc[_FEW_ROWS, :-1], table.frame.iloc[_FEW_ROWS, -1]
        ranking_figure(coat_core.rank_measures(X, y)).to_json()
        _import_all(importlib.import_module("coat_core.ui.rank"))
        _can_rank.set()
        _all_wanted.wait(_MOST_SECONDS_FOR_A_FIRST_PAGE)
        for module in ("sklearn.datasets", "coat_core.figures.report"):
            importlib.import_module(module)
        _import_all(ui)
    finally:
        _can_rank.set()
        _all_imported.set()
    gc.freeze()
    # Each of these calls compiles the kernels of some page, in the order in which visitors are likely to need them.
    coat_core.advise(X, y)
    wide = np.random.default_rng(0).random((len(y), 200))  # Wide rows have kernels of their own.
    coat_core.advise(wide, y)
    coat_core.read_table(table.frame.to_csv(index=False).encode())
    coat_core.complexity(X, range(len(y)), outcome="numeric")
    coat_core.CoATClassifier(measure="gower").fit(X, y).predict(X)
    importlib.import_module("coat_core.experiments.overlap").overlap_sweep(scales=[1], classic=True)
    coat_core.HCBRClassifier().fit(X, y).predict(X)


def _import_all(package: ModuleType) -> None:
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
