import pickle

import numpy as np
import pandas as pd
import pytest
from generated import copied_noise, visits, walks

import coat_core as cc
from benchmarks.timing import blobs
from coat_core.cases.cases import as_cases
from coat_core.noticing import settle


def noticed(frame, target, **options):
    return [(hint.kind, hint.column) for hint in settle(cc.select_cases(frame, target, **options)).hints]


def test_a_group_is_applied_and_stops_being_a_feature_unless_refused():
    cases = settle(cc.select_cases(visits(), "ill"))
    assert cases.groups.name == "who" and "who" not in cases.X and settle(cases) is cases
    in_runs = visits().sort_values("who")
    assert noticed(in_runs, "ill", groups=False) == []  # Nor do they come back as time.


def test_an_identifier_travels_with_x_but_not_into_a_file(tmp_path):
    frame = visits().assign(who=lambda rows: rows["who"].str[1:].astype(int)).rename(columns={"who": "patient_id"})
    chosen = cc.select_cases(frame, "ill")
    assert "patient_id" not in chosen.X
    for rows in (slice(None), slice(None, 20, -1)):
        assert settle(as_cases(chosen.X[rows], chosen.y[rows])).groups.equals(frame["patient_id"][rows])
    chosen.X.to_parquet(tmp_path / "X.parquet")
    assert b"patient_id" not in pickle.dumps(chosen.X) + (tmp_path / "X.parquet").read_bytes()


def test_names_that_differ_only_in_their_last_number_are_groups():
    frame = visits()
    frame["who"] += "_" + frame.groupby("who").cumcount().astype(str)
    assert settle(cc.select_cases(frame, "ill")).groups.nunique() == 40
    cases = cc.select_cases(frame, "ill", groups="who")
    assert cases.groups.nunique() == 40 and "last number is ignored" in cases.notes[-1]


def test_time_is_noticed_in_the_order_of_the_file_or_in_a_date():
    dated = walks().assign(day=pd.date_range("2024-01-01", periods=300)).sample(frac=1, random_state=0)
    assert noticed(walks(), "level") == [("time", None)]
    assert noticed(dated, "level") == noticed(dated, "level", features=list("abcd")) == [("time", "day")]
    assert noticed(dated, "level", time="day") == noticed(dated, "level", time=False) == []


def test_classes_that_were_recorded_in_turn_are_held_out_in_runs():
    steps = np.random.default_rng(0).normal(size=(600, 6))
    frame = pd.DataFrame(pd.DataFrame(steps).ewm(alpha=0.08).mean()).add_prefix("x").assign(y=np.arange(600) // 200)
    cases = settle(cc.select_cases(frame, "y"))
    assert cases.time is None and cases.groups.nunique() == 15 and cases.hints[0].kind == "time"


def test_a_few_telling_labels_are_doubted_but_not_applied():
    frame = visits(patients=10, each=16)
    cases = settle(cc.select_cases(frame, "ill"))
    assert (
        cases.groups is None
        and "who" in cases.X
        and [(hint.column, hint.applied) for hint in cases.doubts] == [("who", False)]
    )
    assert noticed(frame.rename(columns={"who": "patient"}), "ill") == [("groups", "patient")]


def test_sorted_tables_and_ordinary_features_raise_no_alarm():
    X, y = blobs(600, columns=3, classes=40)
    frame = pd.DataFrame(X).add_prefix("x").assign(size=y // 8, y=y).sort_values("y")
    assert noticed(frame, "y", outcome="class") == noticed(frame, "y", outcome="numeric") == []
    assert noticed(cc.load_dataset("penguins").frame, "body_mass_g") == []
    assert noticed(cc.load_dataset("balance_scale").frame, "tips") == []
    dose = np.linspace(0, 30, 300)
    assert noticed(pd.DataFrame({"dose": dose, "effect": np.sin(dose)}), "effect") == []


@pytest.mark.parametrize("times", [2, 3, 5])
@pytest.mark.parametrize("role", [None, "groups", "time"])
def test_copies_are_marked_under_any_structure(times, role):
    X, y = copied_noise(times)
    given = {role: np.arange(len(y)) // 5} if role else {}
    cases = settle(as_cases(X, y, **given))
    assert cases.copies.nunique() == 100 and not cases.structure.allows(np.array([100]))[0, 0]


def test_equal_rows_that_are_natural_or_harmless_are_left_alone():
    coarse = np.random.default_rng(0).integers(0, 3, (400, 4))
    assert settle(as_cases(coarse, coarse.sum(axis=1) % 2)).copies is None  # New rows will have an equal one too.
    X, y = copied_noise()
    assert settle(as_cases(X.assign(x0=X["x0"] + 20 * y), y)).copies is None


def test_counts_are_numbers_and_codes_are_classes():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 3))
    counts = np.clip(np.round(5 + 2 * X[:, 0] + 1.5 * random.normal(size=400)), 0, 11).astype(int)
    cases = as_cases(X, counts)
    assert cases.outcome == "numeric" and "treated as a number" in cases.notes[0]
    assert as_cases(X, random.permutation(12)[counts]).outcome == as_cases(X, counts, "class").outcome == "class"
    assert as_cases(X, counts // 4).outcome == "class"  # Three levels are too few to tell.
