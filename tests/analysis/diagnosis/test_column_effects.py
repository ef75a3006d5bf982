import numpy as np
import pandas as pd
import pytest
from placing import case_base

import coat_core as cc
from coat_core.analysis.diagnosis import column_effects as columns
from coat_core.inversions.balanced import balanced_estimate
from coat_core.inversions.tally import tally
from coat_core.validation.own_rows import OWN_ROWS_NOTE

OUTCOMES = ["class", [0, 1, 2], "numeric"]


def mixed(rows=45, gaps=True):
    random = np.random.default_rng(0)
    y = random.choice(3, rows, p=[0.55, 0.3, 0.15])
    X = pd.DataFrame(
        {
            "signal": (y + random.normal(0, 0.5, rows)).round(1),
            "noise": random.integers(0, 900, rows) * 1.0,
            "colour": pd.Categorical(random.choice(list("rgb"), rows)),
            "hint": pd.Categorical(np.where(random.random(rows) < 0.7, y, 0)),
        }
    )
    X.loc[::7, "signal"] = np.nan if gaps else 1.0
    return X, y


def balanced_rate(X, y, measure, outcome, weights=None):
    base = case_base(X, y, measure, outcome)
    return tally(base.space, base.outcome, weights=weights).balanced_rate


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("measure", ["euclidean:zscore", "gower", "chebyshev", "hamming", "cosine:zscore"])
def test_effects_are_the_rates_of_the_smaller_tables(measure, outcome):
    X, y = mixed()
    effects = cc.column_effects(X, y, measure=measure, outcome=outcome)
    assert effects.rate == pytest.approx(balanced_rate(X, y, measure, outcome))
    for row in effects.frame.itertuples():
        single = "euclidean" if measure.startswith("cosine") else measure
        assert row.alone == pytest.approx(balanced_rate(X[[row.column]], y, single, outcome))
        assert effects.rate + row.change == pytest.approx(
            balanced_rate(X.drop(columns=row.column), y, measure, outcome)
        )


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_errors_are_those_of_deleting_each_row(outcome):
    X, y = mixed(30)
    weights = np.array([1.0, 0.5, 3.0])[y]
    base = case_base(X, y, "manhattan", outcome)
    rest = [np.delete(np.arange(30), row) for row in range(30)]
    rates = np.array([tally(base.space.take(r), base.outcome.take(r), weights=weights[r]).balanced_rate for r in rest])
    errors = balanced_estimate(base.space, base.outcome, weights).errors
    assert errors == pytest.approx((rates - rates.mean()) * np.sqrt(29 / 30))


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_sampled_triples_agree_with_the_full_count(outcome, monkeypatch):
    X, y = mixed(300, gaps=False)
    exact = cc.column_effects(X, y, outcome=outcome).frame.set_index("column")
    monkeypatch.setattr(columns, "MOST_COUNTED_COLUMNS", 2)
    effects = cc.column_effects(X, y, outcome=outcome)
    sampled = effects.frame.set_index("column").loc[exact.index]
    assert "random triples" in effects.sampling
    for name in ("alone", "change"):
        assert sampled[name].to_numpy() == pytest.approx(exact[name].to_numpy(), abs=0.005)
        widths = [(frame[f"{name}_high"] - frame[f"{name}_low"])["signal"] for frame in (sampled, exact)]
        assert widths[0] == pytest.approx(widths[1], rel=0.25)


def test_verdicts_name_the_signal_and_the_noise():
    effects = cc.column_effects(*mixed(400))
    assert effects.named("helps") == ["signal", "hint"] and set(effects.named("only noise")) == {"noise", "colour"}
    assert effects.rate_without_noise < effects.rate
    assert effects.headline.startswith("'signal' and 'hint' help")


def test_columns_that_matter_only_together_are_not_called_noise():
    cases = cc.select_cases(cc.load_dataset("monks_1"), "accepted")
    effects = cc.column_effects(cases.X, cases.y)
    assert set(effects.named("helps up close")) == {"head", "body"}
    assert set(effects.named("only noise")) == {"smiling", "tie", "holding"}


@pytest.fixture
def fewer_triples(monkeypatch):
    monkeypatch.setattr("coat_core.analysis.diagnosis.triples._STEPS", 20_000_000)


