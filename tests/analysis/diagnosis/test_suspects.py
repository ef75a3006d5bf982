import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import coat_core as cc
from benchmarks.suspects import problems, spoil
from coat_core.analysis.diagnosis import assessment
from coat_core.analysis.diagnosis.predictors import Smooth
from coat_core.analysis.diagnosis.suspects import flagged
from coat_core.measures.neighbours import nearest
from coat_core.measures.space import ColumnSpace


def clouds(rows=200, columns=3):
    y = np.arange(rows) % 2
    return np.random.default_rng(0).normal(size=(rows, columns)) + 4 * y[:, None], y


@pytest.mark.parametrize(
    "name", ["penguins", "wine + 50 noise columns", "breast_cancer, 20% gaps", "92 to 8 imbalance", "skewed prices"]
)
def test_planted_mistakes_come_first(name):
    _, X, y, kind = next(problem for problem in problems() if problem[0] == name)
    spoiled, rows = spoil(y, kind, seed=7)
    top = cc.suspect_cases(X, spoiled).head(len(rows))
    found = top[top.index.isin(rows)]
    assert len(found) >= 0.75 * len(rows)
    if kind == "class":
        assert (found["suggested"] == y[found.index]).mean() > 0.9
    else:
        assert np.median(np.abs(np.log(found["suggested"] / y[found.index]))) < 0.2


def test_wrong_labels_are_told_from_outliers():
    X, y = clouds()
    X, y[10] = pd.DataFrame(X, columns=["a", "b", "c"]), 1
    X.loc[20, "b"] = -4000
    found = flagged(cc.suspect_cases(X, y))
    assert found["kind"].to_dict() == {10: "wrong label", 20: "outlier"}
    assert found.loc[10, "evidence"] == "Of its 10 nearest rows, 10 are '0' and none is '1'."
    assert "its 'b' is -4,000" in found.loc[20, "evidence"]


def test_a_wild_number_does_not_spoil_its_neighbours():
    x = np.linspace(0, 10, 300)
    y = np.round(3 * x + np.random.default_rng(0).uniform(-1, 1, 300), 1)
    y[100] = 9_999_999
    found = flagged(cc.suspect_cases(x[:, None], y))
    assert found["kind"].to_dict() == {100: "wrong number"}
    assert found.loc[100, "suggested"] == pytest.approx(10, abs=1)


def test_huge_numbers_that_similar_rows_share_are_not_wrong():
    X, _ = clouds(600)
    y = X[:, 0] + np.random.default_rng(0).uniform(-1, 1, 600)
    X[:18, 1] += 15
    y[:18] = np.linspace(900, 1100, 18)
    assert not (cc.suspect_cases(X, y).loc[range(18), "kind"] == "wrong number").any()


def test_an_unpredictable_rare_class_is_not_called_wrong():
    X, _ = clouds(600)
    found = cc.suspect_cases(X, np.random.default_rng(1).random(600) < 0.06)
    assert (found["kind"] == "wrong label").sum() <= 3


def test_a_small_class_that_keeps_together_is_not_suspect_and_no_class_is_relabelled_away():
    X, y = clouds()
    X[:4], y = X[:4] * 0.1 + [5, -2, 0], y.astype(str).astype(object)
    y[:4], y[51] = "rare", "l"
    found = cc.suspect_cases(X, y)
    assert not (found["kind"] == "wrong label").any() and "check its spelling" in found.loc[51, "evidence"]


def test_the_hard_members_of_a_rare_class_are_not_called_wrong():
    X, y = clouds(900)[0] * 0, np.arange(900) < 40
    X += np.random.default_rng(2).normal(size=X.shape) + 1.3 * y[:, None]
    assert (cc.suspect_cases(X, y).loc[range(40), "kind"] == "wrong label").sum() < 8


def test_rows_that_were_put_in_a_rare_class_by_mistake_are_flagged():
    _, X, y, kind = next(problem for problem in problems() if problem[0] == "92 to 8 imbalance")
    spoiled, rows = spoil(y, kind, seed=7)
    found = cc.suspect_cases(X, spoiled)
    wrong = found.index[found["kind"] == "wrong label"]
    assert np.isin(rows, wrong).mean() >= 0.75 and wrong.isin(rows).mean() >= 0.8


def test_a_group_does_not_vouch_for_its_own_wrong_label():
    X, y = clouds(60)
    y[7], who = 0, np.repeat(np.arange(60), 8)
    X = X[who] + np.random.default_rng(1).normal(0, 0.01, (480, 3))
    blind, aware = (flagged(cc.suspect_cases(X, y[who], groups=groups)) for groups in (None, who))
    assert not (blind["kind"] == "wrong label").any()
    assert set(who[aware.index[aware["kind"] == "wrong label"]]) == {7}


