import json

import numpy as np
import pandas as pd
import pytest
from coat_core.analysis.advice.choice import choose
from sklearn.metrics import accuracy_score, balanced_accuracy_score, r2_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import coat_core as cc
from benchmarks.timing import blobs
from coat_core.analysis.advice import validation
from coat_core.analysis.advice.hints import find_hints
from coat_core.cases.cases import as_cases
from coat_core.cases.splits import folds
from coat_core.cli import main
from coat_core.measures.neighbours import knn_credits
from coat_core.voting.scoring import Scoring


def patients(count=40, visits=4):
    """A patient's rows lie close together, and the outcome has nothing to do with the columns."""
    random, who = np.random.default_rng(0), np.repeat(np.arange(count), visits)
    X = pd.DataFrame(random.normal(size=(count, 4))[who] + random.normal(0, 0.05, (len(who), 4)), columns=list("abcd"))
    return X.assign(who=[f"P{i}" for i in who], ill=np.where(who % 2, "yes", "no")).sample(frac=1, random_state=0)


def walks(rows=300):
    """Unrelated random walks: adjacent days look alike, and the past says nothing of the future."""
    steps = np.random.default_rng(0).normal(size=(rows, 5))
    return pd.DataFrame(steps.cumsum(axis=0), columns=[*"abcd", "level"])


def hinted(frame, target, **options):
    return [(hint.kind, hint.column) for hint in find_hints(cc.select_cases(frame, target, **options), frame)]


