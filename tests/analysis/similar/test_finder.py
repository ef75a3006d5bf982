import pickle

import numpy as np
import pandas as pd
import pytest

import coat_core as cc

PEOPLE = pd.DataFrame(
    {
        "age": [20, 21, 23, 30, 31, 34, 60, 62],
        "town": list("aabbaabb"),
        "family": list("ppqqrrss"),
        "day": pd.date_range("2024-01-01", periods=8),
        "paid": ["yes", "yes", "yes", "no", None, "no", "no", "no"],
    },
    index=list("ABCDEFGH"),
)
AGES = PEOPLE[["age"]]


def cases_of(frame):
    return "".join(frame["case"])


@pytest.mark.parametrize("measure", ["gower", "euclidean:zscore", "cosine:zscore", "hamming"])
def test_the_nearest_are_those_of_the_full_matrix(measure):
    X = cc.select_cases(cc.load_dataset("penguins"), "species").X
    old, new = X[::2], X[1::2]
    D = cc.MeasureDistances(measure).fit(old).transform(new)
    finder = pickle.loads(pickle.dumps(cc.CaseFinder(measure).fit(old)))
    found = finder.nearest(new, k=3)
    assert found["distance"].to_numpy() == pytest.approx(np.sort(D)[:, :3].ravel())
    assert found["distance"].to_numpy() == pytest.approx(D[found["query"] // 2, found["case"] // 2])
    assert finder.explain(new[:1], old.index[5]).sum() == pytest.approx(1)


def test_a_matrix_or_a_function_serves_as_the_measure():
    matrix = np.abs(AGES.to_numpy() - AGES.to_numpy().T)
    for measure in (matrix, lambda x, y: abs(x[0] - y[0])):
        found = cc.CaseFinder(measure).fit(AGES).retrieve(rows=["C"], k=2)
        assert cases_of(found.frame) == "BA" and "'B'" in repr(found) and found.plot().data


def test_filters_leave_only_the_allowed_cases():
    finder = cc.CaseFinder(voters=1).fit(AGES, PEOPLE.paid)
    assert cases_of(finder.nearest(rows=["C"], k=20, among=PEOPLE.town == "b")) == "DGH"
    assert cases_of(finder.nearest(rows=["C"], k=2, other_outcome=True)) == "DF"
    # Neither of these has an outcome of its own, so the other outcome is the one that is not suggested.
    assert cases_of(finder.nearest({"age": 61}, k=1, other_outcome=True)) == "C"
    assert cases_of(finder.nearest(rows=["E"], k=1, other_outcome=True)) == "C"
    numeric = cc.CaseFinder(outcome="numeric").fit(AGES, AGES.age)
    assert cases_of(numeric.nearest(rows=["A"], other_outcome=True)) == "GH"


def test_groups_and_time_hold_for_new_rows_too():
    grouped = cc.CaseFinder().fit(PEOPLE[["age", "family"]], groups="family")
    assert cases_of(grouped.nearest(k=1)) == "CCBEDDFF"
    assert cases_of(grouped.nearest(pd.DataFrame({"age": 20, "family": ["p", "z", None]}), k=1)) == "CAA"
    visits = cc.CaseFinder().fit(AGES.assign(visit=PEOPLE.family + ["_1", "_2"] * 4), groups="visit")
    assert cases_of(visits.nearest({"age": 20, "visit": "p_3"}, k=1)) == "C"
    timed = cc.CaseFinder().fit(PEOPLE[["age", "day"]], PEOPLE.paid, time="day")
    assert cases_of(timed.nearest(k=1)) == "ABCDEFG"
    assert cases_of(timed.nearest(pd.DataFrame({"age": 62, "day": ["2024-01-04", None]}), k=1)) == "CH"
    first = timed.retrieve(rows=["A"])
    assert "No case is allowed" in first.headline and first.answers["suggested"].isna().all() and not first.warning


def test_the_neighbours_suggest_an_outcome_and_a_row_without_one_has_no_vote():
    found = cc.CaseFinder(voters=3).fit(AGES, PEOPLE.paid).retrieve(rows=["D"], k=3)
    assert cases_of(found.frame) == "EFC" and found.frame["outcome"].isna().tolist() == [True, False, False]
    assert found.answers.loc["D", ["outcome", "suggested", "vote"]].tolist() == ["no", "yes", pytest.approx(2 / 3)]
    assert found.frame["weight"].tolist() == pytest.approx([0, 1 / 3, 1 / 3])
    assert "suggest 'yes', with a chance of 66%. Its own outcome is 'no'." in found.headline
    assert "the other 33%, and 100% of that goes to 'yes'" in found.vote_words


def test_an_outcome_of_dates_is_suggested_as_a_date():
    found = cc.CaseFinder(voters=2).fit(AGES, PEOPLE.day).retrieve(rows=["B"], k=2)
    assert (
        "suggest 2024-01-02, in a range from 2024-01-01 to 2024-01-08. Its own outcome is 2024-01-02." in found.headline
    )
    assert found.vote_words == "These 2 cases hold all of the vote."


def test_ties_strangers_and_empty_rows_are_pointed_out():
    finder = cc.CaseFinder("euclidean").fit(AGES)
    assert any("as near as the last" in note for note in finder.retrieve({"age": 22}, k=1).notes)
    assert not finder.retrieve({"age": 22}, k=2).notes and finder.retrieve({"age": 22}).warning is None
    far = finder.retrieve({"age": 200}, k=1)
    assert "Nothing is close" in far.warning and far.frame["percentile"].tolist() == [100]
    assert "no known value" in finder.retrieve({"age": None}).warning


def test_shares_give_reasons_and_two_measures_can_be_compared():
    X = PEOPLE[["age", "town"]]
    by_gower, by_years = (cc.CaseFinder(measure).fit(X).retrieve(rows=["C"], k=2) for measure in ("gower", "manhattan"))
    assert by_years.shares.to_numpy() == pytest.approx(np.array([[2 / 3, 1 / 3], [3 / 4, 1 / 4]]))
    assert by_years.reasons().tolist() == ["age 67%, town 33%", "age 75%, town 25%"]
    both = by_gower.beside(by_years)
    assert cases_of(both) == "DGBA" and both["other_rank"].fillna(0).tolist() == [0, 0, 1, 2]


def test_spacing_finds_planted_twins_and_strangers_and_no_others():
    X = np.random.default_rng(0).normal(size=(300, 6))
    y = np.arange(300) % 2
    assert "No row has a near-duplicate, and none is far" in cc.CaseFinder().fit(X).spacing().headline
    X[10], X[21], X[40, 2] = X[0], X[2] + 0.01, 15
    spacing = cc.CaseFinder("euclidean").fit(X, y).spacing()
    assert spacing.duplicates[["row", "twin", "same_outcome"]].to_numpy().tolist() == [[0, 10, True], [2, 21, False]]
    assert spacing.isolated["row"].tolist() == [40]
    assert sum(sum(bars.y) for bars in spacing.plot().data) == 300
    X[200:] /= 100  # A crowd of different rows.
    assert len(cc.CaseFinder("euclidean").fit(X).spacing().duplicates) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 0}, "1 or more"),
        ({"rows": ["Z"]}, "label 'Z'"),
        ({"rows": ["A"], "queries": AGES}, "not for both"),
        ({"among": [True]}, "each of the 8 rows"),
        ({"queries": {"age": 1e200}}, "overflow"),
        ({"other_outcome": True}, "if there is an outcome"),
        ({"queries": {"height": 3}}, "lack the column 'age'"),
    ],
)
def test_a_bad_question_is_refused(arguments, message):
    with pytest.raises(cc.InputError, match=message):
        cc.CaseFinder("euclidean").fit(AGES).nearest(**arguments)


def test_an_almost_empty_row_is_no_copy_of_the_others():
    X = cc.load_dataset("penguins").frame.drop(columns="species")
    assert X.isna().sum(axis=1).max() == 5 and cc.CaseFinder("gower").fit(X).spacing().duplicates.empty
