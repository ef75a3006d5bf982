import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from coat_core.measures import space as spaces
from coat_core.measures.keys import order_keys
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.parallel import one_blas_thread

ROWS, WIDTH = 300, 131


def points(kind):
    rng = np.random.default_rng(0)
    normal, cluster = rng.normal(size=(WIDTH, ROWS)), np.arange(ROWS) % 3
    return {
        "normal": normal,
        "binary": (normal > 1).astype(float),
        "tenths": normal.round(1),
        "far from 0": normal + 1e7,
        "repeated": normal[:, rng.integers(0, 40, ROWS)],
        "nearly repeated": normal[:, np.arange(ROWS) // 2] + 1e-9 * normal,
        "tight clusters": normal + 1e5 * normal[:, cluster],
        "uneven columns": normal * np.logspace(-8, 8, WIDTH)[:, None],
        "tiny": normal * 1e-160,
        "all equal": np.ones((WIDTH, ROWS)),
    }[kind]


KINDS = ["normal", "binary", "tenths", "far from 0", "repeated", "nearly repeated", "tight clusters", "uneven columns"]


@pytest.mark.parametrize("kind", [*KINDS, "tiny", "all equal"])
def test_matrix_products_give_the_keys_of_the_direct_sum(kind, monkeypatch):
    values, every = points(kind), np.arange(ROWS)
    weighted = Formula.euclidean(WIDTH)
    weighted.weights[:] = np.linspace(0.1, 1, WIDTH)
    makers = [
        lambda: ColumnSpace(values, Formula.euclidean(WIDTH)),
        lambda: ColumnSpace(values, weighted),
        lambda: ColumnSpace.of_directions(values),
    ]
    wide = [make() for make in makers]
    found = [space.separations(every) for space in wide]
    assert all(space._is_wide for space in wide)
    for space, separations in zip(wide, found, strict=True):
        assert (separations == separations.T).all() and not separations.diagonal().any()
        assert (space.take(every[:50]).separations(every[7:8], space) == separations[7, :50]).all()
    monkeypatch.setattr(spaces, "_WIDE", np.inf)
    for make, separations in zip(makers, found, strict=True):
        assert (order_keys(separations) == order_keys(make().separations(every))).all()


def test_overlapping_callers_share_one_limit_on_the_threads_of_blas():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before
