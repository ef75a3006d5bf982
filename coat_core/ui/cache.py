"""Remember results between reruns, and show progress while they are computed."""

import hashlib
import inspect
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future, wait
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.parallel import Countdown, Progress, interruptible

Result = TypeVar("Result")

_SHARED_RESULTS, _PRIVATE_RESULTS = 400, 40
_SECONDS_AN_UPDATE = 0.4


class Scope(NamedTuple):
    """What a result was computed from. `key` covers the whole content. `private` means it is a visitor's own."""

    key: str
    private: bool

    def narrowed(self, *parts: object, private: bool = False) -> "Scope":
        """The scope of something that also depends on these parts, which may be `private` themselves."""
        return Scope(digest(self.key, *parts), self.private or private)


GENERATED = Scope("generated", private=False)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Store:
    """The most recently used results. Visitors who ask for the same one at once wait for a single computation."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._results: OrderedDict[Hashable, Future[Any]] = OrderedDict()

    def clear(self) -> None:
        with self._lock:
            self._results.clear()

    def ready(self, key: Hashable) -> Future[Any] | None:
        with self._lock:
            if (future := self._results.get(key)) and future.done():
                self._results.move_to_end(key)
                return future
        return None

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        while True:
            mine: Future[Result] = Future()
            with self._lock:
                future = self._results.setdefault(key, mine)
                while len(self._results) > self._capacity:
                    self._results.popitem(last=False)
            if future is mine:
                return self._fill(key, mine, compute)
            while not future.done():
                wait([future], timeout=0.1)
                stop_if_abandoned()
            if not future.cancelled():
                return future.result()

    def _fill(self, key: Hashable, future: Future[Result], compute: Callable[[], Result]) -> Result:
        try:
            future.set_result(compute())
        except BaseException:  # Refused, or abandoned by this visitor: whoever waits for it takes over.
            with self._lock:
                self._results.pop(key, None)
            future.cancel()
            raise
        return future.result()


_shared = Store(_SHARED_RESULTS)


def computed(
    function: Callable[..., Result], *inputs: Any, doing: str, private: bool = False, **callbacks: Callable[..., Any]
) -> Result:
    """Return `function(*inputs)`, computed once for these inputs. Callers must not change the result.

    The key comes from all of the inputs, and the function may capture no variable, so no input can be forgotten. It is
    also given the `callbacks`, and `progress` if it has that parameter. A `private` result stays in this session.
    """
    scope = scope_of([function, *inputs]).narrowed(private=private)

    def compute(progress: Progress) -> Result:
        reporting = {"progress": progress} if "progress" in inspect.signature(function).parameters else {}
        return function(*inputs, **callbacks, **reporting)

    return remember(scope, function.__code__, compute, doing)


def scope_of(value: Any) -> Scope:
    """A key for the whole of a value: one with a `scope`, a scalar, an array, a function, or a collection of those."""
    if isinstance(own := getattr(value, "scope", value), Scope):
        return own
    if pd.api.types.is_scalar(value):
        return Scope(digest(value), private=False)
    if isinstance(value, np.ndarray) and value.dtype != object:
        return Scope(digest(value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()), private=False)
    if inspect.isfunction(value) and value.__closure__ is None:
        return Scope(digest(value.__module__, value.__qualname__, value.__code__.co_firstlineno), private=False)
    if is_dataclass(value):
        parts = [getattr(value, each.name) for each in fields(value)]
    elif isinstance(value, set | frozenset):
        parts = sorted(value, key=repr)
    elif isinstance(value, Mapping | list | tuple):
        parts = list(value.items() if isinstance(value, Mapping) else value)
    else:
        raise TypeError(f"{value!r:.80} cannot be part of a key. Pass what it comes from, and capture no variable.")
    scopes = [scope_of(part) for part in parts]
    return Scope(digest(type(value).__name__, *scopes), any(scope.private for scope in scopes))


def remember(scope: Scope, key: Hashable, compute: Callable[[Progress], Result], doing: str = "Working") -> Result:
    """Return `compute(progress)`, computed once for this scope and key. For a visitor's table, use `computed`.

    Results from an upload stay in its visitor's session. The work stops when the visitor moves on or leaves.
    """
    store = private_results() if scope.private else _shared
    slot = st.empty()  # Always there, so that the elements after it keep their places between reruns.
    if future := store.ready((scope.key, key)):
        return future.result()
    countdown, due = Countdown(), time.monotonic() + _SECONDS_AN_UPDATE
    bar_holder = slot.container()
    bar = bar_holder.empty()

    def progress(share: float) -> None:
        nonlocal due
        left = countdown.words(share)
        if (now := time.monotonic()) >= due:
            due = now + _SECONDS_AN_UPDATE
            bar.progress(min(max(share, 0.0), 1.0), left.capitalize())

    try:
        # A result that this one needs shows its progress in the same slot.
        with bar_holder, st.spinner(f"{doing}…"), interruptible(stop_if_abandoned):
            return store.get((scope.key, key), lambda: compute(progress))
    finally:
        slot.empty()


def private_results() -> Store:
    return st.session_state.setdefault("_results", Store(_PRIVATE_RESULTS))


def stop_if_abandoned() -> None:
    st.session_state.get("_results")  # Streamlit stops an outdated run when it next touches the session.
