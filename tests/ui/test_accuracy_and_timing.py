"""The pages for the paper's Figures 1 and 2."""

import numpy as np
import pandas as pd
import pytest
from browsing import go_to, shows
from dashboard import open_page, upload, words
from playwright.sync_api import expect
from teaching import on_first_screen, plotly_charts

from benchmarks.serving import CHART
from coat_core.experiments.accuracy import accuracy_against_complexity
from coat_core.ui import timing


def test_accuracy_follows_the_chosen_table_and_gives_no_r_for_a_few_rows():
    app = open_page("accuracy", data="Iris", rule="5-NN", against="Local rate")
    exec(app.code[-1].value, names := {})
    assert words(app, "finding") == f"On Iris, for 'species', w{names['study'].finding('local_rate')[1:]}"
    few = pd.DataFrame({"a": [1, 2, 3, 7, 8, 9.5], "b": [3, 1, 2.5, 5, 9, 4], "kind": list("xxxyyy")})
    upload(app, "few.csv", few.to_csv(index=False))
    assert words(app, "finding").startswith("On few.csv") and "6 rows are too few" in words(app, "finding")
    assert "r =" not in words(app, "(?:finding|text)") + str(plotly_charts(app))


def test_random_outcomes_get_no_confident_r():
    random = np.random.default_rng(0)
    study = accuracy_against_complexity(random.normal(size=(80, 4)), random.choice(["a", "b"], 80), maps=30)
    assert study.finding().endswith("no measure here is clearly better than guessing.")


@pytest.mark.browser
def test_the_euclidean_mark_names_itself(visit):
    page = visit("/accuracy?rule=5-NN&data=Iris", size=(1280, 800))
    assert on_first_screen(page, ".coat-finding", CHART)
    mark = page.locator(".scatterlayer .trace").nth(1).locator(".point").bounding_box()
    for shift in (-5, 0, 5):
        page.mouse.move(mark["x"] + mark["width"] / 2 + shift, mark["y"] + mark["height"] / 2)
        expect(page.locator(".hovertext")).to_contain_text("Euclidean")


def test_timing_shows_every_variant_and_a_rerun_goes_on_where_it_stopped(monkeypatch):
    monkeypatch.setattr(timing, "sizes_up_to", lambda _: [20, 30])
    interrupted = timing.Measurement(2000, 2, True)
    first = next(interrupted.so_far())
    *_, points = interrupted.so_far()
    assert points[: len(first)] == first and len(first) < len(points) == 18

    starts = []
    monkeypatch.setattr(timing, "time_predictions", lambda *given, **_: starts.append(given) or iter(points))
    app = open_page("timing")
    assert "on 30 cases by the paper's Algorithm 1" in words(app, "finding")
    assert [len(table.value) for table in app.dataframe] == [5, 4] and "HCBR query" in app.dataframe[1].value.index
    assert "as published" in str(plotly_charts(app)[0])
    app.toggle(key="published").set_value(False).run()
    assert "as published" not in str(plotly_charts(app)[0]) and len(starts) == 1


@pytest.mark.browser
def test_stop_leaves_the_times_so_far_and_no_progress_bar_and_back_finds_the_settings(visit, server):
    page = visit(address := f"{server}/timing?cases=4000&budget=30&compiled=false", size=(1280, 800), settled=False)
    shows(page, "Timing", ".stProgress")
    page.get_by_role("button", name="Stop").click()
    page.locator(".stProgress").wait_for(state="hidden")
    shows(page, "One prediction takes")
    page.wait_for_selector(CHART)
    assert on_first_screen(page, ".coat-finding", CHART)
    go_to(page, "Lesson")  # It has a parameter called `cases` too.
    assert page.url == f"{server}/lesson" and not page.locator(".coat-warning").count()
    page.go_back()
    shows(page, "Timing", ".stProgress")
    assert page.url == address
