import json
import re
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from dashboard import open_page, switch_page, upload, words

import coat_core as cc
from benchmarks.serving import ROOT
from coat_core.experiments.overlap import BAND_SCALES, Clouds, overlap_band, overlap_cases, overlap_sweep
from coat_core.measures import ALL_MEASURES, Measure
from coat_core.ui.lab import BAND_SEEDS

GUIDE_LINKS = re.findall(r"\(http://localhost:8501/(\w+)\?([^)]+)\)", (ROOT / "docs" / "teaching.md").read_text())


def figures(app):
    live = [json.loads(chart.proto.json)["figure"] for chart in app.get("bidi_component")]
    return [json.loads(spec) for spec in live + [chart.proto.spec for chart in app.get("plotly_chart")]]


def run_shown_python(app):
    exec(app.code[0].value, names := {})
    return names


@pytest.mark.parametrize(("page", "query"), GUIDE_LINKS)
def test_the_teaching_guides_links_open_as_written(page, query):
    app = open_page(page, **dict(parse_qsl(query)))
    assert figures(app)
    assert not words(app, "(?:warning|error)")


def test_the_lab_shows_the_librarys_numbers_and_points_in_every_frame():
    app = open_page("overlap", scale="37", shape="XOR", size="60", noise="10", seed="4", measure="manhattan")
    clouds, frames = Clouds(shape="xor", size=60, label_noise=0.1), figures(app)[0]["frames"]
    sweep = overlap_sweep(clouds, scales=[int(frame["name"]) for frame in frames], seeds=[4], measure="manhattan")
    assert sweep["scale"].iloc[[0, -1]].tolist() == [1, 500]
    for frame, row in zip(frames, sweep.itertuples(), strict=True):
        blue, _, position, readouts = frame["data"]
        cases = overlap_cases(row.scale, clouds, seed=4)
        assert blue["x"] == pytest.approx(cases.loc[cases["class"] == "blue", "x"].tolist(), abs=0.006)
        assert (position["x"], position["y"]) == ([row.scale], [row.gamma_over_max])
        shown = [f"{row.gamma:,}", f"{row.gamma_over_max:.1%}", f"{row.gamma_over_cls:.1%}", f"{row.rate:.3f}"]
        assert readouts["text"][4:] == [f"<b>{number}</b>" for number in shown]
    app.session_state["lab-python"] = True
    app.run()
    assert f"At scale 37, Γ = {run_shown_python(app)['numbers']['gamma'].item():,} " in words(app, "finding")


def test_the_labs_band_spans_the_chosen_seed_and_the_others():
    drawn = figures(open_page("overlap", curve="Local rate", seed="7"))[0]["data"][0]
    band = overlap_band(overlap_sweep(scales=BAND_SCALES, seeds=[7, *BAND_SEEDS]))
    assert drawn["x"] == [*BAND_SCALES, *BAND_SCALES[::-1]]
    assert drawn["y"] == [*band["local_rate_low"], *band["local_rate_high"][::-1]]


def test_the_preset_restores_the_papers_settings_and_explains_the_switch():
    app = open_page("overlap", shape="Rings", size="40", irrelevant="2")
    next(button for button in app.button if button.label == "Reproduce the paper").click().run()
    assert f"Γ = {overlap_sweep(scales=[25], through_exp=True)['gamma'].item():,} " in words(app, "finding")
    assert "rises above chance" in words(app, "info")
    assert len(figures(app)) == 3


def test_presenting_keeps_the_animation():
    plain, large = (figures(open_page("overlap", present=present))[0] for present in ("false", "true"))
    assert large["frames"] == plain["frames"]
    assert large["layout"]["font"]["size"] > 14


def test_wrong_values_in_a_link_fall_back_with_a_note():
    app = open_page("overlap", scale="900", shape="Squares", size="ten")
    assert all(part in words(app, "warning") for part in ("scale=900", "shape=Squares", "size=ten"))
    assert words(app, "finding") == words(open_page("overlap"), "finding")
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
    assert len(figures(app)) == 7


def test_a_second_measure_that_does_not_apply_leaves_the_first():
    app = open_page("inversions", data="Moons", versus="correlation")
    assert "at least three columns" in words(app, "warning")
    assert len(figures(app)) == 4


def test_an_uploads_text_stays_text_and_its_state_stays_out_of_the_address():
    random, labels = np.random.default_rng(0), [f"<i>%{{x}}{k}</i>" for k in range(40)]
    table = pd.DataFrame({"<b>a</b>": random.normal(size=200), "kind": random.choice(["<u>", "v", None], 200)})
    table["class"] = [None, "alone", *labels * 4, *labels[:38]]
    app = upload(open_page("inversions"), "odd.csv", table.to_csv(index=False))
    assert len(figures(app)) == 4
    assert not re.search("<i>|<u>|<b>a|%{x}\\d", json.dumps(figures(app)))
    app.number_input[0].set_value(1).run()
    assert "Row 1 has no outcome" in words(app, "warning")
    app.number_input[0].set_value(2).run()
    assert "no rate" in words(app, "text")
    assert "anchor" not in app.query_params


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr("coat_core.ui.inversions.explorer.MOST_ROWS", 1_200)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3_000, 4)).round(3), columns=[*"abc", "y"])
    app = upload(open_page("inversions"), "large.csv", table.to_csv(index=False))
    assert "1,200 of the 3,000 rows (seed 0)" in words(app, "info")
    assert figures(app)[0]["data"][0]["type"] == "scattergl"
    left_out = min(set(range(1, 3_001)) - set(app.dataframe[0].value["row"]))
    assert "is not in the sample" in words(app.number_input[0].set_value(left_out).run(), "warning")


def test_a_measures_description_keeps_the_capitals_of_names():
    name = next(name for name in ALL_MEASURES if "Chebyshev" in Measure.parse(name).about)
    assert "A distance between Euclidean and Chebyshev" in words(open_page("inversions", data="Iris", measure=name))


def test_a_page_forgets_a_measure_that_is_no_longer_offered():
    app = open_page("design", data="Iris", way="Build")
    app.button(key="keep-measure").click().run()
    switch_page(app, "inversions").selectbox(key="measure").set_value("hand-built").run()
    switch_page(app, "overlap").session_state["_own_measures"] = {}
    assert "Under euclidean:zscore" in words(switch_page(app, "inversions"), "finding")
