"""Orders, cycles and places under every measure, against formulas written out by hand."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.measures import ALL_MEASURES, fit_measure
from coat_core.measures.columns.schema import schema_of
from coat_core.measures.file.storage import measure_json
from coat_core.measures.scalings import Scale

GRADES = ["poor", "so-so", "fine", "best"]
MEANINGS = {
    "grade": cc.Order(GRADES),
    "hour": cc.Cycle(24),
    "weekday": cc.Cycle("week", of="sold"),
    "where": cc.Place("north", "east"),
}
RADIUS = 6371.0088
FROZEN = Path(__file__).parent / "version_3"  # Never make these files again.


def houses(count=60, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "north": rng.normal(42, 0.02, count).round(5),
            "size": rng.integers(40, 200, count).astype(float),
            "grade": rng.choice(GRADES, count),
            "hour": rng.integers(0, 24, count).astype(float),
            "sold": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, count), "D"),
            "east": rng.normal(-93, 0.02, count).round(5),
            "kind": rng.choice(["flat", "villa"], count),
        }
    )


def with_gaps(frame):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < 0.15)


def fitted(name, X, meanings=MEANINGS):
    return fit_measure(name, as_cases(X, meanings=meanings))


def straight_lines(degrees):
    return 2 * RADIUS * np.sin(haversine_distances(np.radians(degrees)) / 2)


def test_manhattan_adds_steps_hours_and_kilometres(distances):
    X = houses()[["grade", "hour", "north", "east"]]
    steps = X.grade.map(GRADES.index).to_numpy()[:, None]
    hours = cdist(X[["hour"]], X[["hour"]])
    expected = cdist(steps, steps) + np.minimum(hours, 24 - hours) + straight_lines(X[["north", "east"]])
    meanings = {name: MEANINGS[name] for name in ("grade", "hour", "where")}
    np.testing.assert_allclose(distances(fitted("manhattan", X, meanings), X), expected, atol=1e-8)


def test_places_meet_across_the_date_line_and_at_the_poles(distances):
    X = pd.DataFrame({"lat": [60, 60, 90, 90, 0, 0, -33.9], "lon": [179.5, -179.5, 10, -70, 350, -10, 151.2]})
    found = distances(fitted("euclidean", X, None), X)
    np.testing.assert_allclose(found, straight_lines(X), atol=1e-6)
    assert found[2, 3] == found[4, 5] == 0


@pytest.mark.parametrize("name", ALL_MEASURES)
def test_every_measure_wraps_round_and_survives_its_file(name, distances):
    X = with_gaps(houses())
    measure = fitted(name, X)
    assert measure.columns == ["where", "size", "grade", "hour", "sold", "weekday", "kind"]
    found = distances(measure, X)
    assert np.isfinite(found).all() and not found.diagonal().any()
    turned = X.assign(hour=X.hour + 24, east=X.east + 360)[X.columns[::-1]]
    np.testing.assert_array_equal(distances(cc.load_measure(measure_json(measure).encode()), turned), found)
    assert measure.shares(X[:1], X[1:9]).sum(axis=1).to_numpy() == pytest.approx(1)
    if measure.is_minkowski:
        points = measure.coordinates(X)
        assert points.shape[1] == len(measure.coordinate_names)
        np.testing.assert_allclose(cdist(points, points), found, atol=1e-7)


def test_a_measure_without_rules_is_still_gower(distances):
    X = with_gaps(houses())
    built = cc.build_measure(X, meanings=MEANINGS)
    np.testing.assert_allclose(distances(built, X), distances(fitted("gower", X), X))
    np.testing.assert_array_equal(distances(cc.load_measure(measure_json(built).encode()), X), distances(built, X))


def test_a_rule_reaches_1_at_its_kilometres_or_wins_over_the_meaning(distances):
    X = houses()[["north", "east"]].set_axis(["lat", "lon"], axis=1)
    built = cc.build_measure(X, {"location": cc.ColumnRule(span=2)})
    np.testing.assert_allclose(distances(built, X), np.minimum(straight_lines(X) / 2, 1), atol=1e-8)
    assert cc.build_measure(X, {"lat": 2}).columns == ["lat", "lon"]
    risks = pd.DataFrame({"risk": ["low", "medium", "high"]})
    assert distances(cc.build_measure(risks), risks)[0].tolist() == [0, 0.5, 1]
    assert distances(cc.build_measure(risks, {"risk": cc.ColumnRule("equal")}), risks)[0].tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("period", "dates", "expected"),
    [
        ("day", ["2024-03-01 23:30", "2020-01-05 00:30", "2024-03-01 11:30"], [0, 1, 12]),
        ("week", ["2024-03-03", "2024-03-11", "2024-03-07"], [0, 1, 3]),
        ("year", ["2022-12-31", "2019-01-01", "2021-12-21"], [0, 1, 10]),
    ],
)
def test_a_date_counts_by_its_own_clock(period, dates, expected, distances):
    X = pd.DataFrame({"at": pd.to_datetime(dates).tz_localize("America/Chicago")})
    assert distances(fitted("manhattan", X, {"at": cc.Cycle(period)}), X)[0] == pytest.approx(expected)


def test_one_mistyped_place_does_not_shrink_the_town():
    X = houses(300)
    X.loc[0, ["north", "east"]] = 0.0
    schema = schema_of(as_cases(X, meanings=MEANINGS))
    points = schema.columns[0].coordinates(schema.encode(X)[0], Scale())
    assert points[:, 1:].var(axis=1).sum() == pytest.approx(1, abs=0.1)


def test_new_cells_that_cannot_be_placed_are_gaps_with_a_note():
    X = houses()
    notes = " ".join(fitted("gower", X).notes_on(X[:1].assign(grade="superb", north=-999)))
    assert "'superb', which is not in its order" in notes and "not on the globe" in notes
    with pytest.raises(cc.InputError, match="lack the column 'east'"):
        fitted("gower", X).space(X.drop(columns="east"))


def test_a_place_in_an_array_is_found_by_position(distances):
    X = houses()[["east", "size", "north"]].to_numpy()
    measure = fitted("gower", X, {"where": cc.Place(2, 0)})
    loaded = cc.load_measure(measure_json(measure).encode())
    assert loaded.columns == [1, "where"] and loaded.sources == [1, 2, 0]
    np.testing.assert_array_equal(distances(loaded, X), distances(measure, X))


def test_an_almost_empty_row_is_no_match(distances):
    X = pd.DataFrame(np.random.default_rng(0).random((50, 6)))
    X.iloc[1] = [X.iloc[0, 0], *[np.nan] * 5]
    for measure in fitted("gower", X, None), cc.build_measure(X):
        found = distances(measure, X)
        assert found[1, 1] == 0 and found[0, 1] > np.median(found)


def test_blends_nested_too_deeply_are_refused_on_reading():
    record = json.loads(measure_json(fitted("gower", houses())))
    for _ in range(250):
        record = record | {"kind": "blend", "power": 1, "weights": [1], "parts": [record], "target": "", "rows": 0}
    with pytest.raises(cc.InputError, match="nested too deeply"):
        cc.load_measure(json.dumps(record).encode())


def test_version_3_stays_readable(distances):
    rows = pd.read_csv(FROZEN / "meanings-rows.csv", parse_dates=["sold"])
    for name, first_row in json.loads((FROZEN / "meanings-expected.json").read_text()).items():
        np.testing.assert_allclose(distances(cc.load_measure(FROZEN / name), rows)[0], first_row, 1e-8, err_msg=name)
