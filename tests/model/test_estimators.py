"""The estimators' conventions, and the paper's rule."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import coat_core as cc


@pytest.fixture(scope="module")
def penguins():
    cases = cc.select_cases(cc.load_dataset("penguins"), "species")
    return cases.X, cases.y


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [
        cc.CoATClassifier(),
        cc.CoATClassifier("gower", "paper"),
        cc.CoATRegressor(),
        cc.CoATRegressor("euclidean", "paper"),
    ],
    ids=str,
)
def test_scikit_learns_checks(model, less_work):
    check_estimator(model)


def test_pipelines_searches_and_pickles_take_mixed_columns(penguins, less_work):
    grid = {"coatclassifier__measure": ["hamming", "gower"], "coatclassifier__rule": ["paper", "calibrated"]}
    search = GridSearchCV(make_pipeline(cc.CoATClassifier()), grid, cv=2, error_score="raise").fit(*penguins)
    assert search.best_params_["coatclassifier__measure"] == "gower"
    model = cc.CoATClassifier().fit(*penguins)
    reordered = penguins[0].iloc[:, ::-1].assign(extra=1)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(reordered), model.predict_proba(penguins[0]))


def test_precomputed_distances_cross_validate_like_their_measure():
    X, y = datasets.load_iris(return_X_y=True)
    distances = np.abs(X[:, None] - X).sum(axis=2)
    by_name = cross_val_score(cc.CoATClassifier("manhattan"), X, y)
    assert np.array_equal(cross_val_score(cc.CoATClassifier("precomputed"), distances, y), by_name)


def test_a_query_does_not_move_the_scaling(penguins):
    X, y = penguins
    model, wild = cc.CoATClassifier("euclidean:zscore").fit(X, y), X.iloc[:2].assign(body_mass_g=[3750, 1e9])
    assert np.array_equal(model.delta_gamma(wild)[0], model.delta_gamma(X.iloc[:1])[0])


def test_new_rows_may_be_odd_but_not_lack_a_column(penguins):
    X, y = penguins
    model, row = cc.CoATClassifier().fit(X, y), X.iloc[0].to_dict() | {"island": "Atlantis", "sex": None}
    assert model.predict(row).tolist() == ["Adelie"]
    assert "Atlantis" in " ".join(model.notes_on(row))
    assert np.isfinite(model.predict_proba(dict.fromkeys(X))).all()
    with pytest.raises(cc.InputError, match="island"):
        model.predict(X.drop(columns="island"))


@pytest.mark.parametrize(
    "model, y, message",
    [
        (cc.CoATClassifier(rule="papers"), [0, 1] * 3, "Did you mean 'paper'"),
        (cc.CoATClassifier(), ["a"] * 6, "only one class"),
        (cc.CoATClassifier(), np.arange(6) / 7, "CoATRegressor"),
        (cc.CoATRegressor(), list("ababab"), "not a number"),
        (cc.CoATRegressor(candidates=[1, np.nan]), range(6), "finite"),
        (cc.CoATRegressor(outcome="class"), range(6), "CoATClassifier"),
    ],
)
def test_refusals(model, y, message):
    with pytest.raises(cc.InputError, match=message):
        model.fit(np.arange(6.0)[:, None], list(y))


@pytest.mark.parametrize("estimator, y", [(cc.CoATClassifier, [0, 0, 1]), (cc.CoATRegressor, [1e200, 1e200, 3e200])])
@pytest.mark.parametrize("X", [[[1.0], [1.0], [1.0]], [[0.0], [1.0], [1e150]], [["a"], ["a"], [None]]])
def test_the_poorest_tables_get_an_answer(estimator, y, X):
    answers = estimator().fit(X, y).predict(X)
    assert ((min(y) <= answers) & (answers <= max(y))).all()


def test_the_calibrated_rule_is_not_drawn_to_a_small_class():
    frame = cc.load_dataset("balance_scale").frame.sample(frac=1, random_state=0)
    X, y = frame.iloc[:, :-1], frame["tips"]
    paper, ours = (cc.CoATClassifier("euclidean", rule).fit(X[:400], y[:400]) for rule in ("paper", "calibrated"))
    assert np.mean(paper.predict(X[400:]) == "B") > 0.3 > 0.15 > np.mean(ours.predict(X[400:]) == "B")
    assert ours.score(X[400:], y[400:]) > 0.85
    assert not hasattr(paper, "predict_proba")


def test_auto_sees_past_noisy_columns():
    X, y = datasets.make_moons(500, noise=0.15, random_state=0)
    X = np.hstack([X, np.random.default_rng(0).normal(size=(500, 25))])
    auto, plain = (cc.CoATClassifier(m).fit(X[:300], y[:300]).score(X[300:], y[300:]) for m in ("auto", "gower"))
    assert auto > 0.95 > 0.9 > plain


def test_auto_does_not_depend_on_the_columns_units(less_work):
    X, y = datasets.load_wine(return_X_y=True)
    found = [cc.CoATClassifier(rule="paper").fit(X * unit, y).delta_gamma(X * unit) for unit in (1, 2.0**-90, 2.0**600)]
    assert np.array_equal(found[0], found[1]) and np.array_equal(found[0], found[2])


def test_auto_claims_nothing_on_pure_noise():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 150)), rng.integers(0, 2, 100)
    assert cc.CoATClassifier().fit(X[:100], y).predict_proba(X[100:]).max(axis=1).mean() < 0.7


def test_repeated_rows_are_predicted_near_their_mean():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(["a", "b"], (60, 2)))
    y = (X == "a").sum(axis=1) + rng.normal(size=60)
    assert np.abs(cc.CoATRegressor().fit(X, y).predict(X) - y.groupby([X[0], X[1]]).transform("mean")).max() < 0.5


def test_many_small_classes_are_learned():
    X, y = datasets.make_blobs(400, 6, centers=80, random_state=0)
    assert cc.CoATClassifier().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9


def test_ordered_classes_keep_sorted_columns():
    X, order = np.arange(30.0)[:, None], ["low", "mid", "high"]
    model = cc.CoATClassifier("euclidean").fit(X, pd.Categorical(np.repeat(order, 10), order, ordered=True))
    assert model.classes_.tolist() == ["high", "low", "mid"]
    assert model.predict_proba(X[[2, 15, 28]]).argmax(axis=1).tolist() == [1, 2, 0]
    assert model.explain([2.0]).candidates.index.tolist() == order


@pytest.mark.parametrize("estimator", [cc.CoATClassifier, cc.CoATRegressor])
def test_the_papers_weights_add_up_to_the_lead(estimator):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 3, (40, 2)), rng.integers(0, 4, 40)
    found = estimator("euclidean", "paper").fit(X, y).explain(X[0], most=40)
    counts = found.candidates["delta_gamma"]
    assert found.prediction == found.paper_prediction == counts.idxmin()
    assert found.cases["weight"].sum() == counts[found.rival] - counts[found.prediction] > 0
    assert found.cases["weight"].abs().is_monotonic_decreasing


@pytest.mark.parametrize("estimator", [cc.CoATClassifier, cc.CoATRegressor])
@pytest.mark.parametrize(("measure", "grouped"), [("auto", False), ("auto", True), ("gower", False)])
def test_the_order_of_the_training_rows_changes_nothing(estimator, measure, grouped, less_work):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.integers(0, 4, 90), "b": rng.choice(["u", "v", None], 90), "site": np.arange(90) % 9})
    y, answers = rng.integers(0, 3, 90), []
    for rows in (np.arange(90), rng.permutation(90)):
        model = estimator(measure).fit(X.iloc[rows], y[rows], groups="site" if grouped else None)
        answers.append(getattr(model, "predict_proba", model.predict)(X))
    assert answers[0] == pytest.approx(answers[1], abs=1e-12)


def patients():
    """Each patient's visits lie close together, and the outcome has nothing to do with the columns."""
    rng, who = np.random.default_rng(0), np.repeat(np.arange(60), 4)
    return rng.normal(size=(60, 4))[who] + rng.normal(0, 0.01, (240, 4)), rng.integers(0, 2, 60)[who], who


