"""The finder answers as the model does, and a table's own rows as new ones."""

import numpy as np
import pandas as pd
import pytest
from generated import noise_with_outcomes

import coat_core as cc

pytestmark = pytest.mark.usefixtures("less_work")


def loans(rows=260):
    """A rare class, many tied distances, and a few gaps."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"debt": rng.integers(0, 12, rows) * 1.0, "age": rng.integers(2, 7, rows) * 10.0})
    X["home"] = pd.Categorical(rng.choice(["own", "rent"], rows))
    y = pd.Series(np.where(X.debt + rng.normal(size=rows) > 10.9, "bad", "good"), name="status")
    X.loc[::23, "debt"] = np.nan
    return X, y


@pytest.mark.parametrize("is_number", [False, True])
def test_every_route_gives_the_advice_s_answer_cases_and_weights(is_number):
    X, y = loans()
    y = X.age + X.debt.fillna(5) ** 2 + np.sin(X.index) if is_number else y
    advice = cc.advise(X[:200], y[:200])
    new = X[200:]
    expected = advice.model.answer(new, 0.8).frame.rename(columns={"predicted": "suggested"})
    for finder in (cc.CaseFinder(advice.measure).fit(X[:200], y[:200]), cc.CaseFinder.from_model(advice)):
        pd.testing.assert_frame_equal(finder.retrieve(new, k=1, level=0.8).answers[expected.columns], expected)
        found = finder.retrieve(new, k=4)
        for label in (200, 207, 231):  # The second has a gap.
            explanation = advice.model.explain(new.loc[[label]], most=4)
            own = (found.frame["query"] == label).to_numpy()
            assert found.frame["case"][own].tolist() == explanation.cases.index.tolist()
            for name in ("distance", "weight"):
                assert found.frame[name][own].to_numpy() == pytest.approx(explanation.cases[name].to_numpy())
        assert not finder.retrieve(new.loc[[207]]).shares["debt"].any()


def test_a_row_without_an_outcome_does_not_change_the_answer():
    X, y = loans()
    y = y.mask(y.index % 7 == 0)
    expected = cc.CoATClassifier("gower", class_weight="auto").fit(X[:200], y[:200]).answer(X[200:]).frame
    found = cc.CaseFinder().fit(X[:200], y[:200]).retrieve(X[200:], k=200)
    assert found.answers["probability"].to_numpy() == pytest.approx(expected["probability"].to_numpy())
    assert found.frame.groupby("query")["weight"].sum().to_numpy() == pytest.approx(1)
    assert not found.frame["weight"][found.frame["outcome"].isna()].any()


def test_own_rows_are_not_flattered_by_a_learned_measure_or_by_their_group():
    X, y = noise_with_outcomes()
    answers = cc.CaseFinder(cc.MeasureLearner().fit(X, y).measure_, voters=5).fit(X, y).retrieve().answers
    assert answers.index.equals(X.index) and (answers["suggested"] == answers["outcome"]).mean() < 0.62

    rng = np.random.default_rng(0)
    patient = np.arange(160) // 4
    visits = pd.DataFrame(rng.normal(size=(40, 4))[patient] + rng.normal(size=(160, 4)) / 50, columns=list("abcd"))
    finder = cc.CaseFinder().fit(visits.assign(patient_id=patient), rng.permutation(40)[patient] % 2)
    pairs = finder.retrieve().frame
    assert (pairs["query"] // 4 != pairs["case"] // 4).all() and "looks like a group" in finder.notes_[0]


def test_a_dict_is_read_as_a_row_of_the_file():
    lines = [f"{['Al', 'Bo', 'Cy'][row % 3]},{row + 10}/03/2024,{row / 2}" for row in range(15)]
    table = cc.read_table("\n".join(["seller,day,size", "Al,01/03/2024,0.2", *lines]).encode())
    cases = cc.select_cases(table, None, features=["size"], groups="seller", time="day")
    finder = cc.CaseFinder().fit(cases.X, groups=cases.groups, time=cases.time)
    assert finder.nearest({"size": 1, "day": "04/03/2024"})["case"].tolist() == [0]
    assert "Cy" not in table.frame["seller"][finder.nearest({"size": 1, "seller": "cy"})["case"]].tolist()

    terms = pd.Categorical(["spring", "summer", "autumn"], ["spring", "summer", "autumn"], ordered=True)
    timed = cc.CaseFinder().fit(pd.DataFrame({"size": [1.0, 2, 3], "term": terms}), time="term")
    for row in ({"size": 3, "term": "autumn"}, pd.DataFrame({"size": [3], "term": ["autumn"]})):
        assert timed.nearest(row)["case"].tolist() == [1, 0]


@pytest.mark.parametrize("measure", ["manhattan:rank", "hamming"])
def test_a_wild_value_is_never_close(measure):
    X, _ = loans()
    found = cc.CaseFinder(measure).fit(X).retrieve(X[1:2].assign(age=1e9))
    assert found.answers["far"].all() and "'age' is far outside" in found.warning


def test_the_sheet_holds_the_answer_and_keeps_text_as_text(tmp_path):
    X, y = loans(60)
    X = X.rename(columns={"age": "<b>age</b>"})
    model = cc.CoATClassifier("gower").fit(X[1:], y[1:].replace({"good": "<script>good"}))
    cc.write_answer(model, X[:1], tmp_path / "sheet.html", k=7, title="A & <B>")
    sheet = (tmp_path / "sheet.html").read_text()
    assert all(text in sheet for text in ("A &amp; &lt;B&gt;", "&lt;b&gt;age", '"answer">&lt;script&gt;good'))
    assert "<script" not in sheet and "<b>" not in sheet and "src=" not in sheet
    assert all(f">Row {label + 1}<" in sheet for label in model.explain(X[:1], most=7).cases.index)
    with pytest.raises(cc.InputError, match="about one row"):
        cc.write_answer(model, X[:2], tmp_path / "sheet.html")
