"""Share ranges of work among this machine's cores or a Dask cluster's workers, and report progress."""

import multiprocessing
import sys
import threading
import time
import uuid
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from html import escape
from itertools import pairwise
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from coat_core.errors import InputError, counted

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[float], None]
"""Hears the share of the work that is done, on the caller's thread. If it raises, the work stops."""

ROWS_WORTH_THREADS = 100_000  # For work on one column at a time. On fewer rows, most of it holds the GIL.
_NOT_WORTH_A_THREAD = 0.003
_SECONDS_A_RANGE = 0.05  # Short, so that progress moves and an interruption is prompt.
_SECONDS_A_REMOTE_RANGE = 2.0  # Long, because each result crosses the network.
_CONNECT_SECONDS, _SILENT_SECONDS = 10, 600
_SHORTEST_WATCH, _FARTHEST_FORECAST = 0.5, 50
_QUIET_SECONDS, _SECONDS_A_REDRAW = 1.0, 0.25

_blas_lock = threading.Lock()
_blas_limits: list[Any] = []
_cluster: ContextVar[Any] = ContextVar("cluster", default=None)
_checkpoint: ContextVar[Callable[[], object]] = ContextVar("checkpoint", default=lambda: None)


def map_ranges(
    work: Callable[[Job, int, int], Result], job: Job, count: int, seconds: float, progress: Progress | None = None
) -> Iterator[Result]:
    """Yield `work(job, start, stop)` for consecutive ranges that cover `count` items, in order.

    `seconds` is a rough guess of the whole work on one core; it sets the size of the ranges.
    """
    client = _cluster.get()
    if seconds < _NOT_WORTH_A_THREAD:
        ranges = [(0, count)]
        results: Any = (work(job, *bounds) for bounds in ranges)
    elif client is None:
        ranges = _split(count, max(4 * cores(), int(seconds / _SECONDS_A_RANGE)))
        results = map_on_cores(lambda bounds: work(job, *bounds), ranges)
    else:
        ranges = _split(count, max(4 * sum(client.nthreads().values()), int(seconds / _SECONDS_A_REMOTE_RANGE)))
        results = _on_cluster(work, job, ranges, client)
    try:
        for (_, stop), result in zip(ranges, results, strict=True):
            yield result
            _report(progress, stop / max(count, 1))
    finally:
        results.close()


def map_in_turn(work: Callable[[Job], Result], jobs: Sequence[Job], progress: Progress | None = None) -> list[Result]:
    """For work that gains nothing from threads. It reports, and can be stopped, as `map_ranges` can."""
    results = []
    for job in jobs:
        results.append(work(job))
        _report(progress, len(results) / len(jobs))
    return results


def _report(progress: Progress | None, share: float) -> None:
    _checkpoint.get()()
    if progress:
        progress(share)


