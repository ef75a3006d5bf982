import naive
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn import preprocessing

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.measures import ALL_MEASURES, Measure, fit_measure
from coat_core.measures.columns.schema import schema_of
from coat_core.tables.datasets import DATASETS

RNG = np.random.default_rng(0)
NUMBERS = (RNG.normal(size=(30, 6)) * [1, 10, 0.1, 5, 1, 100] + 2).round(1)
LABELS = np.arange(30) % 3
SCALED = {
    "none": NUMBERS,
    "zscore": preprocessing.scale(NUMBERS),
    "minmax": preprocessing.minmax_scale(NUMBERS),
    "robust": preprocessing.robust_scale(NUMBERS),
    "rank": (rankdata(NUMBERS, axis=0) - 1) / 29,
}
MIXED = pd.DataFrame(
    {
        "size": [1.0, 3.0, np.nan, 9.0, 3.0, np.nan, 4.0, 8.0],
        "colour": ["red", "blue", "red", None, "blue", None, "green", "red"],
        "weight": [10.0, np.inf, 30.0, 20.0, 50.0, np.nan, 10.0, 40.0],
    }
)


def distances(measure, X, new=None):
    fitted = fit_measure(measure, as_cases(X))
    source = None if new is None else fitted.space(new)
    return fitted.space(X).distances(np.arange(len(X if new is None else new)), source)


@pytest.mark.parametrize("scaling", SCALED)
@pytest.mark.parametrize(
    ("metric", "scipy_name", "options"),
    [
        *((name, name, {}) for name in ("euclidean", "chebyshev", "cosine", "correlation", "hamming")),
        ("manhattan", "cityblock", {}),
        ("minkowski", "minkowski", {"p": 3}),
        ("minkowski(p=1.5)", "minkowski", {"p": 1.5}),
        ("canberra", "canberra", {}),
        ("mahalanobis", "mahalanobis", {}),
    ],
)
def test_metrics_agree_with_scipy(metric, scipy_name, options, scaling):
    scaled = np.where(np.abs(SCALED[scaling]) < 1e-14, 0, SCALED[scaling])
    if metric == "mahalanobis":
        options = {"VI": np.linalg.inv(np.cov(scaled.T))}
    expected = cdist(scaled, scaled, scipy_name, **options)
    assert distances(f"{metric}:{scaling}", NUMBERS) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("metric", "power"), [("manhattan", 1), ("euclidean", 2), ("chebyshev", np.inf)])
def test_many_categories_count_as_equal_or_not_also_when_they_are_new(metric, power):
    random = np.random.default_rng(0)
    table, new = (
        pd.DataFrame(random.choice(list(letters), (25, 6))).add_prefix("c").assign(size=random.random(25) * 2)
        for letters in ("abc", "abz")
    )
    cells, new_cells = table.to_numpy()[None], new.to_numpy()[:, None]
    differences = np.dstack([cells[..., :6] != new_cells[..., :6], cells[..., 6] - new_cells[..., 6]]).astype(float)
    assert len(fit_measure(metric, as_cases(table)).formula.categories) == 6
    assert distances(metric, table, new) == pytest.approx(np.linalg.norm(differences, power, axis=2))


def test_gower_follows_its_formula_with_gaps():
    rows, ranges = MIXED.replace(np.inf, np.nan).to_numpy(), (8, None, 40)

    def gower(u, v):
        shared = [(x, y, span) for x, y, span in zip(u, v, ranges, strict=True) if pd.notna(x) and pd.notna(y)]
        if not shared:
            return float((pd.isna(u) != pd.isna(v)).any())
        total = sum(abs(x - y) / span if span else x != y for x, y, span in shared)
        if total == 0 and (pd.isna(u) == pd.isna(v)).all():
            return 0.0
        needed = pd.notna(rows).sum(axis=1).mean() / 2
        return (total + max(needed - len(shared), 0)) / max(needed, len(shared))

    assert distances("gower", MIXED) == pytest.approx(np.array([[gower(u, v) for v in rows] for u in rows]))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_gaps_take_the_median_and_categories_are_indicators(metric):
    numbers = MIXED[["size", "weight"]].replace(np.inf, np.nan)
    indicators = pd.get_dummies(MIXED["colour"], dummy_na=True) / np.sqrt(2)
    vectors = np.hstack([numbers.fillna(numbers.median()), indicators])
    assert distances(metric, MIXED) == pytest.approx(cdist(vectors, vectors, metric), abs=1e-12)