@pytest.mark.parametrize("measure", ["auto", "euclidean"])
def test_a_group_does_not_vouch_for_itself_in_the_calibration(measure):
    (X, y, who), new = patients(), np.random.default_rng(1).normal(size=(100, 4))
    misled = cc.CoATClassifier(measure).fit(X, y, time=False).predict_proba(new)
    told = cc.CoATClassifier(measure).fit(np.c_[who, X], y, groups=0).predict_proba(np.c_[np.arange(100), new])
    assert told.max(axis=1).mean() < 0.7 < 0.8 < misled.max(axis=1).mean()


@pytest.mark.parametrize("measure", ["auto", "manhattan:rank"])
def test_an_empty_or_a_far_row_gets_a_warning(penguins, measure):
    X, y = penguins
    model, usual = cc.CoATClassifier(measure).fit(X, y), X.iloc[0].to_dict()
    assert model.warnings_on(usual) == []
    assert "no known value" in model.notes_on(dict.fromkeys(X))[0]
    far = model.explain(usual | {"body_mass_g": 50_000})
    assert far.warnings == far.notes and far.warnings[0].startswith("Nothing is close")
    assert "Nothing is close" in repr(far) and far.plot().data


@pytest.mark.parametrize("rule", ["calibrated", "paper"])
def test_huge_outcomes_are_predicted_as_small_ones(rule):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 2)), rng.uniform(-1.9, 1.9, 40)
    small, huge = (cc.CoATRegressor(rule=rule).fit(X, y * unit) for unit in (1, 2.0**1023))
    assert huge.predict(X) / 2.0**1023 == pytest.approx(small.predict(X))
    assert np.isfinite(huge.explain(X[0]).cases["weight"]).all()


@pytest.mark.parametrize("beside", [{}, {"noise": np.arange(60) % 7}], ids=["alone", "beside a number"])
def test_auto_reads_vectors(beside):
    y = np.arange(60) % 2
    X = pd.DataFrame({"vector": list(np.random.default_rng(0).normal(size=(60, 8)) + 3 * np.eye(8)[y])} | beside)
    assert cc.CoATClassifier().fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.8


def test_a_useless_text_does_not_spoil_the_automatic_measure():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 8))).add_prefix("x")
    frame = X.assign(note=[" ".join(random.choice(list("abcdefghijklmn"), 7)) for _ in range(300)], y=X["x0"] ** 2)
    cases = cc.select_cases(frame, "y", features=[*X, "note"])
    model = cc.CoATRegressor().fit(cases.X[:200], cases.y[:200])
    assert model.score(cases.X[200:], cases.y[200:]) > 0.85
