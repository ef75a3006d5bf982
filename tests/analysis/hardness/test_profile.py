"""The whole profile: published values, raw tables, any measure, samples, and the diagnosis."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn import datasets
from sklearn.decomposition import PCA

import coat_core as cc
from benchmarks.hardness_reference import reference_row, tables
from coat_core.analysis.hardness import measuring
from coat_core.analysis.hardness.catalogue import FOR_CLASSES, FOR_NUMBERS, reference_values
from coat_core.analysis.hardness.interpolation import Between, between_classmates, between_successors, rows_between
from coat_core.analysis.hardness.rows import choose_rows
from coat_core.cases.cases import as_cases


def blobs(size=300, gap=4.0, width=2, share=0.5):
    y = (np.arange(size) < share * size) * 1
    X = np.random.default_rng(0).normal(size=(size, width))
    X[:, 0] += gap * y
    return X, y


def test_published_values_on_iris():
    """Those of ECoL and pymfe under Gower's distance. They break exact ties by rounding error, and we do not."""
    values = cc.complexity_profile(*datasets.load_iris(return_X_y=True)).values
    agreed = {"F1v": 0.0268, "F2": 0.0064, "F3": 0.1233, "F4": 0.0433, "N1": 0.1067, "N3": 0.06}
    agreed |= {"T2": 0.0267, "T3": 0.0133, "T4": 0.5, "C1": 0, "C2": 0}
    assert values[list(agreed)].to_dict() == pytest.approx(agreed, abs=5e-5)
    assert values["LSC"] == pytest.approx(0.8164, abs=7 / 150**2)
    assert values["T1"] == pytest.approx(0.12, abs=1.01 / 150)


def test_the_measures_that_need_the_whole_table():
    X, y = datasets.load_wine(return_X_y=True)
    rows = choose_rows(as_cases(X, y), "euclidean", 0, None)
    points, codes = rows.points, rows.outcome.codes
    starts, ends, shares = between_classmates(codes, np.random.default_rng(0))
    new = points[starts] + shares[:, None] * (points[ends] - points[starts])
    needed, sizes = PCA(0.95).fit(zscore(X)).n_components_, np.bincount(y)
    expected = {
        "rate": cc.complexity(X, y, "euclidean").rate,
        "N4": np.mean(codes[cdist(new, points).argmin(axis=1)] != codes),
        **{"T2": 13 / 178, "T3": needed / 178, "T4": needed / 13},
        "C1": 1 + sum(size / 178 * np.log(size / 178) for size in sizes) / np.log(3),
        "C2": 1 - 1 / (2 / 3 * sum(size / (178 - size) for size in sizes)),
    }
    values = cc.complexity_profile(X, y, "euclidean").values
    assert values[list(expected)].to_dict() == pytest.approx(expected)
    each_pair = [cc.complexity_profile(X[y != left], y[y != left]).values for left in range(3)]
    pairwise = ["F1v", "F2", "F3", "F4", "L1", "L2"]
    assert values[pairwise].to_dict() == pytest.approx(pd.DataFrame(each_pair)[pairwise].mean().to_dict(), abs=1e-6)


def test_smoothness_for_a_numeric_outcome():
    X, y = datasets.make_friedman1(120, 5, random_state=0)
    points, targets = X[y.argsort()], (np.sort(y) - y.min()) / np.ptp(y)
    distances, shares = cdist(points, points), between_successors(targets, np.random.default_rng(0)).shares
    new = points[:-1] + shares[:, None] * np.diff(points, axis=0)
    expected = {
        "S1": np.abs(np.subtract(*targets[np.array(minimum_spanning_tree(distances).nonzero())])).mean(),
        "S2": np.diagonal(distances, 1).mean() / distances.max(),
        "S3": np.mean((targets[distances.argsort(axis=1)[:, 1]] - targets) ** 2),
        "S4": np.mean((targets[cdist(new, points).argmin(axis=1)] - targets[:-1] - shares * np.diff(targets)) ** 2),
    }
    values = cc.complexity_profile(X, y, "euclidean").values
    assert list(values.index) == list(FOR_NUMBERS)
    assert values[list(expected)].to_dict() == pytest.approx(expected)


