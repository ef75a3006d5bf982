import numpy as np
import pytest

from coat_core.measures.closeness import Closeness
from coat_core.measures.neighbours import nearest
from coat_core.measures.space import ColumnSpace, Formula


def euclidean(X):
    return ColumnSpace(np.array(np.transpose(X), dtype=float, order="C"), Formula.euclidean(len(X[0])))


def test_percentiles_count_the_smaller_distances_between_neighbours():
    closeness = Closeness.of(euclidean([[0], [1], [3]]))
    assert closeness.usual.tolist() == [1, 1, 2, 2, 3, 3]
    assert closeness.percentiles(np.array([0, 2, 2.5, 9])) == pytest.approx([0, 50, 200 / 3, 100])


@pytest.mark.parametrize("copies", [1, 8])
def test_strangers_are_far_and_ordinary_rows_are_not(copies):
    X = np.random.default_rng(0).normal(size=(700, 4))
    space = euclidean(np.tile(X[:300], (copies, 1)))
    closeness = Closeness.of(space)
    ordinary, strange = (nearest(space, 1, euclidean(X[300:] + shift)).distances[:, 0] for shift in (0, 6))
    assert closeness.is_far(ordinary).mean() < 0.04 and closeness.is_far(strange).all()


def test_in_a_table_of_equal_rows_any_difference_is_far():
    closeness = Closeness.of(euclidean([[1], [1]]))
    assert closeness.is_far(np.array([0, 0.1])).tolist() == [False, True]
    assert closeness.percentiles(np.array([0, 0.1])).tolist() == [0, 100]
