import json

import numpy as np
import pandas as pd
import pytest
from generated import copied_noise, loans, noise_with_outcomes, visits, walks
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import coat_core as cc
from benchmarks.timing import blobs
from coat_core.cases.cases import as_cases
from coat_core.cli import main
from coat_core.validation import selection
from coat_core.validation.held_out import plan_splits
from coat_core.validation.order import in_standard_order


@pytest.fixture(scope="module")
def hidden():
    """Two of twelve columns decide the class, and only together."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 12))).add_prefix("x")
    y = pd.Series(np.where(X["x3"] * X["x7"] > 0, "same", "opposite"), name="signs")
    return X, y, cc.advise(X[:300], y[:300])


def test_a_learned_measure_wins_and_its_model_delivers_the_score(hidden):
    X, y, advice = hidden
    got = advice.model.score(X[300:], y[300:])
    assert advice.found and got > advice.frame.set_index("measure")["score"][advice.plain] + 0.15
    assert abs(got - advice.score) < 0.06 and advice.interval[0] < advice.score < advice.interval[1]
    assert set(advice.weights.index[:2]) == {"x3", "x7"} and advice.weights.sum() == pytest.approx(1)
    assert all(name in advice.headline for name in ("'x3'", "'x7'", "'signs'")) and not advice.hints
    assert advice.measure.origin.rows == 300 and advice.plot().data


def test_the_estimator_gives_the_advices_answer_with_or_without_its_measure(hidden):
    X, y, advice = hidden
    for measure in ("auto", advice.measure):
        model = cc.CoATClassifier(measure).fit(X[:300], y[:300])
        assert model.predict_proba(X[300:]) == pytest.approx(advice.model.predict_proba(X[300:]))


def test_the_plain_baseline_is_scikit_learns_on_the_same_folds():
    X, _ = noise_with_outcomes(25, 3)
    cases = in_standard_order(as_cases(X[["x1", "x2"]], X["x0"] + X["x1"]))
    guesses = np.empty(25)
    for train, test in plan_splits(cases)[0]:
        model = make_pipeline(StandardScaler(), KNeighborsRegressor()).fit(cases.X.iloc[train], cases.y.iloc[train])
        guesses[test] = model.predict(cases.X.iloc[test])
    scores = selection.select_measure(cases, (selection.Vote(5),), selection.Scoring("r2")).choice.scores
    assert scores["euclidean:zscore"] == pytest.approx(1 - np.mean((guesses - cases.y) ** 2) / cases.y.var(ddof=0))


def test_noticed_groups_lead_the_headline_and_one_flag_undoes_them(tmp_path, capsys):
    visits().to_csv(path := tmp_path / "visits.csv", index=False)
    command = ["advise", str(path), "--target", "ill", "--format", "json"]
    assert main(command) == 0
    careful = json.loads(capsys.readouterr().out)
    assert not careful["found"] and careful["other_score"] > 0.9 and "--no-group" in careful["notes"][0]
    assert careful["headline"] == cc.advise(visits(), "ill").headline and "a new 'who'" in careful["headline"]
    assert main([*command, "--no-group"]) == 0
    assert json.loads(capsys.readouterr().out)["score"] > 0.9


def test_only_the_past_vouches_for_the_future():
    advice = cc.advise(walks(), "level")
    assert not advice.found and "later rows" in advice.headline and advice.other_score > 0.7
    assert advice.hints[0].applied


def test_copies_of_noise_are_no_finding_and_make_no_model_sure():
    advice = cc.advise(*copied_noise(), groups=np.arange(300) // 5)
    assert not advice.found and sum("200 of 300 rows are exact copies" in note for note in advice.notes) == 1
    new = pd.DataFrame(np.random.default_rng(5).normal(size=(100, 4))).add_prefix("x")
    assert advice.model.predict_proba(new).max(axis=1).mean() < 0.7


def test_two_sites_give_advice_with_a_caveat():
    X, y = blobs(28, columns=2, classes=2)
    advice = cc.advise(X + 9 * y[:, None], y, groups=np.arange(28) % 2)
    assert advice.found and "range is too narrow" in advice.explanation


def test_a_small_class_gets_its_own_figure_and_a_rare_one_counts_equally():
    small, rare = cc.advise(*loans(300, cut=1.3)), cc.advise(*loans(300, cut=1.9))
    assert (small.score_name, rare.score_name) == ("accuracy", "balanced_accuracy") and rare.baseline == pytest.approx(
        0.5
    )
    for advice in (small, rare):
        found = advice.class_scores.set_index("class").loc["default", "right"]
        assert f"{found:.0%} of the small class 'default'" in advice.headline


def test_a_leak_comes_first_in_the_headline():
    X, y = noise_with_outcomes(28, 2)
    advice = cc.advise(X.assign(answer=y.map({0: "no", 1: "yes"})), y)
    assert advice.headline.startswith("Check 'answer' first") and advice.hints[0].kind == "giveaway"


def test_a_column_gets_the_share_that_the_user_insists_on_or_is_left_out():
    X, y = loans(150)
    advice = cc.advise(X, y, insist={"town": 0.4, "savings": 0})
    assert advice.weights["town"] == pytest.approx(0.4, abs=0.03) and "savings" not in advice.measure.columns
    assert advice.model.predict(X.drop(columns="savings")[:3]).shape == (3,)


def test_the_folds_give_a_place_its_share():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"lat": random.uniform(52, 52.1, 200), "lon": random.uniform(0, 0.1, 200), "area": random.normal(size=200)}
    )
    advice = cc.advise(frame, np.sin(frame["lat"] * 90) + np.cos(frame["lon"] * 90) + 0.3 * frame["area"])
    assert advice.meanings == {"location": cc.Place("lat", "lon")} and advice.weights.index[0] == "location"
    assert advice.frame["measure"].str.contains("location").sum() == 2


def test_a_large_table_screens_stock_measures_on_rows_that_are_not_tested(monkeypatch):
    for name, rows in {
        "ENOUGH_TESTED": 100,
        "_FEWEST_TO_SCREEN": 50,
        "_MOST_ROWS": 250,
        "_FEWEST_OF_MOST_ROWS": 0,
    }.items():
        monkeypatch.setattr(selection, name, rows)
    advice = cc.advise(*blobs(300, columns=3), k=3)
    assert advice.class_scores["tested"].sum() == 100 and len(advice.frame) == 6 and "3 nearest" in advice.explanation
    assert len(advice.model.predictor_.cases) == 300 and any("sample of 250" in note for note in advice.notes)


def test_a_text_gets_its_weight_beside_ordinary_columns():
    random = np.random.default_rng(0)
    kind, size = random.integers(2, size=160), random.normal(size=160)
    filler = [" ".join(random.choice(["the", "old", "new", "desk", "lamp", "rug", "was", "is"], 6)) for _ in kind]
    frame = pd.DataFrame({"note": np.where(kind, "broken ", "lovely ") + np.array(filler, object), "size": size})
    frame["urgent"] = (kind == 1) ^ (size > 0)
    assert [(hint.kind, hint.column) for hint in cc.advise(frame[:28], "urgent").hints] == [("text", "note")]
    cases = cc.select_cases(frame, "urgent", features=["note", "size"])
    advice = cc.advise(cases.X, cases.y)
    assert advice.score > 0.8 and advice.weights.min() > 0.05


@pytest.mark.parametrize("y", [[0, 1] * 6, [0] * 11 + [1], list(np.arange(12) / 4), [0.5] * 11 + [9.5]])
def test_a_tiny_table_gets_finite_figures(y):
    advice = cc.advise(pd.DataFrame({"x": np.arange(12.0), "same": 1.0}), y)
    assert np.isfinite([advice.score, *advice.interval]).all() and "nan" not in f"{advice.headline}{advice.readable()}"
    assert any("no measure was learned" in note for note in advice.notes) and advice.plot().data


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (9, {}, "takes 10 rows"),
        (12, {"k": 10}, "fewer neighbours"),
        (12, {"k": 0}, "1 or more"),
        (12, {"score": "r2"}, "treated as classes"),
        (12, {"score": "acuracy"}, "Did you mean"),
        (12, {"threshold": 2}, "between 0 and 1"),
        (12, {"class_weight": {5: 2}}, "no class 5"),
        (12, {"insist": {0: 0.5}}, "takes 30 rows"),
        (40, {"insist": {"size": 0.5}}, "no compared column 'size'"),
        (40, {"insist": {0: 25}}, "from 0 to 0.9"),
        (40, {"insist": {0: 0}}, "Every column is left out"),
    ],
)
def test_what_cannot_be_tested_is_refused(rows, options, reason):
    with pytest.raises(cc.InputError, match=reason):
        cc.advise(np.arange(rows)[:, None], np.arange(rows) % 2, **options)
