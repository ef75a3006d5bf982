"""New rows get the same values from a file, a frame or dicts, under a table or under the record of its reading."""

import copy
import json

import numpy as np
import pandas as pd
import pytest

from coat_core import InputError, Reading, read_table
from coat_core.tables import as_table

TRAINING = read_table(
    b"when;price;owner;member\n" + b"31/01/2024;1,5;Cy;1\n02/03/2024;0;NA;0\n05/03/2024;2,25;Bo;1\n" * 3,
    missing_in={"price": [0]},
    not_missing=["NA"],
)
ROW = {"when": "04/03/2024", "price": "1,250", "owner": "cy", "member": "yes"}
TYPED_ROW = {"when": pd.Timestamp("2024-03-04"), "price": 1.25, "owner": "Cy", "member": True}


def reloaded(reading):
    return Reading.from_record(json.loads(json.dumps(reading.record(), allow_nan=False)))


@pytest.mark.parametrize("like", [TRAINING, reloaded(TRAINING.reading)], ids=["table", "record"])
@pytest.mark.parametrize(
    "new",
    [
        b"when\tprice\towner\tmember\n04/03/2024\t1,250\tcy\tyes\n",
        ROW,
        [ROW, TYPED_ROW],
        TYPED_ROW,
        pd.Series(ROW),
        pd.DataFrame([TYPED_ROW, ROW]),
        {name: [cell, cell] for name, cell in ROW.items()},
    ],
    ids=["file", "dict", "mixed dicts", "typed dict", "series", "frame", "dict of lists"],
)
def test_each_form_of_a_row_is_read_alike(new, like):
    frame = read_table(new, like=like).frame
    assert frame.drop_duplicates().to_numpy().tolist() == [[pd.Timestamp("2024-03-04"), 1.25, "Cy", 1]]


def test_a_record_keeps_the_options_and_is_equal_to_its_reading():
    reading = reloaded(TRAINING.reading)
    row = read_table({"price": 0, "owner": "NA", "when": None}, like=reading).frame.iloc[0]
    assert reading == TRAINING.reading and row.isna().tolist() == [True, False, True]


def test_a_plain_frame_has_a_reading_with_its_orders_types_and_names():
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(["low", "top", "low"], ["low", "mid", "top"], ordered=True),
            "sold": [True, False, True],
            "wait": pd.to_timedelta([1, 2, 3], "D"),
            "seen": pd.to_datetime(["2024-01-01", "2024-05-01", "2024-07-01"]),
            "embedding": [[0.1, 0.2, 0.5], [0.3, 0.4, 0.5], [0.3, 0.1, 0.5]],
            7: pd.Categorical([1, 2, 1]),
        },
        index=list("pqr"),
    )
    reading = reloaded(as_table(frame).reading)
    row = {"grade": "MID", "sold": 0, "wait": "36:00:00", "seen": "04/03/2024", "embedding": [1.5, 2, 3], 7: 2.0}
    new = read_table(row, like=reading)
    assert new.frame["grade"].dtype == frame["grade"].dtype
    assert new.frame.loc[0, ["grade", "sold", "wait", 7]].tolist() == ["mid", False, 1.5, 2]
    assert new.frame.loc[0, "embedding"].tolist() == [1.5, 2, 3] and "fit both orders" in " ".join(new.notes)
    again = read_table(frame, like=reading).frame
    assert list(again.index) == list("pqr") and again["wait"].tolist() == [1, 2, 3] and again[7].tolist() == [1, 2, 1]


def test_a_frames_own_rows_come_back_unchanged_and_without_a_note():
    frame = pd.DataFrame({"job": [" Private", "Private ", "NA", "none"], "x": [0.1, -999, 3, 4]})
    table = read_table(frame, like=frame)
    assert table.frame.to_numpy().tolist() == frame.to_numpy().tolist() and not table.notes


def test_identifiers_that_name_groups_take_the_training_spelling():
    training = as_table(pd.DataFrame({"patient_id": [f"P{n // 3}" for n in range(90)], "x": np.arange(90.0)}))
    assert training.kinds["patient_id"] == "identifier"
    assert read_table({"patient_id": "p7"}, like=reloaded(training.reading)).frame["patient_id"][0] == "P7"


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "no rows"), ([1, 2], "must be a dict"), ({"price": "cheap"}, "should hold numbers"), (3, "not a int")],
)
def test_bad_rows_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read_table(rows, like=TRAINING)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def test_a_damaged_record_is_refused_or_still_reads():
    record, refusals = TRAINING.reading.record(), 0
    for *parents, last in list(places(record))[1:]:
        for wrong in (None, "x", -1, float("nan"), 10**400, [[]], {"a": 1}):
            damaged = part = copy.deepcopy(record)
            for key in parents:
                part = part[key]
            part[last] = wrong
            try:
                assert len(read_table(ROW, like=Reading.from_record(damaged)).frame) == 1
            except InputError:
                refusals += 1
    assert refusals > 300
    with pytest.raises(InputError, match="later release"):
        Reading.from_record(record | {"version": 2})