@pytest.fixture(scope="module")
def hidden():
    """Two of twelve columns decide the class, and only together."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 12))).add_prefix("x")
    y = pd.Series(np.where(X["x3"] * X["x7"] > 0, "same", "opposite"), name="signs")
    return X, y, cc.advise(X[:300], y[:300])


def test_a_learned_measure_wins_and_its_score_comes_true(hidden):
    X, y, advice = hidden
    neighbours = make_pipeline(cc.MeasureTransformer(advice.measure), KNeighborsClassifier())
    got = neighbours.fit(X[:300], y[:300]).score(X[300:], y[300:])
    assert advice.found and got > advice.frame.set_index("measure")["score"][advice.plain] + 0.15
    assert abs(got - advice.score) < 0.06 and advice.interval[0] < advice.score < advice.interval[1]
    assert set(advice.weights.index[:2]) == {"x3", "x7"} and advice.weights.sum() == pytest.approx(1)
    assert "'signs'" in advice.headline and advice.measure.has_seen(X)[:300].all() and not advice.hints


def test_the_plain_baseline_is_scikit_learns_on_the_same_folds(hidden):
    X, y, advice = hidden
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    splits = folds(as_cases(X[:300], y[:300]), 5, 0)
    right = sum(model.fit(X.iloc[a], y.iloc[a]).score(X.iloc[b], y.iloc[b]) * len(b) for a, b in splits)
    assert advice.frame.set_index("measure")["score"]["euclidean:zscore"] == pytest.approx(right / 300)
    assert advice.baseline == pytest.approx(y[:300].value_counts(normalize=True).max())


def test_the_chart_marks_the_advice_and_shows_what_the_sentence_names(hidden):
    advice = hidden[2]
    traces = {trace.name.casefold(): trace for trace in advice.plot().data}
    assert traces[f"<b>{advice.words}</b>"].y == (advice.score,) and "euclidean distance on z-scores" in traces


@pytest.mark.parametrize(
    ("name", "oracle"), [("accuracy", accuracy_score), ("balanced_accuracy", balanced_accuracy_score), ("r2", r2_score)]
)
def test_a_resamples_score_is_scikit_learns(name, oracle):
    random = np.random.default_rng(0)
    y, guessed, weights = random.choice(3, 60, p=[0.6, 0.3, 0.1]), random.integers(3, size=60), random.poisson(2, 60)
    truth = as_cases(np.zeros((60, 1)), y, "numeric" if name == "r2" else "class").outcomes
    credits = knn_credits(guessed[:, None] * 1.0 if name == "r2" else np.eye(3)[guessed], truth)
    ours = Scoring(name, 5).scores(credits[:, None], truth, weights[None] * 1.0).item()
    assert ours == pytest.approx(oracle(y, guessed, sample_weight=weights))


def chosen_among(credits, learned=()):
    rows = len(next(iter(credits.values())))
    cases, rates = as_cases(np.zeros((rows, 1)), np.arange(rows) % 2), pd.Series(0.3, list(credits))
    tested = validation.Validation(cases, np.ones(rows), pd.DataFrame(credits), rates, dict.fromkeys(learned))
    return choose(tested, Scoring("accuracy", 5), seed=0)


def test_the_luckiest_of_many_useless_measures_shows_no_gain():
    random = np.random.default_rng(0)
    choices = [chosen_among({str(k): random.integers(2, size=200) * 1.0 for k in range(20)}) for _ in range(40)]
    assert np.mean([choice.scores.max() for choice in choices]) > 0.555
    assert np.mean([choice.score for choice in choices]) < 0.52 and sum(choice.found for choice in choices) <= 2


@pytest.mark.parametrize(("lead", "winner"), [(0, "gower"), (4, "gower"), (40, "blend")])
def test_the_simpler_measure_wins_unless_the_gain_is_clear(lead, winner):
    rows = np.arange(1_000)
    assert chosen_among({"gower": (rows < 800) * 1.0, "blend": (rows < 800 + lead) * 1.0}, ["blend"]).name == winner


def test_the_command_notices_a_group_and_finds_nothing_once_it_is_held_out(tmp_path, capsys):
    patients().to_csv(path := tmp_path / "visits.csv", index=False)
    command = ["advise", str(path), "--target", "ill", "--format", "json"]
    assert main(command) == 0
    blind = json.loads(capsys.readouterr().out)
    assert blind["found"] and "--group 'who'" in blind["notes"][0]
    assert main([*command, "--group", "who", "--output", str(tmp_path / "m.json")]) == 0
    fair, python = (
        json.loads(capsys.readouterr().out),
        cc.advise(patients().iloc[:, :5], patients()["ill"], groups="who"),
    )
    assert (
        not fair["found"] and fair["headline"] == python.headline and fair["headline"].startswith("Nothing was found")
    )
    assert cc.load_measure(tmp_path / "m.json").name == fair["measure"]


def test_two_sites_give_advice_with_a_caveat():
    X, y = blobs(28, columns=2, classes=2)
    advice = cc.advise(X + 9 * y[:, None], y, groups=np.arange(28) % 2)
    assert advice.found and "range is too narrow" in advice.explanation


def test_only_the_past_vouches_for_the_future():
    frame = walks()
    advice = cc.advise(frame.iloc[:, :4], frame["level"], time=frame.index)
    assert not advice.found and "later rows" in advice.headline and not advice.hints
    free, timed = (
        cc.rank_measures(frame.iloc[:, :4], frame["level"], "euclidean", time=t) for t in (None, frame.index)
    )
    assert timed.frame["local_rate"][0] != free.frame["local_rate"][0]


def test_time_is_noticed_in_the_order_of_the_file_or_in_a_date():
    dated = walks().assign(day=pd.date_range("2024-01-01", periods=300)).sample(frac=1, random_state=0)
    assert hinted(walks(), "level") == [("time", None)]
    assert hinted(dated, "level", features=list("abcd")) == [("time", "day")]
    assert hinted(dated, "level", time="day") == []


def test_names_that_differ_only_in_their_last_number_are_groups():
    frame = patients()
    frame["who"] += "_" + frame.groupby("who").cumcount().astype(str)
    assert hinted(frame, "ill") == [("groups", "who")]
    cases = cc.select_cases(frame, "ill", groups="who")
    assert cases.groups.nunique() == 40 and "last number is ignored" in cases.notes[-1]


def test_sorting_by_the_outcome_and_ordinary_features_raise_no_alarm():
    X, y = blobs(600, columns=3, classes=40)
    frame = pd.DataFrame(X).add_prefix("x").assign(size=y // 8, y=y).sort_values("y")
    assert hinted(frame, "y", outcome="class") == hinted(frame, "y", outcome="numeric") == []
    assert hinted(cc.load_dataset("penguins").frame, "body_mass_g") == []


def test_a_rare_class_is_counted_equally_and_shown():
    random = np.random.default_rng(0)
    y = np.where(np.arange(300) % 20 == 0, "spill", "clean")
    advice = cc.advise(random.normal(size=(300, 3)) + 2.5 * np.outer(y == "spill", [1, 0, 0]), y)
    assert advice.score_name == "balanced_accuracy" and advice.baseline == pytest.approx(0.5) and advice.found
    assert advice.class_scores.set_index("class").loc["spill", "right"] > 0.6 and "'spill'" in advice.details[-1]


def test_a_large_table_screens_stock_measures_on_rows_that_are_not_tested(monkeypatch):
    for name, rows in {"_ENOUGH_TESTED": 100, "_FEWEST_TO_SCREEN": 50}.items():
        monkeypatch.setattr(validation, name, rows)
    advice = cc.advise(*blobs(300, columns=3), k=3)
    assert advice.class_scores["tested"].sum() == 100 and len(advice.frame) == 8 and "3 nearest" in advice.headline


def test_a_text_gets_its_weight_beside_ordinary_columns():
    random = np.random.default_rng(0)
    kind, size = random.integers(2, size=160), random.normal(size=160)
    filler = [" ".join(random.choice(["the", "old", "new", "desk", "lamp", "rug", "was", "is"], 6)) for _ in kind]
    frame = pd.DataFrame({"note": np.where(kind, "broken ", "lovely ") + np.array(filler, object), "size": size})
    frame["urgent"] = (kind == 1) ^ (size > 0)
    assert hinted(frame, "urgent") == [("text", "note")]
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
    ],
)
def test_what_cannot_be_tested_is_refused(rows, options, reason):
    with pytest.raises(cc.InputError, match=reason):
        cc.advise(np.arange(rows)[:, None], np.arange(rows) % 2, **options)
