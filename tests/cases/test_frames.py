"""Data frames as people really pass them."""

import numpy as np
import pandas as pd
import pytest
from generated import noise_with_outcomes

import coat_core as cc

X, y = noise_with_outcomes(60, 3)


@pytest.mark.parametrize(("features", "names"), [(X.columns[:2], ["x0", "x1"]), ("x2", ["x2"])])
def test_features_may_be_an_index_or_one_name(features, names):
    assert list(cc.select_cases(X.assign(side=y), "side", features=features).X) == names


def test_lists_of_tags_are_categories():
    tagged = X.assign(tags=[["a", "b"], ["c"], None] * 20)
    assert cc.select_cases(tagged.assign(side=y), "side").X["tags"].nunique() == 2
    assert "tags" in cc.advise(tagged, y).measure.columns


def test_the_name_of_the_outcome_is_no_outcome():
    with pytest.raises(cc.InputError, match=r"select_cases\(table, 'side'\)"):
        cc.complexity(X.assign(side=y), "side")


def test_an_outcome_in_another_order_is_noted():
    assert "another order" in cc.complexity(X.sort_values("x0"), y).notes[0]
    assert not cc.complexity(X, y).notes and not cc.complexity(X.set_axis(range(100, 160)), y).notes


@pytest.mark.parametrize(
    "labels", [["age", 2020, 7], [2019, 2020, 2021], pd.MultiIndex.from_arrays([list("aab"), list("xyx")])]
)
def test_labels_that_are_no_texts_find_their_columns(labels):
    frame = (X * [1, 10, 100]).set_axis(labels, axis=1)
    distances = cc.MeasureDistances("gower").fit(frame)
    assert np.array_equal(distances.transform(frame.iloc[:, ::-1]), distances.transform(frame.to_numpy()))


def test_an_array_is_matched_by_position_whatever_the_labels():
    frame = (X * [1, 10, 100]).set_axis([2, 1, 0], axis=1)
    assert not cc.MeasureDistances("gower").fit(frame).transform(frame.to_numpy()).diagonal().any()
    assert not cc.MeasureDistances("gower").fit(frame.to_numpy()).transform(frame).diagonal().any()


@pytest.mark.parametrize("learned", [False, True])
def test_a_category_in_another_case_is_the_same_category(learned):
    written, typed = X.assign(vip=np.where(y, "TRUE", "FALSE")), X.assign(vip=y.astype(bool))
    step = cc.MeasureLearner().fit(written, y) if learned else cc.MeasureDistances("gower").fit(written)
    assert np.array_equal(step.transform(typed), step.transform(written))
    assert "'True' as 'TRUE'" in step.measure_.notes_on(typed)[0] and not step.measure_.notes_on(written)


def test_categories_that_training_told_apart_by_case_stay_apart():
    step = cc.MeasureDistances("hamming").fit(pd.DataFrame({"allele": ["Aa", "aA", "b"]}))
    assert step.transform(pd.DataFrame({"allele": ["aA", "aa"]})).tolist() == [[1, 0, 1], [1, 1, 1]]


def test_a_mask_of_cases_goes_by_its_index():
    found = cc.CaseFinder().fit(X).nearest(rows=[0], among=X.sort_values("x1")["x0"] > 0)
    assert (X["x0"][found["case"]] > 0).all()


@pytest.mark.parametrize("written_as", [str, float])
def test_a_new_row_knows_its_group_in_another_type(written_as):
    visits = X.assign(patient=np.arange(60) // 5)
    found = cc.CaseFinder().fit(visits, groups="patient").nearest(visits[:1].astype({"patient": written_as}), k=55)
    assert found["case"].min() == 5


def test_a_finder_takes_repeated_column_names():
    frame = X.set_axis(list("aab"), axis=1)
    assert cc.CaseFinder().fit(frame).nearest(frame[:3], k=1)["case"].tolist() == [0, 1, 2]


def test_the_profile_takes_a_missing_vector():
    frame = pd.DataFrame({"embedding": [None if row % 4 == 0 else cells for row, cells in enumerate(X.to_numpy())]})
    assert 0 <= cc.complexity_profile(frame, y).values["N4"] <= 1


def test_a_measure_shows_itself_in_a_line():
    assert (
        repr(cc.MeasureLearner().fit(X, y).measure_)
        == "<The learned measure 'learned', which compares 'x0', 'x1', 'x2'>"
    )
