"""ΔΓ against its definition, and the paper's algorithms against ours."""

import pickle

import numpy as np
import pandas as pd
import pytest
from naive import inverted, squared_distances
from placing import case_base

import coat_core as cc
from coat_core.experiments.timing import algorithm_runs
from coat_core.inversions import literal
from coat_core.transfer import delta
from coat_core.transfer.candidates import default_candidates

LEVELS = np.arange(4)
ORDER = [2, 0, 3, 1]
TABLE = np.array([[0, 1, 3, 2], [2, 0, 0, 1], [1, 1, 0, 5], [3, 2, 2, 0.0]])  # Not symmetric, and with a gap of 0.
OUTCOMES = {
    "class": ("class", 1.0 - np.eye(4)),
    "ordered": (ORDER, np.abs(np.argsort(ORDER)[:, None] - np.argsort(ORDER))),
    "table": (pd.DataFrame(TABLE), TABLE),
}


def tied(seed, size=13):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 3, (size, 2)) * 1.0, rng.permutation(np.arange(size) % 4)


def roles_by_definition(X, y, query, candidate, gap, distances=squared_distances):
    outcomes = np.append(y, candidate)
    triples = inverted(distances(np.vstack([X, query])), gap(outcomes[:, None], outcomes))
    roles = [triples[-1].sum(), triples[:-1, -1].sum(), triples[:-1, :-1, -1].sum()]
    assert sum(roles) == triples.sum() - triples[:-1, :-1, :-1].sum()
    return roles


def by_definition(X, y, queries, candidates, gap, **options):
    return np.array([[sum(roles_by_definition(X, y, q, r, gap, **options)) for r in candidates] for q in queries])


def difference(a, b):
    return np.abs(a - b)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", OUTCOMES)
def test_delta_gamma_of_classes_is_exact_in_each_role(kind, seed):
    (X, y), queries, (outcome, gaps) = tied(seed), tied(seed + 50)[0], OUTCOMES[kind]
    model = cc.CoATClassifier("euclidean", "paper", outcome=outcome).fit(X, y)
    expected = by_definition(X, y, queries, LEVELS, lambda a, b: gaps[a, b])
    assert np.array_equal(model.delta_gamma(queries), expected)
    assert np.array_equal(model.predict(queries), expected.argmin(axis=1))
    roles = model.explain(queries[0]).candidates.sort_index()[list(delta.ROLES)]
    assert roles.to_numpy().tolist() == [
        roles_by_definition(X, y, queries[0], r, lambda a, b: gaps[a, b]) for r in LEVELS
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("tenths", [None, [-3, 1, 2, 5, 40]])
def test_delta_gamma_of_decimal_numbers_is_exact(seed, tenths):
    X, queries, y = tied(seed, 30)[0], tied(seed + 50)[0], np.random.default_rng(seed).integers(0, 12, 30)
    candidates = tenths and np.array(tenths) / 10
    model = cc.CoATRegressor("euclidean", "paper", candidates=candidates).fit(X, y / 10)
    expected = by_definition(X, y, queries, tenths or np.unique(y), difference)
    assert np.array_equal(model.delta_gamma(queries), expected)
    assert np.array_equal(model.predict(queries), model.candidates_[expected.argmin(axis=1)])


def test_many_numbers_are_thinned_and_still_exact():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(72, 2)), rng.permutation(500)[:70]
    model = cc.CoATRegressor("euclidean", "paper").fit(X[:70], y)
    assert len(model.candidates_) == 64 and set(model.candidates_) < set(y)
    assert np.array_equal(model.delta_gamma(X[70:]), by_definition(X[:70], y, X[70:], model.candidates_, difference))


def test_outcomes_in_several_blocks_of_levels_are_exact():
    rng = np.random.default_rng(0)
    X, y, candidates = rng.integers(0, 9, (301, 2)), rng.permutation(400)[:300], [-5, 17, 200, 333]
    model = cc.CoATRegressor("euclidean", "paper", candidates=candidates).fit(X[:300], y)
    before = cc.complexity(X[:300], y, outcome="numeric").gamma
    after = [cc.complexity(X, [*y, candidate], outcome="numeric").gamma for candidate in candidates]
    assert (model.delta_gamma(X[300:])[0] + before).tolist() == after


def test_classes_on_more_rows_than_numpy_sorts_are_exact():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 9, (301, 2)), rng.integers(0, 3, 300)
    model, before = cc.CoATClassifier("euclidean", "paper").fit(X[:300], y), cc.complexity(X[:300], y).gamma
    after = [cc.complexity(X, [*y, label]).gamma for label in range(3)]
    assert (model.delta_gamma(X[300:])[0] + before).tolist() == after


