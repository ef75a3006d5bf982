import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from coat_core.analysis.embedding import map_cases
from coat_core.cases.cases import as_cases
from coat_core.measures import DEFAULT_MEASURES
from coat_core.tables.datasets import load_dataset


def mapped(X, measure="euclidean"):
    return map_cases(as_cases(X), measure)


def test_two_columns_are_the_plane_itself():
    X = pd.DataFrame({"height": [1.0, 5, 2, 9], "weight": [3.0, 1, 4, 4]})
    plane = mapped(X, "manhattan:zscore")
    assert np.array_equal(plane.points, X)
    assert [axis.title for axis in plane.axes] == ["height", "weight"]
    assert "approximate" not in plane.about


def test_a_plane_names_its_categories_and_dates():
    days = pd.to_datetime(["2020-01-01", "2020-03-01", "2020-02-01", "2020-12-31"])
    across, up = mapped(pd.DataFrame({"kind": pd.Categorical(["b", "a", None, "a"]), "day": days})).axes
    assert across.ticks == {0: "a", 1: "b", 2: "(missing)"}
    assert list(up.ticks.values())[::3] == ["2020-01-01", "2020-12-31"]


@pytest.mark.parametrize("unit", [1, 1e200, 1e-200])
def test_a_flat_cloud_in_many_columns_is_recovered_beyond_the_landmarks(unit):
    random = np.random.default_rng(0)
    X = random.normal(size=(700, 2)) @ random.normal(size=(2, 6))
    embedding = mapped(X * unit)
    np.testing.assert_allclose(pdist(embedding.points / unit), pdist(X), rtol=0, atol=1e-6)
    assert embedding.fidelity > 0.999
    assert "approximate" in embedding.about


def test_fidelity_admits_what_two_dimensions_cannot_show():
    assert mapped(np.random.default_rng(0).normal(size=(300, 30))).fidelity < 0.5


@pytest.mark.parametrize("measure", DEFAULT_MEASURES)
def test_every_measure_maps_mixed_columns_with_gaps(measure):
    embedding = mapped(load_dataset("penguins").frame, measure)
    assert np.isfinite(embedding.drawn).all()
    assert embedding.fidelity > 0.1


@pytest.mark.parametrize("X", [np.zeros((6, 3)), np.zeros((6, 2)), np.arange(6.0)[:, None] // 2])
def test_cases_on_one_spot_are_drawn_apart(X):
    case_map = mapped(X)
    assert pdist(case_map.drawn).min() > 1e-3
    assert "fanned out" in case_map.about


def test_aligning_undoes_a_turn():
    first = mapped(np.random.default_rng(1).normal(size=(40, 4)))
    turned = type(first)(first.points @ [[0, 1], [1, 0]])
    assert turned.aligned_to(first).points == pytest.approx(first.points)


@pytest.mark.parametrize("columns", [2, 5])
def test_an_outlier_takes_neither_a_dimension_nor_the_view(columns):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(150, 2)), np.zeros((150, columns - 2))])
    X[7] = 1e5
    case_map = mapped(X)
    assert np.flatnonzero(case_map.strays).tolist() == [7]
    assert pdist(case_map.drawn[~case_map.strays]) == pytest.approx(pdist(np.delete(X, 7, axis=0)), abs=1e-6)
    assert "without 1 far outlier" in case_map.about
