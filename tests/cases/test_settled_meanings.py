import json

import pandas as pd
import pytest

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.cases.meanings import read_meaning

RISK = cc.Order(["low", "medium", "high"])
X = pd.DataFrame({"risk": ["high", "low", "medium", "low"], "lat": [1.5, 2, 3, 4], "lng": 7.5, "hour": [0, 5, 9, 23]})
NOTICED = {"risk": RISK, "location": cc.Place("lat", "lng")}


def noticed(**columns):
    return as_cases(pd.DataFrame(columns)).meanings


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["HIGH", "Very_Low", None, "mid"], cc.Order(["Very_Low", "mid", "HIGH"])),
        (["Agree", "Strongly disagree", "Neutral"], cc.Order(["Strongly disagree", "Neutral", "Agree"])),
        (["Tues", "Sun", "Mon"], cc.Cycle(["Mon", "Tues", "Wed", "Thu", "Fri", "Sat", "Sun"])),
        (pd.Categorical(["b", "a", "b"], ["c", "b", "a"], ordered=True), cc.Order(["c", "b", "a"])),
        (["April", "May", "June"], None),
        (["low", "medium", "high", "unknown"], None),
        (["low", "high", "low"], None),
        (["low", "medium", "moderate"], None),
        ([[1], [2, 3], []], None),
    ],
)
def test_labels_are_noticed_only_if_all_of_them_fit(cells, expected):
    assert noticed(x=cells).get("x") == expected


def test_a_name_settles_what_few_months_leave_open():
    assert noticed(month=["April", "May", "June"])["month"].labels[:2] == ("January", "February")


def test_places_are_paired_by_name_and_checked_by_value():
    found = noticed(pickupLat=[1.0], drop_lon=[2.0], pickupLon=[3.0], drop_lat=[4.0], lat=[120.0], long=[5.0])
    assert found == {
        "pickup location": cc.Place("pickupLat", "pickupLon"),
        "drop location": cc.Place("drop_lat", "drop_lon"),
    }
    assert list(noticed(location=["x"], lat=[1.0], lon=[2.0])) == ["location 2"]


def test_a_dict_adds_to_what_is_noticed_and_undoes_by_name():
    cases = as_cases(X)
    assert cases.meanings == cases.take(slice(2)).meanings == NOTICED
    assert "meanings={'risk': None}" in cases.notes[0]
    assert as_cases(X, meanings={"hour": cc.Cycle(24)}).meanings == NOTICED | {"hour": cc.Cycle(24)}
    assert (
        as_cases(X, meanings={"location": None}).meanings
        == as_cases(X, meanings={"lat": None}).meanings
        == {"risk": RISK}
    )
    assert list(as_cases(X, meanings={"at": cc.Place("lat", "lng")}).meanings) == ["at", "risk"]


def test_settled_meanings_are_passed_on_as_they_are():
    assert as_cases(X, meanings=as_cases(X, meanings=False).meanings).meanings == {}
    assert as_cases(X, meanings=as_cases(X).meanings).notes == []


def test_an_order_serves_for_the_outcome():
    for choice in {"outcome": RISK}, {"meanings": {"risk": RISK}}:
        assert cc.select_cases(X, "risk", **choice).outcomes.levels.tolist() == ["low", "medium", "high"]


@pytest.mark.parametrize("meaning", [RISK, cc.Cycle(7.5), cc.Cycle(["a", 1]), cc.Cycle("day", "at"), cc.Place(0, 1)])
def test_a_record_is_json(meaning):
    assert read_meaning(json.loads(json.dumps(meaning.record()))) == meaning


@pytest.mark.parametrize(
    ("meanings", "reason"),
    [
        (lambda: {"risk": cc.Order(["low", "high"])}, "leaves out 'medium'"),
        (lambda: {"risk": cc.Order("low")}, "list of its categories"),
        (lambda: {"risk": cc.Cycle(24)}, "needs numbers"),
        (lambda: {"hour": cc.Cycle("day")}, "needs dates"),
        (lambda: {"hour": cc.Cycle(0)}, "above 0"),
        (lambda: {"hours": cc.Cycle(24)}, "Did you mean 'hour'"),
        (lambda: {"locaton": None}, "Did you mean 'location'"),
        (lambda: {"hour": 24}, "must be an Order"),
        (lambda: {"hour": cc.Place("lat", "lng")}, "new name"),
        (lambda: {"at": cc.Place("lat", "risk")}, "degrees"),
        (lambda: {"at": cc.Place("lat", "lng"), "lng": cc.Cycle(360)}, "two meanings"),
        (lambda: True, "None, False or a dict"),
    ],
)
def test_a_wrong_meaning_is_refused(meanings, reason):
    with pytest.raises(cc.InputError, match=reason):
        as_cases(X, meanings=meanings())