def map_on_cores(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    """Like `map`, on this machine's cores. It pays for work that releases the GIL, as NumPy and Arrow do."""
    # joblib's own threads poll for results every 10 ms, which a ranking would pay for each measure.
    pool = ThreadPoolExecutor(cores())
    try:
        with one_blas_thread():
            yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


class CachedSideBySide(cached_property[Result]):
    """A `cached_property` without Python 3.11's lock, under which all objects of a class compute theirs in turn."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        super().__init__(compute)
        self.lock = nullcontext()


@contextmanager
def interruptible(checkpoint: Callable[[], object]) -> Iterator[None]:
    """Inside this block, `checkpoint` is called between ranges of work, and stops the work by raising."""
    token = _checkpoint.set(checkpoint)
    try:
        yield
    finally:
        _checkpoint.reset(token)


def part_of(progress: Progress | None, start: float, length: float) -> Progress | None:
    """Report the progress of one stage as that of the whole work, of which it takes `length` from `start` on."""
    return None if progress is None else lambda share: progress(min(start + length * share, 1.0))


class Countdown:
    """Estimate the time left from the clock, given the share of the work that is done.

    The pace is that of the later half of the time since the first report. So the preparation before that report, such
    as compiling, does not count, and a slow first stage is soon forgotten.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._started = clock, 0.0
        self._reports: deque[tuple[float, float]] = deque()

    def words(self, share: float) -> str:
        now, reports = self._clock(), self._reports
        self._started = self._started if reports else now
        reports.append((now, share))
        while len(reports) > 2 and reports[1][0] <= (self._started + now) / 2:
            reports.popleft()
        seconds, done = now - reports[0][0], share - reports[0][1]
        left = seconds * (1 - share) / done if done > 0 else float("inf")
        # A long wait is announced only once the pace has been watched for a fair part of it.
        if seconds < _SHORTEST_WATCH or left > _FARTHEST_FORECAST * (now - self._started):
            return "estimating the time left"
        unit, length = ("hour", 3600) if left > 7200 else ("minute", 60) if left > 120 else ("second", 1)
        return f"about {counted(max(round(left / length), 1), unit)} left"


def notebook_progress(doing: str) -> Progress | None:
    """In a notebook, a progress bar that appears after a second and goes when the call ends. Elsewhere, None.

    A long public call starts with `progress = progress or notebook_progress("Ranking")`.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _NotebookBar(doing) if hasattr(shell, "kernel") else None


class _NotebookBar:
    def __init__(self, doing: str) -> None:
        self._doing, self._countdown, self._due = doing, Countdown(), time.monotonic() + _QUIET_SECONDS
        self._shown: Any = None

    def __call__(self, share: float) -> None:
        words = self._countdown.words(share)
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _SECONDS_A_REDRAW
        status = f"{self._doing}: {share:.0%}, {words}"
        bar = {"text/plain": status, "text/html": f'<progress value="{share:.3f}"></progress> {escape(status)}'}
        if self._shown is None:
            self._shown = sys.modules["IPython"].display.display(bar, raw=True, display_id=True)
            weakref.finalize(self, self._shown.update, {"text/plain": "", "text/html": ""}, raw=True)
        else:
            self._shown.update(bar, raw=True)


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    """Inside this block, counts run on a Dask cluster. The encoded rows are sent to its workers.

    Parameters
    ----------
    address : str
        Where the cluster's scheduler listens, such as "tcp://127.0.0.1:8786".

    Returns
    -------
    context manager

    Examples
    --------
    >>> from distributed import LocalCluster
    >>> iris = cc.load_dataset("iris").frame
    >>> with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
    ...     with cc.dask_cluster(cluster.scheduler_address):
    ...         cc.complexity(iris.iloc[:, :4], iris["species"]).gamma
    50141
    """
    try:
        from distributed import Client
    except ImportError:
        raise InputError('Dask is not installed. In the project\'s folder, run: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r}: {error}") from None
    token = _cluster.set(client)
    try:
        if not client.nthreads():
            raise InputError(f"The Dask scheduler at {address!r} has no worker. Start one with `dask worker ADDRESS`.")
        yield
    finally:
        _cluster.reset(token)
        client.close()


@cache
def cores() -> int:
    """The cores that this process may use; the variable LOKY_MAX_CPU_COUNT lowers it."""
    return int(joblib.cpu_count())


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For work that has threads of its own, or only small matrix products: BLAS's threads would be in the way.

    The limit holds for the whole process. Limits are undone from last to first, whichever caller finishes first.
    """
    with _blas_lock:
        _blas_limits.append(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is done again only when the number of imported modules changes."""
    return ThreadpoolController()


def _split(count: int, parts: int) -> list[tuple[int, int]]:
    parts = max(1, min(parts, count))
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def _on_cluster(
    work: Callable[[Job, int, int], Result], job: Job, ranges: list[tuple[int, int]], client: Any
) -> Iterator[Result]:
    from distributed import KilledWorker

    # `scatter` sends the job to every worker once; tasks then carry only their range.
    parcel = _Parcel(work, job, uuid.uuid4().hex)
    try:
        with joblib.parallel_config(backend="dask", client=client, scatter=[parcel]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"\d+ tasks", UserWarning)  # joblib's remark on an interruption.
            run = joblib.Parallel(n_jobs=-1, batch_size=1, return_as="generator", timeout=_SILENT_SECONDS)
            yield from run(joblib.delayed(_work_on)(parcel, *bounds) for bounds in ranges)
    except (TimeoutError, multiprocessing.TimeoutError, ModuleNotFoundError) as error:
        raise InputError(
            f"The Dask cluster gave no result ({error!r}). Check that its workers run, with this package installed."
        ) from None
    except (CancelledError, KilledWorker):  # Dask cannot send scattered data again once every copy is lost.
        raise InputError(
            "The Dask workers stopped before the count was done. Check their logs and their memory, and try again."
        ) from None


@dataclass(frozen=True)
class _Parcel:
    work: Callable[[Any, int, int], Any]
    job: Any
    serial: str  # Dask names data by its content, and would release an equal job's data along with the last one's.


def _work_on(parcel: _Parcel, start: int, stop: int) -> Any:
    return parcel.work(parcel.job, start, stop)