def test_relative_outcomes_compare_ratios():
    (X, powers), queries = tied(0), tied(1)[0]
    model = cc.CoATRegressor("euclidean", "paper", outcome="relative").fit(X, 3.0**powers)
    assert np.array_equal(model.delta_gamma(queries), by_definition(X, powers, queries, LEVELS, difference))


@pytest.mark.parametrize("estimator, gap", [(cc.CoATClassifier, np.not_equal), (cc.CoATRegressor, difference)])
def test_a_measure_need_not_be_symmetric(estimator, gap):
    def uphill(a, b):
        return np.maximum(b - a, 0).sum() * 2 + np.maximum(a - b, 0).sum()

    (X, y), queries = tied(2), tied(3, 4)[0]
    expected = by_definition(
        X, y, queries, LEVELS, gap, distances=lambda rows: np.array([[uphill(a, b) for b in rows] for a in rows])
    )
    assert np.array_equal(estimator(uphill, "paper").fit(X, y).delta_gamma(queries), expected)


@pytest.mark.parametrize("measure", ["gower", "cosine:zscore", "hamming", "auto"])
def test_delta_gamma_is_a_difference_of_complexities_on_mixed_columns(measure):
    frame = cc.load_dataset("penguins").frame.iloc[::3]  # Its second row is nearly all gaps.
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1].astype(str)
    model = cc.CoATClassifier(measure, "paper").fit(X.iloc[2:], y.iloc[2:])
    before = cc.complexity(X.iloc[2:], y.iloc[2:], model.measure_).gamma
    after = [cc.complexity(X.iloc[1:], [r, *y.iloc[2:]], model.measure_).gamma for r in model.classes_]
    assert model.delta_gamma(X.iloc[:2])[1].tolist() == [gamma - before for gamma in after]


def test_the_papers_own_code_agrees_on_balance_scale():
    frame = cc.load_dataset("balance_scale").frame
    model = cc.CoATClassifier("euclidean", "paper").fit(frame.iloc[:, :-1], frame["tips"])
    assert model.delta_gamma([[2, 3, 4, 2.5]]).tolist() == [[120647, 151634, 91663]]


@pytest.mark.parametrize("outcome", ["class", "numeric"])
def test_storing_batching_and_threads_change_nothing(outcome, monkeypatch):
    base = case_base(*tied(0, 700), "euclidean", outcome)
    queries, candidates = base.measure.space(tied(1, 600)[0] / 2), default_candidates(base.outcome)
    stored, linear = delta.DeltaGamma(base.space, candidates), delta.DeltaGamma(base.space, candidates, stored_bytes=0)
    expected, heard = stored.totals(queries), []
    monkeypatch.setattr(delta, "_BATCH_CELLS", 4 * 37)
    assert np.array_equal(linear.totals(queries, heard.append), expected)
    assert stored.is_prepared == (outcome == "class") and not linear.is_prepared
    assert len(pickle.dumps(stored)) < 100_000
    assert np.all(np.diff(heard) > -1e-9) and heard[-1] == pytest.approx(1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("numbers", [False, True])
def test_all_algorithms_predict_alike(seed, numbers):
    (X, y), queries = tied(seed, 8), tied(seed + 50)[0]
    outcomes = pd.Series(y + 0.5 if numbers else y.astype(str))
    rows = [pd.DataFrame(query[None]) for query in queries]
    expected = by_definition(X, y, queries, LEVELS, difference if numbers else np.not_equal).argmin(axis=1).tolist()
    for name, run in algorithm_runs(pd.DataFrame(X), outcomes, rows, compiled=seed > 0).items():
        assert [run(query) for query in range(len(queries))] == expected, name


def test_algorithm_4_is_a_difference_of_algorithm_2_and_discards_early():
    X, y = tied(0)
    X, outcomes = np.vstack([X, X[0]]), np.append(y, (y[0] + 1) % 4)  # A duplicate with another outcome.
    S, R = -squared_distances(X).astype(np.int64), np.eye(4, dtype=np.int64)
    added = literal.algorithm_4(S, R, outcomes, literal.NO_LIMIT)
    assert added == literal.algorithm_2(S, R, outcomes) - literal.algorithm_2(S, R, y)
    assert 5 < literal.algorithm_4(S, R, outcomes, 5) < added


def test_the_nearest_cases_outcomes_come_first():
    S = -np.abs(np.subtract.outer(*[np.array([0, 5, 9, 8])] * 2))
    assert literal.nearest_first(S, np.eye(4, dtype=np.int64), np.array([1, 3, 2]), LEVELS).tolist() == [2, 3, 1, 0]
