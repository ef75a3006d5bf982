import pandas as pd
import pytest

import coat_core as cc


@pytest.fixture
def frame():
    return pd.DataFrame({"id": list("pqrst"), "n": [1, 2, 3, 4, 5], "y": pd.Categorical(["a", "a", "b", None, "b"])})


def test_edits_apply_to_a_copy_and_undo_in_order(frame):
    original = frame.copy()
    cleaning = cc.Cleaning().exclude([0, 1]).relabel({1: "c", 2: "a"}).exclude([2])
    assert cleaning.apply(frame, "y")["y"].dropna().to_dict() == {1: "c", 4: "b"}
    assert cleaning.apply(frame, "y")["id"].tolist() == ["q", "s", "t"]
    assert str(cleaning) == "2 rows excluded and 1 row relabelled"
    assert cleaning.undo().apply(frame, "y").loc[2, "y"] == "a"
    pd.testing.assert_frame_equal(cleaning.undo().undo().undo().undo().apply(frame, "y"), original)
    pd.testing.assert_frame_equal(frame, original)


def test_whole_numbers_stay_whole_unless_given_a_fraction(frame):
    assert str(cc.Cleaning().relabel({0: 7.0}).apply(frame, "n")["n"].tolist()) == "[7, 2, 3, 4, 5]"
    assert cc.Cleaning().relabel({0: 7.5}).apply(frame, "n").loc[0, "n"] == 7.5


def test_bad_edits_are_refused(frame):
    with pytest.raises(cc.InputError, match="has no '9'"):
        cc.Cleaning().exclude([9]).apply(frame, "y")
    with pytest.raises(cc.InputError, match="cannot hold 'many'"):
        cc.Cleaning().relabel({0: "many"}).apply(frame, "n")
    with pytest.raises(cc.InputError, match="repeats a label"):
        cc.Cleaning().exclude([0]).apply(frame.set_axis([0] * 5), "y")


def test_rates_are_those_of_the_cleaned_table():
    table = cc.load_dataset("iris")
    cleaning = cc.Cleaning().exclude([3, 70]).relabel({83: table.frame["species"].iloc[-1]})
    cleaned = cleaning.apply(table.frame, "species")
    expected = cc.complexity(cleaned.drop(columns="species"), cleaned["species"], "gower")
    rates = cleaning.rates(cc.select_cases(table, "species"), measure="gower")
    assert (rates["rows"], rates["rate"], rates["local_rate"]) == (148, expected.rate, expected.local_rate)
