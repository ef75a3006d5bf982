import numpy as np
import pandas as pd
import pytest
from generated import houses, loans
from sklearn.metrics import balanced_accuracy_score

import coat_core as cc


@pytest.fixture(scope="module")
def lender():
    return cc.CoATClassifier("euclidean:zscore").fit(*loans(900))


@pytest.fixture(scope="module")
def valuer():
    return cc.CoATRegressor("euclidean:zscore").fit(*houses(1200))


def test_chances_and_plausible_classes_come_true(lender):
    new, truth = loans(3000, seed=1)
    answers = lender.answer(new.assign(fate=truth), level=0.95)
    chance = answers.frame["chance of default"]
    assert (chance - (truth == "default")).groupby(pd.qcut(chance, 4)).mean().abs().max() < 0.07
    held = np.mean([right in classes for right, classes in zip(truth, answers.frame["plausible"], strict=True)])
    assert held == answers.coverage == pytest.approx(0.95, abs=0.025)
    assert answers.score == pytest.approx(lender.score(new, truth))
    assert answers.score == pytest.approx(lender.promise_.score, abs=0.04)
    assert "was promised" in answers.headline and not answers.changed and (answers.frame["warning"] != "").mean() < 0.03


def test_a_range_holds_for_cheap_and_dear_rows(valuer):
    new, truth = houses(3000, seed=1)
    answers = valuer.answer(new, y=truth)
    frame = answers.frame
    quarter = pd.qcut(frame["predicted"], 4, labels=False)
    assert truth.between(frame["low"], frame["high"]).groupby(quarter).mean().between(0.85, 0.95).all()
    widths = (frame["high"] - frame["low"]).groupby(quarter).median()
    assert widths[3] > 2 * widths[0] and answers.score == pytest.approx(valuer.score(new, truth))


def test_a_rare_class_is_found_and_covered_as_often_as_a_common_one():
    (X, y), (new, truth) = loans(1200, cut=2), loans(4000, seed=1, cut=2)
    model = cc.CoATClassifier("euclidean:zscore", class_weight="auto").fit(X, y)
    frame = model.answer(new).frame
    assert balanced_accuracy_score(truth, frame["predicted"]) == pytest.approx(model.promise_.score, abs=0.06)
    assert np.mean(["default" in classes for classes in frame["plausible"][truth == "default"]]) > 0.82
    assert frame["chance of default"].mean() < 0.1  # The chances themselves are not inflated.


def test_a_threshold_is_the_chance_from_which_the_smaller_class_is_the_answer():
    frame = cc.CoATClassifier("gower", threshold=0.2).fit(*loans(200, cut=0.8)).answer(loans(200, seed=1)[0]).frame
    assert (frame["predicted"] == "default").equals(frame["chance of default"] >= 0.2)


def test_the_reasons_are_the_nearest_cases_and_add_up_to_the_answer(valuer):
    (X, y), row = houses(1200), houses(1, seed=2)[0]
    why = valuer.explain(row, most=len(X))
    assert why.cases.index[:5].tolist() == cc.CaseFinder(valuer.measure_).fit(X).nearest(row)["case"].tolist()
    assert why.cases["weight"].sum() == pytest.approx(1) and why.cases["weight"].is_monotonic_decreasing
    assert why.cases["weight"] @ y[why.cases.index] == pytest.approx(why.prediction) == valuer.predict(row)[0]
    assert why.shares.sum(axis=1).to_numpy() == pytest.approx(1) and why.plot().data


def test_an_unknown_value_makes_the_answer_less_sure_and_has_no_share(lender, valuer):
    new, truth = loans(600, seed=1)
    blind = lender.answer(new.assign(debt=np.nan), y=truth)
    assert blind.frame["probability"].mean() < blind.score + 0.06 < lender.answer(new).frame["probability"].mean()
    assert blind.changed == ["debt"] and blind.frame["warning"].str.contains("'debt'").all()
    assert not lender.explain(new.head(1).assign(debt=None)).shares["debt"].any()
    rows, prices = houses(400, seed=1)
    assert valuer.answer(rows.assign(area=np.nan), y=prices).coverage > 0.8


def test_each_row_has_its_own_warning(lender):
    rows = pd.concat(
        [pd.DataFrame({"income": [50.0], "debt": 20.0, "savings": 0.0, "town": "Ayr"})] * 5, ignore_index=True
    )
    rows.loc[1, "debt"] = 1e9
    rows.loc[2, "town"] = "Atlantis"
    rows.loc[3, ["income", "savings"]] = 75, -3  # Each is in range, but they never occur together.
    rows.loc[4] = None
    usual, wild, new, odd, empty = lender.answer(rows).frame["warning"]
    assert not usual and "range: 'debt'" in wild and "'Atlantis' is new" in new
    assert (odd, empty) == ("Nothing is close.", "No value is known.")


@pytest.mark.parametrize("rows", [25, 2000])
def test_a_changed_column_is_named_and_a_healthy_batch_is_not(lender, rows):
    for seed in range(1, 6):
        assert not lender.answer(loans(rows, seed)[0]).changed
    new = loans(rows, seed=1)[0]
    answers = lender.answer(new.assign(income=new["income"] / 1000, town="Oslo"))
    assert set(answers.changed) == {"income", "town"} and "'income'" in answers.headline
    assert answers.changes.groupby("column")[["training", "new"]].sum().to_numpy() == pytest.approx(1)
    assert len(answers.plot().data) == 4


def test_many_classes_get_the_likeliest_few_and_a_date_stays_a_date():
    x = np.arange(120.0)[:, None]
    frame = cc.CoATClassifier("euclidean").fit(x, [f"c{row // 4}" for row in range(120)]).answer(x[:1]).frame
    assert frame.columns.str.startswith("chance of").sum() == 12 and "chance of c0" in frame
    days = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(x[:, 0], "D"))
    assert cc.CoATRegressor("euclidean", k=1).fit(x, days).answer(x[[31]]).frame["predicted"][0] == days[31]


def test_a_dict_is_read_as_a_row_of_the_training_file():
    lines = [f"{day}/03/2024;{'Cy' if day % 2 else 'Bo'};{day},5" for day in range(1, 29)]
    model = cc.advise(cc.read_table("\n".join(["day;owner;size", *lines]).encode()), "size", k=1).model
    answers = model.answer({"day": "04/03/2024", "owner": "bo"})
    assert answers.frame[["predicted", "warning"]].iloc[0].tolist() == [4.5, ""]


@pytest.mark.parametrize("level", [0, 1, 90, "high"])
def test_a_wrong_level_is_refused(lender, level):
    with pytest.raises(cc.InputError, match="between 0 and 1"):
        lender.answer(loans(3)[0], level)