def test_only_earlier_rows_speak_against_a_row():
    X, y = clouds()
    y[[2, 150]] = 1
    found = cc.suspect_cases(X, y, time=np.arange(200)).sort_index()
    assert (
        found.index[found["kind"] == "wrong label"].tolist() == [150] and "Too few earlier" in found.at[2, "evidence"]
    )
    assert (found["nearest_1"] < found["row"])[10:].all()


def test_a_row_of_gaps_is_not_judged_by_the_medians_that_fill_it():
    cases = cc.select_cases(cc.load_dataset("penguins"), "species")
    blank = cc.suspect_cases(cases.X, cases.y).loc[cases.X.index[cases.X["body_mass_g"].isna()]]
    assert blank["kind"].tolist() == ["", ""] and blank["evidence"].str.contains("missing").all()


@pytest.mark.parametrize(
    "index", [[f"r{i}" for i in range(60)], [7] * 60, pd.MultiIndex.from_product([range(6), list("abcdefghij")])]
)
def test_every_row_is_kept_under_its_own_index(index):
    X, y = clouds(60)
    X, y = pd.DataFrame(X).set_axis(index), y.astype(float)
    y[3], y[8] = np.nan, 1
    found = cc.suspect_cases(X, y)
    assert sorted(found["row"]) == list(range(1, 61))
    assert found.index.equals(X.index[found["row"] - 1])
    assert found[["row", "kind"]].iloc[[0, -1]].to_numpy().tolist() == [[9, "wrong label"], [4, "no outcome"]]


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0], [1], [2]], ["a", "a", "b"]),
        ([[0], [1], [2]], [0.5, 1.5, 9.5]),
        (np.ones((12, 2)), [0, 1] * 6),
        (np.ones((12, 2)), np.arange(12) / 7),
        ([["u"], ["v"], ["u"], [None]] * 5, [True, False] * 10),
        (np.arange(30.0)[:, None] * 1e298, np.arange(30) * 1.1e298),
        (np.arange(40.0)[:, None], [0.0] * 38 + [1.5, 2.5]),
        (pd.DataFrame({"day": pd.date_range("2020", periods=20)}), [1, "1"] * 10),
    ],
)
@pytest.mark.filterwarnings("error")
def test_odd_tables_give_numbers(X, y):
    found = cc.suspect_cases(X, y)
    assert len(found) == len(y) and found["doubt"].between(0, 1).all() and np.isfinite(found["isolation"]).all()
    assert found["suggested"].notna().all()


def test_the_seed_fixes_the_result():
    X, y = clouds(300, 80)
    pd.testing.assert_frame_equal(cc.suspect_cases(X, y, seed=3), cc.suspect_cases(X, y, seed=3), check_exact=True)


def test_a_given_measure_names_its_own_neighbours():
    X, y = clouds(80)
    y[5] = 0
    distances = cdist(X, X, "cityblock")
    for measure in ("manhattan", distances):
        found = cc.suspect_cases(X, y, measure=measure)
        assert found.index[0] == 5
        assert found.sort_index()["nearest_1"].tolist() == (np.argsort(distances)[:, 1] + 1).tolist()


def test_rows_beyond_the_reference_are_judged_in_linear_memory(monkeypatch):
    monkeypatch.setattr(assessment, "_MOST_REFERENCE", 300)
    X, y = clouds(12_000)
    y, rows = spoil(y, "class", seed=0)
    cc.suspect_cases(X[:400], y[:400])
    tracemalloc.start()
    found = cc.suspect_cases(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found) == 12_000 and found.index[: len(rows)].isin(rows).mean() > 0.95
    assert "random sample of 300" in found.attrs["sampling"]
    assert peak < 100e6  # A byte for each pair of rows would be 144 MB.


def test_nearest_rows_match_a_full_sort():
    X, _ = clouds(90)
    space = ColumnSpace.of_points(X[:60])
    assert (nearest(space, 7).cases == np.argsort(cdist(X[:60], X[:60]))[:, 1:8]).all()
    assert (nearest(space, 7, ColumnSpace.of_points(X[60:])).cases == np.argsort(cdist(X[60:], X[:60]))[:, :7]).all()


def test_a_smooth_judge_never_sees_a_rows_own_outcome(monkeypatch):
    monkeypatch.setattr("coat_core.analysis.diagnosis.predictors._PENALTIES", np.array([0.01]))
    X, y = clouds(40)
    changed, trust = y[:, None] * 1.0, np.linspace(0.1, 1, 40)
    before = Smooth(X, changed, trust, np.ones(3), 2.0).own
    changed[9] = 50
    after = Smooth(X, changed, trust, np.ones(3), 2.0).own
    assert after[9] == pytest.approx(before[9]) and after[8] != pytest.approx(before[8])