@pytest.mark.parametrize("measure", ALL_MEASURES)
def test_every_measure_is_exactly_symmetric_and_zero_on_equal_rows(measure):
    X = pd.concat([MIXED, MIXED.iloc[:3], pd.DataFrame({"size": [0.0], "weight": [0.0]})], ignore_index=True)
    D = distances(measure, X)
    assert np.isfinite(D).all() and D.any()
    assert (D == D.T).all() and not D.diagonal().any()
    assert not D[[0, 1, 2], [8, 9, 10]].any()
    assert distances(measure, X, X.iloc[3:6, ::-1]) == pytest.approx(D[3:6], abs=1e-12)


def test_parallel_vectors_are_tied_under_cosine():
    D = distances("cosine", np.array([[1, 3], [3, 9], [0.7, 2.1], [0, 0], [0, 0]]))
    assert not D[:3, :3].any() and D[3, 4] == 0 and D[0, 3] == pytest.approx(1)


def test_a_function_and_a_matrix_give_the_same_counts_as_the_name():
    y = np.where(np.arange(30) == 4, np.nan, LABELS)
    D = cdist(NUMBERS, NUMBERS, "cityblock")
    expected = cc.complexity(NUMBERS, y, "manhattan").per_case.tolist()
    assert cc.complexity(NUMBERS, y, lambda u, v: np.abs(u - v).sum()).per_case.tolist() == expected
    assert cc.complexity(D, y, "precomputed").per_case.tolist() == expected
    assert cc.complexity(NUMBERS, y, D).per_case.tolist() == expected


def test_an_asymmetric_matrix_is_read_by_rows():
    D = RNG.integers(0, 4, (30, 30)) * (1 - np.eye(30))
    assert cc.complexity(D, LABELS, "precomputed").gamma == naive.inverted(D, naive.outcome_gaps(LABELS, "class")).sum()


def test_identifiers_are_left_out_and_changes_are_noted():
    X = pd.DataFrame({"id": [f"C-{number:04}" for number in range(30)], "x": NUMBERS[:, 0], "empty": np.nan})
    X.loc[3, "x"] = np.inf
    found = cc.complexity(X, LABELS)
    assert found.gamma == cc.complexity(X[["x"]], LABELS).gamma
    assert all(word in " ".join(found.notes) for word in ("'id'", "'empty'", "Infinite", "1 missing cell"))


def test_dates_are_days():
    X = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", "2024-01-03", "2024-02-01"])})
    assert distances("manhattan", X)[0].tolist() == [0, 2, 31]


def test_new_rows_are_matched_by_name_and_unseen_categories_noted():
    fitted = fit_measure("hamming", as_cases(MIXED))
    new = pd.DataFrame({"weight": [10.0], "colour": ["pink"], "size": [1.0], "extra": [0]})
    assert distances("hamming", MIXED, new)[0, 0] == pytest.approx(1 / 3)
    assert "'pink'" in fitted.notes_on(new)[0]
    with pytest.raises(cc.InputError, match="lack the column 'size'"):
        fitted.space(new.drop(columns="size"))


def test_names_round_trip():
    assert Measure.parse(" Minkowski(p=4) : ZScore").name == "minkowski(p=4):zscore"
    assert [Measure.parse(name).name for name in ALL_MEASURES] == list(ALL_MEASURES)


@pytest.mark.parametrize("name", DATASETS)
def test_built_in_data_is_ranked(name):
    table = cc.load_dataset(name)
    cases = cc.select_cases(table, table.frame.columns[-1])
    assert cases.outcome == ("numeric" if name == "diabetes" else "class")
    assert 0 < cc.complexity(cases.X, cases.y, "gower").rate < 0.52


@pytest.mark.parametrize(("problem", "accepted"), [(1, 216), (2, 142), (3, 228)])
def test_the_monks_problems_have_their_published_sizes(problem, accepted):
    assert (cc.load_dataset(f"monks_{problem}").frame["accepted"] == "yes").sum() == accepted


def test_ranks_of_huge_numbers_give_the_same_distances():
    assert distances("euclidean:rank", NUMBERS * 1e200) == pytest.approx(distances("euclidean:rank", NUMBERS))


@pytest.mark.parametrize("odd", [np.nan, np.inf])
def test_a_table_of_floats_is_encoded_as_its_columns_are(odd):
    frame = pd.DataFrame(np.where(NUMBERS > 50, odd, NUMBERS)).add_prefix("x")
    schema = schema_of(as_cases(frame))
    by_column = [column.encode(frame[column.name]) for column in schema.columns]
    assert np.array_equal(schema.encode(frame.iloc[:, ::-1]), by_column, equal_nan=True)
