import json
import re

import numpy as np
import pandas as pd
import pytest
from browsing import shows
from dashboard import labelled, open_page, run_shown_python, switch_page, upload, words
from teaching import plotly_charts

import coat_core as cc


def test_wrong_values_in_a_link_fall_back_with_a_note():
    app = open_page("inversions", anchor="9999", inversion="0", versus="nothing")
    assert all(part in words(app, "warning") for part in ("anchor=9999", "inversion=0", "versus=nothing"))


def test_the_inversion_set_is_paged_and_starts_over_for_a_new_anchor():
    app = open_page("inversions", data="Iris", measure="euclidean", anchor="107", inversion="25")
    iris = cc.load_dataset("iris").frame
    pairs = cc.inversion_set(iris.iloc[:, :4], iris["species"], 106) + 1
    assert "Γ = 50,141." in words(app, "finding")
    assert np.array_equal(app.dataframe[1].value[["intruder", "displaced"]], pairs[20:30])
    assert "Row {} is nearer to row 107 than row {} is".format(*pairs[24]) in words(app, "text")
    next(button for button in app.button if button.label == "Next page").click().run()
    assert np.array_equal(app.dataframe[1].value[["intruder", "displaced"]], pairs[30:40])
    assert len(run_shown_python(app)["anchor"]) == len(pairs)
    app.number_input(key="anchor").set_value(84).run()
    assert app.number_input(key="inversion").value == 1
    app.number_input(key="anchor").set_value(1).run()
    assert "0 inversions" in words(app, "text")


def test_ordered_classes_and_a_second_measure():
    app = open_page(
        "inversions", data="Balance Scale", outcome="Ordered classes", order=["L", "B", "R"], versus="hamming"
    )
    frame = cc.load_dataset("balance_scale").frame
    assert f"Γ = {cc.complexity(frame.iloc[:, :4], frame['tips'], 'hamming', ['L', 'B', 'R']).gamma:,}" in words(app)
    assert len(plotly_charts(app)) == 7


def test_a_second_measure_that_does_not_apply_leaves_the_first():
    app = open_page("inversions", data="Moons", measure="euclidean", versus="correlation")
    assert "at least three columns" in words(app, "warning")
    assert "Under Euclidean distance, Γ" in words(app, "finding")


def test_an_uploads_text_stays_text_and_its_state_stays_out_of_the_address():
    random, labels = np.random.default_rng(0), [f"<i>%{{x}}{k}</i>" for k in range(40)]
    table = pd.DataFrame({"<b>a</b>": random.normal(size=200), "kind": random.choice(["<u>", "v", None], 200)})
    table["class"] = [None, "alone", *labels * 4, *labels[:38]]
    app = upload(open_page("inversions"), "odd.csv", table.to_csv(index=False))
    assert len(plotly_charts(app)) == 4
    assert not re.search("<i>|<u>|<b>a|%{x}\\d", json.dumps(plotly_charts(app)))
    app.number_input[0].set_value(1).run()
    assert "Row 1 has no outcome" in words(app, "warning")
    app.number_input[0].set_value(2).run()
    assert "no rate" in words(app, "text")
    assert "anchor" not in app.query_params


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr("coat_core.ui.inversions.explorer.MOST_ROWS", 1_200)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1_300, 4)).round(3), columns=[*"abc", "y"])
    app = upload(open_page("inversions"), "large.csv", table.to_csv(index=False))
    assert "1,200 of the 1,300 rows (seed 0)" in words(app, "aside")
    assert plotly_charts(app)[0]["data"][0]["type"] == "scattergl"
    left_out = min(set(range(1, 1_301)) - set(app.dataframe[0].value["row"]))
    assert "is not in the sample" in words(app.number_input[0].set_value(left_out).run(), "warning")


def test_the_picker_says_what_a_measure_is_and_a_forgotten_one_is_replaced_aloud():
    app = open_page("design", data="Iris", way="Build")
    app.button(key="keep-measure").click().run()
    app.session_state["_own_measures"] = {}
    assert "Under the advised measure" in words(switch_page(app, "inversions"), "finding")
    assert "'hand-built'" in words(app, "warning")
    labelled(app.selectbox, "Measure").select("euclidean").run()
    assert "straight-line" in labelled(app.selectbox, "Measure").help


def shops():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"id": [f"S{number:04}" for number in range(400)], "size": random.normal(size=400)})
    table["shop"] = random.choice(["*East*", "West", "North"], 400)
    table["sales"] = table["size"] + np.where(table["shop"] == "*East*", 2, 0.1) * random.normal(size=400)
    return table


def test_a_weak_spot_is_lit_on_the_map_and_listed_with_its_identifier(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (table := shops()).to_csv("shops.csv", index=False)
    app = upload(open_page("inversions"), "shops.csv", table.to_csv(index=False))
    [choice] = [radio for radio in app.radio if radio.label.startswith("Weak spots")]
    assert choice.options[1].startswith("`") and "*East*" in choice.options[1]
    choice.set_value(1).run()
    east = table[table["shop"] == "*East*"]
    assert set(app.dataframe[0].value["caption id"]) == set(east["id"])
    assert run_shown_python(app)["spots"].frame["rule"][0] == "shop is *East*"


@pytest.mark.browser
def test_a_lasso_gets_its_rows_described(visit):
    page = visit("/inversions?data=Iris&measure=euclidean")
    chart = page.locator(".js-plotly-plot").first
    chart.hover()
    page.locator('[data-title="Lasso Select"]').first.click()
    boxes = (trace.bounding_box() for trace in chart.locator(".scatterlayer .trace").all()[:3])
    setosa = min(boxes, key=lambda box: box["width"])
    left, top = setosa["x"] - 8, setosa["y"] - 8
    right, bottom = left + setosa["width"] + 16, top + setosa["height"] + 16
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in [(right, top), (right, bottom), (left, bottom), (left, top + 4)]:
        page.mouse.move(*corner, steps=4)
    page.mouse.up()
    shows(page, "For 100% of the 50 chosen rows, petal", "[data-testid=stMain] :is(p, [data-testid=stText])")
