import json

import pytest
from dashboard import labelled, open_page, switch_page, upload, words

import coat_core as cc
from benchmarks.serving import settle
from coat_core.measures.file.storage import measure_json


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_offered_python(app):
    assert not app.exception
    exec(app.code[-1].value, names := {})
    assert len(names["model"].predict(names["cases"].X.head(3))) == 3 and set(names["clusters"]) == {0, 1, 2}
    return names


def select(app, label):
    return next(box for box in app.main.selectbox if box.label == label)


def load(app, name, text):
    return app.main.file_uploader[0].set_value((name, text.encode(), "application/json")).run()


@pytest.mark.parametrize("query", [{}, {"data": "Diabetes", "learn": "Weights", "seed": "3"}])
def test_the_learned_measures_python_gives_the_pages_numbers(query):
    app = open_page("design", **query)
    assert not words(app, "warning")
    assert run_offered_python(app)["trial"].finding == words(app, "finding")


def test_another_page_warns_that_a_learned_measure_saw_its_rows():
    app = open_page("design")
    app.button("keep-measure").click().run()
    assert "your measure 'learned'" in words(switch_page(app, "inversions"), "finding")
    assert "too good" in words(app, "aside")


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
    assert f"{names['ranking'].frame.set_index('measure').loc['hand-built', 'rate']:.3f}" == rates[-1]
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
    rate = run_offered_python(app)["ranking"].frame.set_index("measure").loc[name, "rate"]
    assert f"has an inversion rate of {rate:.3f}" in words(app, "finding")


def test_a_kept_learned_measure_is_still_judged_on_unseen_rows():
    app = open_page("design")
    learned = words(app, "finding")
    app.button(key="keep-measure").click().run()
    app.main.button_group[0].set_value("Save or load").run()
    assert words(app, "finding").startswith("On 115 rows")
    assert words(app, "finding").split(":", 1)[1] == learned.split(":", 1)[1]


def test_the_editor_opens_on_the_current_measures_weights():
    app = open_page("design")
    app.button(key="keep-measure").click().run()
    app.main.button_group[0].set_value("Build").run()
    weights, rate = {slider.label.strip("` "): slider.value for slider in app.main.slider}, app.metric[0].value
    assert weights["bill_length_mm"] > 3 * weights["year"]
    assert float(app.button(key="start-again").click().run().metric[0].value) > 2 * float(rate)


def test_a_file_is_refused_or_loaded_and_then_edited():
    X = cc.load_dataset("penguins").frame.drop(columns="species")
    text = measure_json(cc.build_measure(X, {"year": 0, "bill_length_mm": 12.25}))
    app = open_page("design", way="Save or load")
    assert "is damaged" in words(load(app, "cut.json", text[:90]), "error")
    found = words(load(app, "mine.json", text), "finding")
    assert "'mine'" in found
    app.button(key="edit-measure").click().run()
    assert [slider.value for slider in app.main.slider] == [1, 12.25, 1, 1, 1, 1, 0]
    assert app.metric[0].value in found


def test_a_table_too_small_to_learn_from_opens_the_editor():
    rows = "".join(f"{row % 5},{'ab'[row % 2]}\n" for row in range(12))
    app = upload(open_page("design"), "tiny.csv", "![x](http://127.0.0.1/x),label\n" + rows)
    assert "takes 30 rows" in words(app, "warning") and "your measure" in words(app, "finding")
    assert app.main.slider[0].label.startswith("`")


@pytest.mark.browser
def test_an_edited_table_of_pairs_reaches_the_downloaded_file(visit):
    page = visit("/design?way=Build")
    page.get_by_role("combobox", name="Comparison").click()
    page.get_by_role("option", name="Table of pairs").click()
    settle(page)
    grid = page.locator(".st-key-controls-build .dvn-scroller")
    for row, difference in enumerate(["0.2", "0.4"], 1):
        grid.dblclick(position={"x": grid.bounding_box()["width"] - 30, "y": 17 + 35 * row})
        page.locator(".gdg-input").fill(difference)
        page.keyboard.press("Enter")
        settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the measure").click()
    assert download.value.suggested_filename == "hand-built.json"
    island = json.loads(download.value.path().read_text())["columns"][0]
    assert island["pairs"] == [["Biscoe", "Dream", 0.2], ["Biscoe", "Torgersen", 0.4]]


def test_a_loaded_measure_brings_its_columns_along():
    frame = cc.load_dataset("penguins").frame
    text = measure_json(cc.build_measure(frame[["island", "year"]]))
    app = load(open_page("design", way="Save or load", features="year"), "mine.json", text)
    assert "Added 'island' to the features" in words(app, "info") and "'mine'" in words(app, "finding")
    assert "saved measure, not a table" in words(upload(app, "mine.json", text), "error")


def test_the_advised_measure_claims_no_win_on_its_own_rows():
    app = open_page("design", way="Save or load", data="Iris")
    X, y = (iris := cc.load_dataset("iris").frame).iloc[:, :4], iris["species"]
    app = load(app, "learned.json", measure_json(cc.MeasureLearner().fit(X, y).measure_))
    assert "beats" not in words(app, "finding") and "looks too good on its own rows" in words(app)
