import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.cases.labels import distinct_labels
from coat_core.cases.splits import folds, holdout

RANDOM = np.random.default_rng(3)
POINTS, STEPS, HIDDEN = RANDOM.normal(size=(30, 2)), RANDOM.integers(0, 9, 30), RANDOM.random((30, 2)) < 0.2
LABELS, START = RANDOM.integers(0, 2, 30), pd.Timestamp("2021-05-01")
EVENLY_SPACED = {
    "hours": pd.Series(START + pd.to_timedelta(STEPS, "h")),
    "seconds in a zone": pd.Series(START + pd.to_timedelta(STEPS, "s")).dt.tz_localize("Asia/Tokyo"),
    "milliseconds": pd.Series(START + pd.to_timedelta(STEPS, "ms")).dt.as_unit("ns"),
    "periods": pd.Series(pd.period_range(START, periods=9, freq="W")[STEPS]),
    "durations": pd.Series(pd.to_timedelta(STEPS, "min")),
    "Arrow durations": pd.Series(pd.to_timedelta(STEPS, "s")).astype(pd.ArrowDtype(pa.duration("s"))),
    "Arrow dates": pd.Series(START + pd.to_timedelta(STEPS, "D")).astype(pd.ArrowDtype(pa.date32())),
}


@pytest.mark.parametrize("cells", EVENLY_SPACED.values(), ids=EVENLY_SPACED)
def test_times_count_as_their_steps(cells):
    assert cc.complexity(cells.to_frame("when"), LABELS).gamma == cc.complexity(STEPS[:, None], LABELS).gamma
    dated = cc.complexity(POINTS, cells, outcome="numeric")
    assert dated.gamma == cc.complexity(POINTS, STEPS, outcome="numeric").gamma and "in days" in dated.notes[0]


def test_masked_cells_are_gaps():
    masked, with_gaps = np.ma.array(np.where(HIDDEN, -999, POINTS), mask=HIDDEN), np.where(HIDDEN, np.nan, POINTS)
    assert cc.complexity(masked, LABELS).gamma == cc.complexity(with_gaps, LABELS).gamma
    assert cc.complexity(POINTS, np.ma.array(LABELS, mask=HIDDEN[:, 0])).rows == (~HIDDEN[:, 0]).sum()


def test_integers_that_floats_cannot_tell_apart_are_refused():
    for X, y in (((2**62 + STEPS)[:, None], LABELS), (POINTS, 2**62 + STEPS)):
        with pytest.raises(cc.InputError, match="16th digit"):
            cc.complexity(X, y, outcome="numeric")
    assert cc.complexity((2**58 * STEPS)[:, None], LABELS).gamma == cc.complexity(STEPS[:, None], LABELS).gamma


def test_features_keep_their_order_and_whole_numbers_become_floats():
    frame = pd.DataFrame({"n": STEPS, "side": np.where(LABELS, "a", "b"), "x": POINTS[:, 0], "huge": 2**62 + STEPS})
    X = cc.select_cases(frame.set_axis(np.arange(30) % 7), None, features=["x", "side", "n", "x"]).X
    assert X.dtypes.astype(str).to_dict() == {"x": "float64", "side": "category", "n": "float64"}
    assert list(X) == ["x", "side", "n"] and X["n"].tolist() == STEPS.tolist()
    with pytest.raises(cc.InputError, match="16th digit"):
        cc.select_cases(frame, None, features=["huge"])


def test_named_groups_and_time_are_no_features_and_gaps_get_notes():
    X = pd.DataFrame({"x": range(5), "who": ["a", "a", None, "b", "b"], "day": [5, 1, 3, None, 1]})
    cases = as_cases(X, list("ppqqq"), groups="who", time="day")
    assert list(cases.X) == ["x"] and cases.rows.tolist() == [0, 1, 2, 4] and len(cases.notes) == 2
    assert cases.structure.groups.tolist() == [0, 0, 2, 1] and cases.structure.time.tolist() == [2, 0, 1, 0]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"groups": "nobody"}, "no column 'nobody'"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"groups": [1] * 30}, "one group"),
        ({"time": ["01/02/2020"] * 30}, "order of time"),
        ({"time": [7] * 30}, "same time"),
    ],
)
def test_useless_groups_or_times_are_refused(options, reason):
    with pytest.raises(cc.InputError, match=reason):
        as_cases(POINTS, LABELS, **options)


def test_folds_share_out_every_class():
    y = np.array(list("a" * 20 + "b" * 3 + "c"))
    splits = folds(as_cases(np.zeros((24, 1)), y))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(24))
    assert [np.sum(y[test] == "a") for _, test in splits] == [4] * 5
    assert all(sorted([*train, *test]) == list(range(24)) and "b" in y[train] for train, test in splits)


@pytest.mark.parametrize("names", [["groups"], ["time"], ["groups", "time"]])
def test_every_training_row_may_vouch_for_every_test_row(names):
    values = {"groups": np.arange(30) % 10, "time": STEPS}
    cases = as_cases(POINTS, LABELS, **{name: values[name] for name in names})
    splits = [*folds(cases), holdout(cases)]
    assert len(splits) > 3
    assert all(cases.structure.allows(test)[:, train].all() for train, test in splits)


@pytest.mark.parametrize(
    "last", ["a", "late", None], ids=["all seen early", "one seen late and one never", "a gap at the end"]
)
def test_the_labels_of_a_long_column_are_those_in_it_in_order_of_appearance(last):
    texts = [None, "b", "a"] * 1000 + [last]
    categories = ["a", "b", "late", "unused"] if last == "late" else ["a", "b"]
    expected = list(dict.fromkeys(filter(None, texts)))
    assert distinct_labels(pd.Series(pd.Categorical(texts, categories))) == expected
