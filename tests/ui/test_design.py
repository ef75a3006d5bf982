import re

import numpy as np
import pandas as pd
import pytest
from dashboard import labelled, open_page, switch_page, upload, words

import coat_core as cc
from coat_core.measures.file.storage import measure_json


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_offered_python(app):
    assert not app.exception
    exec(app.code[-1].value, names := {})
    assert len(names["pipeline"].predict(names["cases"].X.head(3))) == 3 and set(names["clusters"]) == {0, 1, 2}
    return names


def select(app, label):
    return next(box for box in app.main.selectbox if box.label == label)


def load(app, name, text):
    return app.main.file_uploader[0].set_value((name, text.encode(), "application/json")).run()


def test_steering_shows_its_cost_holds_on_other_pages_and_is_undone():
    app = open_page("design", data="Iris", way="Learn", learn="Weights", seed="3")
    unsteered = words(app, "finding")
    assert not words(app, "warning") and "Your changes" not in unsteered
    select(app, "Column").select("sepal width (cm)").run().main.slider[0].set_value(80)
    labelled(app.button, "Insist").click().run()
    labelled(select(app, "Column").select("petal width (cm)").run().button, "Leave it out").click().run()
    advice = run_offered_python(app)["advice"]
    assert advice.weights["sepal width (cm)"] > 0.75 and "petal width (cm)" not in advice.weights
    assert "Your changes lower it from" in words(app, "finding") and f"to {advice.score:.1%}" in words(app, "finding")
    assert f"compared {advice.words}, as you steered it" in words(open_page("similar", **app.query_params))
    for _ in range(2):
        labelled(app.button, "Undo").click().run()
    assert words(app, "finding") == unsteered


def test_shares_that_add_up_to_too_much_are_refused_in_a_link_and_can_be_undone():
    app = open_page("design", data="Moons", insist=["x|0.6", "y|0.6"])
    assert "add up to 120%" in words(app, "error")
    assert "Your changes" in words(labelled(app.button, "Undo").click().run(), "finding")


def test_the_rate_follows_each_edit_and_the_python_gives_it():
    app = open_page("design", way="Build")
    rates = [app.metric[0].value]
    for edit in [
        lambda: app.main.slider[1].set_value(6.0),
        lambda: select(app, "Comparison").select("ordered"),
        lambda: app.main.multiselect[0].set_value(["Dream"]),
        lambda: select(select(app, "Column").select("body_mass_g").run(), "Comparison").select("threshold"),
        lambda: app.main.number_input[0].set_value(1500.0),
        lambda: labelled(app.sidebar.selectbox, "Treat it as").select("ordered"),
    ]:
        rates.append(edit().run().metric[0].value)
        assert rates[-1] != rates[-2]
    names = run_offered_python(app)
    assert f"{names['counts'].rate:.3f}" == rates[-1]
    assert f"accuracy of {names['model'].promise_.score:.0%}" in words(app, "finding")
    assert names["saved"].rules["island"].order == ["Dream", "Biscoe", "Torgersen"]
    assert switch_page(switch_page(app, "rank"), "design").metric[0].value == rates[-1]


def test_tables_of_pairs_start_as_same_or_different():
    app = open_page("design", way="Build")
    first = app.metric[0].value
    select(app, "Comparison").select("table").run()
    assert labelled(app.sidebar.selectbox, "Treat it as").select("table").run().metric[0].value == first
    assert run_offered_python(app)["cases"].outcome.shape == (3, 3)


def test_a_bad_edit_is_explained_and_can_be_undone():
    app = open_page("design", way="Build", data="Moons")
    first = app.metric[0].value
    for slider in app.main.slider:
        slider.set_value(0.0)
    assert "Every column has a weight of 0" in words(app.run(), "error")
    assert app.button(key="start-again").click().run().metric[0].value == first


@pytest.mark.parametrize("name", ["gower", "chebyshev:zscore"])
def test_a_stock_measures_python_gives_the_pages_numbers(name):
    app = open_page("design", way="Save or load", measure=name)
    assert f"accuracy of {run_offered_python(app)['model'].promise_.score:.0%}" in words(app, "finding")


def test_the_advised_measure_scores_the_same_after_saving_and_loading():
    app = open_page("design", way="Save or load", data="Wine")
    score = words(app, "finding").partition(" with ")[2].partition(", against")[0]
    saved = measure_json(run_offered_python(app)["saved"])
    assert f"your measure 'mine' predicts 'cultivar' with {score}" in words(load(app, "mine.json", saved), "finding")


def test_a_file_is_refused_or_loaded_and_then_edited():
    X = cc.load_dataset("penguins").frame.drop(columns="species")
    text = measure_json(cc.build_measure(X, {"year": 0, "bill_length_mm": 12.25}))
    app = open_page("design", way="Save or load")
    assert "is damaged" in words(load(app, "cut.json", text[:90]), "error")
    found = words(load(app, "mine.json", text), "finding")
    assert "'mine'" in found
    app.main.button_group[0].set_value("Build").run()
    assert [slider.value for slider in app.main.slider] == [1, 12.25, 1, 1, 1, 1, 0]
    assert words(app, "finding") == found.replace(" 'mine'", "")


def test_a_table_too_small_for_advice_opens_the_editor():
    rows = "".join(f"{row % 5},{'ab'[row % 2]}\n" for row in range(8))
    app = upload(open_page("design"), "tiny.csv", "![x](http://127.0.0.1/x),label\n" + rows)
    assert "takes 10 rows" in words(app, "info") and "Your measure" in words(app, "finding")
    assert app.main.slider[0].label.startswith("`")


def test_a_loaded_measure_brings_its_columns_along():
    frame = cc.load_dataset("penguins").frame
    text = measure_json(cc.build_measure(frame[["island", "year"]]))
    app = load(open_page("design", way="Save or load", features="year"), "mine.json", text)
    assert "Added 'island' to the features" in words(app, "info") and "'mine'" in words(app, "finding")
    assert "saved measure, not a table" in words(upload(app, "mine.json", text), "error")


def test_a_measure_learned_from_noise_claims_no_win_on_its_own_rows():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(60, 30)).round(2)).add_prefix("x").assign(y=random.choice(["a", "b"], 60))
    learned = cc.MeasureLearner(kind="map").fit(noise.drop(columns="y"), noise["y"]).measure_
    app = upload(open_page("design", way="Save or load"), "noise.csv", noise.to_csv(index=False))
    found = words(load(app, "mine.json", measure_json(learned)), "finding")
    assert "'mine'" in found and int(re.search(r"accuracy of (\d+)%", found)[1]) < 70