def test_points_between_mixed_rows():
    X = pd.DataFrame(
        {
            "count": pd.array([0, 10, None], "Int64"),
            "day": pd.to_datetime(["2020-01-01", "2020-01-05", "2020-01-09"]),
            "kind": pd.Categorical(["a", "b", "c"]),
        }
    )
    starts = np.repeat([0, 1], 400)
    new = rows_between(X, Between(starts, starts + 1, np.full(800, 0.25)), np.random.default_rng(0))
    assert (new["count"][:400] == 2.5).all() and set(new["count"][400:].fillna(-1)) == {10, -1}
    assert set(new["day"].dt.day) == {2, 6}
    assert new["kind"][:400].value_counts(normalize=True).to_dict() == pytest.approx(
        {"a": 0.75, "b": 0.25, "c": 0}, abs=0.06
    )


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("sample", [None, 150])
def test_the_order_of_raw_rows_changes_nothing(shop, numeric, sample):
    X, y = shop[0][["size", "colour", "hour", "joined"]], shop[1].round(1) if numeric else shop[2]
    X = X.assign(joined=X["joined"].dt.to_period("Y").dt.start_time, hour=X["hour"] // 12)  # Many ties and copies.
    order = np.random.default_rng(1).permutation(len(X))
    first, second = (cc.complexity_profile(X.iloc[rows], y.iloc[rows], sample=sample) for rows in (slice(None), order))
    assert list(first.values.index) == list(FOR_NUMBERS if numeric else FOR_CLASSES)
    assert first.values.between(0, 1).all() and first.values.equals(second.values)
    assert first.diagnosis == second.diagnosis


def test_a_sample_is_stated_and_the_balance_counts_all_rows(monkeypatch):
    monkeypatch.setattr(measuring, "MOST_IN_NETWORK", 120)
    X, y = blobs(2000, share=0.1)
    whole, profile = cc.complexity_profile(X, y), cc.complexity_profile(X, y, sample=200)
    assert profile.values[["T2", "T3", "C1", "C2"]].equals(whole.values[["T2", "T3", "C1", "C2"]])
    assert (profile.rows, profile.sample_rows, len(profile.per_case)) == (2000, 200, 200)
    notes = " ".join(profile.notes)
    assert "200 of the 2,000 rows" in notes and "equal sizes: F2" in notes and "sample of 120 rows" in notes
    with pytest.raises(cc.InputError, match="100 or more"):
        cc.complexity_profile(X, y, sample=5)


def test_many_classes_and_a_class_of_one(monkeypatch):
    monkeypatch.setattr(measuring, "MOST_PAIRS", 4)
    profile = cc.complexity_profile(blobs(61)[0], [*np.arange(60) % 5, 9])
    assert profile.values.between(0, 1).all() and len(profile.values) == 23
    assert "4 of the 15 pairs" in " ".join(profile.notes) and "no classmate" in " ".join(profile.notes)


def test_a_matrix_or_a_function_serves_as_the_distance():
    X, y = blobs(60, gap=1)
    by_name = cc.complexity_profile(X, y, "manhattan").values
    by_function = cc.complexity_profile(X, y, lambda a, b: abs(a[0] - b[0]) + abs(a[1] - b[1])).values
    assert by_function.to_dict() == pytest.approx(by_name.to_dict())
    distances = cdist(X, X, "cityblock")
    beside, alone = cc.complexity_profile(X, y, distances), cc.complexity_profile(distances, y, "precomputed")
    steady = by_name.drop(["N4", "L3"])
    assert beside.values.drop("L3").to_dict() == pytest.approx(steady.to_dict(), abs=1e-5)
    assert alone.values.to_dict() == pytest.approx(
        steady.drop(steady.filter(regex="^(F|L[12]|T[234])").index).to_dict(), abs=1e-5
    )
    looked_up = cc.complexity_profile(np.arange(60)[:, None], y, lambda a, b: distances[a[0], b[0]])
    assert looked_up.values["N1"] == by_name["N1"] and "Your function fails" in " ".join(looked_up.notes)
    for profile in beside, alone:
        frame = profile.frame.set_index("measure")
        assert "matrix" in frame.loc["N4", "not_applicable"]
        assert frame["value"].isna().equals(frame["not_applicable"] != "")


def test_each_row_keeps_its_label_and_a_wrong_label_is_the_hardest():
    X, y = blobs(100, gap=12)
    y = pd.Series(y * 1.0).mask(np.arange(100) == 3).mask(np.arange(100) == 7, 0)
    rows = cc.complexity_profile(pd.DataFrame(X, index=[f"r{place}" for place in range(100)]), y).per_case
    assert list(rows.index) == [f"r{place}" for place in range(100) if place != 3]
    assert list(rows.index[rows["hardness"] > 0.5]) == ["r7"] and rows.loc["r7", "N1"] == 1


@pytest.mark.parametrize(
    ("table", "measure", "headline"),
    [
        (blobs(gap=6), "gower", "is easy: the classes are well apart."),
        (blobs(gap=1), "gower", "is hard for simple models: the classes overlap heavily under this distance."),
        (blobs(gap=0), "gower", "little better than chance."),
        (
            datasets.make_circles(300, noise=0.05, factor=0.5, random_state=0),
            "gower",
            "but the boundary between them winds.",
        ),
        (blobs(40, gap=9, width=60), "euclidean", "but the rows are few for the columns."),
        (blobs(gap=8, share=0.04), "gower", "but the class '1' is rare."),
        (
            (blobs(gap=6)[0] * [1, 1000], blobs()[1]),
            "euclidean",
            "but this distance hides much of what the columns tell.",
        ),
        ((blobs()[0], blobs()[0][:, 1] ** 2), "gower", "but the relation is curved."),
    ],
)
def test_the_diagnosis_names_the_planted_cause(table, measure, headline):
    assert cc.complexity_profile(*table, measure).headline.endswith(headline)


def test_awkward_tables():
    X, y = blobs(40)
    huge = cc.complexity_profile(np.column_stack([X * [1e200, 1e-200], np.full(40, 0.1)]), y).values
    steady = ["F1", "F1v", "F2", "F3", "L2", "N1", "N3", "T1"]
    assert huge[steady].to_dict() == pytest.approx(cc.complexity_profile(X, y).values[steady].to_dict())
    for outcomes in [0, 0, 1], [0.5, 1.5, 4]:
        assert np.isfinite(cc.complexity_profile([[1], [2], [4]], outcomes).values).all()
    with pytest.raises(cc.InputError, match="same features"):
        cc.complexity_profile(np.ones((40, 2)), y)


def test_the_stored_references_are_current():
    made = {name: (X, y) for name, X, y in tables()}
    assert {*reference_values(True).index, *reference_values(False).index} == made.keys()
    for name, classes in ("tips: smoker", True), ("penguins: body_mass_g", False):
        fresh = pd.Series(reference_row(*made[name])).drop("outcome")
        assert fresh.to_dict() == pytest.approx(reference_values(classes).loc[name].to_dict(), abs=2e-4)
    profile = cc.complexity_profile(*made["tips: smoker"])
    stored = reference_values(True)["N3"]
    assert profile.frame.set_index("measure").loc["N3", "harder_than"] == (stored < stored["tips: smoker"]).mean()


def test_a_vector_column_counts_as_its_coordinates():
    X, y = blobs(80, gap=1, width=4)
    plain = cc.complexity_profile(X, y, "euclidean").values
    packed = cc.complexity_profile(pd.DataFrame({"embedding": list(X)}), y, "euclidean").values
    drawn = ["L3", "N4"]
    assert packed.drop(drawn).to_dict() == pytest.approx(plain.drop(drawn).to_dict(), abs=1e-5)
    assert 0 < packed["N4"] < 0.5


def test_texts_get_the_measures_that_use_a_distance():
    rng, topics = np.random.default_rng(0), np.arange(60) % 3
    texts = [" ".join(f"word{number}" for number in rng.integers(20, size=8) + 10 * topic) for topic in topics]
    cases = cc.select_cases(pd.DataFrame({"message": texts, "topic": topics}), "topic")
    profile = cc.complexity_profile(cases.X, cases.y)
    frame = profile.frame.set_index("measure")
    assert profile.values["N3"] < 0.6 < profile.values["Density"] and "F1" not in profile.values
    assert (
        "two texts" in frame.loc["N4", "not_applicable"] and "columns of numbers" in frame.loc["F1", "not_applicable"]
    )
    mixed = cc.complexity_profile(cases.X.assign(number=np.arange(len(cases)) % 7), cases.y)
    assert len(mixed.values) == 23 and "leave out the text in 'message'" in " ".join(mixed.notes)
    assert "winds" not in mixed.headline


def test_points_between_rows_go_the_short_way_round():
    moments = pd.to_datetime(["2024-03-01 23:00", "2024-07-09 01:00"])
    X = pd.DataFrame({"hour": [23, 1], "at": moments, "lat": [10.0, 20.0], "lon": [179.0, -177.0]})
    meanings = {"hour": cc.Cycle(24), "at": cc.Cycle("day"), "place": cc.Place("lat", "lon")}
    halfway = Between(np.array([0]), np.array([1]), np.array([0.5]))
    new = rows_between(X, halfway, np.random.default_rng(0), meanings).iloc[0]
    assert (new["hour"], new["at"].hour, new["lat"], new["lon"]) == (0, 0, 15, -179)


@pytest.mark.parametrize(("every", "chance"), [(4, "the commonest class, gets 75%"), (20, "one class, gets 50%")])
def test_chance_is_the_advices_constant_guess(every, chance):
    X = np.random.default_rng(0).normal(size=(200, 2))
    assert chance in cc.complexity_profile(X, np.arange(200) % every == 0).diagnosis["Do the classes overlap?"]