def test_a_wide_table_shows_its_few_useful_columns_first(fewer_triples):
    y = np.arange(300) % 2
    X = np.random.default_rng(0).normal(size=(300, 600))
    X[:, :3] += 1.5 * y[:, None]
    effects = cc.column_effects(X, y, measure="cosine")
    assert set(effects.frame["column"][:3]) == {0, 1, 2} and len(effects.named("no clear effect")) > 590
    assert effects.measure == "euclidean:zscore" and "stands in" in effects.details[-1]


def test_a_long_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(columns, "_MOST_ROWS", 400)
    effects = cc.column_effects(*mixed(20_000), seed=5)
    assert "400 of the 20,000 rows (seed 5)" in effects.sampling and effects.frame["column"][0] == "signal"


def test_one_column_is_compared_with_chance():
    X, y = mixed(200)
    effects = cc.column_effects(X[["signal"]], y)
    assert effects.frame["change"][0] == pytest.approx(0.5 - effects.rate)
    assert effects.headline.endswith(": better than chance.")


def test_a_measure_that_needs_all_its_columns_says_so():
    X, y = mixed(gaps=False)
    effects = cc.column_effects(X[["signal", "noise"]], y, measure="cosine")
    assert "left blank" in effects.details[-1] and (effects.readable()["Change without it"] == "").all()


def test_a_function_is_refused():
    with pytest.raises(cc.InputError, match="no columns to leave out"):
        cc.column_effects(*mixed(), measure=lambda a, b: 1.0)


def test_a_learned_measure_is_split_on_rows_that_it_did_not_see():
    X, y = mixed(300)
    learned = cc.MeasureLearner(random_state=0).fit(X[:200], y[:200]).measure_
    effects = cc.column_effects(X, y, measure=learned)
    assert effects.rate == pytest.approx(cc.rank_measures(X, y, [learned]).frame["balanced_rate"][0])
    assert OWN_ROWS_NOTE in effects.notes and "signal" in effects.named("helps")


def test_a_saved_measure_is_treated_as_the_fitted_one_that_it_is(tmp_path):
    X, y = mixed(300)
    cc.save_measure(cc.MeasureLearner(random_state=0).fit(X[:200], y[:200]), tmp_path / "learned.json")
    assert OWN_ROWS_NOTE in cc.column_effects(X, y, measure=tmp_path / "learned.json").notes
    cc.save_measure("cosine:zscore", tmp_path / "cosine.json", X=X)
    assert cc.column_effects(X, y, measure=tmp_path / "cosine.json").frame["column"][0] == "signal"


@pytest.mark.parametrize("call", [cc.column_effects, cc.advise])
def test_a_table_that_holds_only_its_groups_is_refused(call):
    with pytest.raises(cc.InputError, match="No column holds"):
        call(pd.DataFrame({"site": np.arange(60) // 5}), np.arange(60) % 2, groups="site")


def test_weak_columns_are_found_among_thousands(fewer_triples):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 2_000))
    X[:, :10] += 0.9 * y[:, None]
    useful = cc.column_effects(X, y).named(columns.USEFUL_ALONE)
    assert set(range(10)) <= set(useful) and len(useful) <= 12


def test_a_column_that_matters_in_part_of_its_range_is_not_called_noise():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"sex": random.choice(["f", "m"], 900), "age": random.uniform(0, 70, 900), "luck": random.random(900)}
    )
    saved = ((X["sex"] == "f") | (X["age"] < 9)) ^ (random.random(900) < 0.12)
    verdicts = cc.column_effects(X, saved).frame.set_index("column")["verdict"]
    assert verdicts["age"] not in (columns.NOISE, columns.UNCLEAR) and verdicts["luck"] == columns.NOISE


@pytest.mark.parametrize("most", [120, 1])
def test_a_column_that_only_names_the_group_does_not_help_other_groups(most, monkeypatch):
    monkeypatch.setattr(columns, "MOST_COUNTED_COLUMNS", most)
    who = np.repeat(np.arange(8), 30)
    X = pd.DataFrame({"site": who.astype(str), "luck": np.random.default_rng(0).random(240)})
    blind, aware = (cc.column_effects(X, who % 2, groups=groups).frame.set_index("column") for groups in (False, who))
    assert blind.at["site", "alone"] < 0.4 and aware.at["site", "alone"] == pytest.approx(0.5)
