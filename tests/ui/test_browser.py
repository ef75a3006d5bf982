import pandas as pd
import pytest
from browsing import go_to, saved_png, shows
from playwright.sync_api import expect
from teaching import click_cell, click_point, in_address

import coat_core as cc
from coat_core.experiments.overlap import overlap_sweep

pytestmark = pytest.mark.browser


def test_clicks_choose_the_anchor_and_the_triple_and_a_link_shares_them(visit):
    frame = cc.load_dataset("moons").frame
    X, y, case = frame[["x", "y"]], frame["shape"], int(frame["x"].idxmax())
    expected, page = cc.complexity(X, y), visit("/inversions?data=Moons&measure=euclidean")
    shows(page, f"Γ = {expected.gamma:,}.")
    click_point(page, *X.iloc[case])
    shows(page, f"it has {expected.per_case[case]:,} inversions", ".coat-text")
    assert in_address(page, "anchor") == str(case + 1)

    assert saved_png(page) == "map.png"

    third = (-expected.case_rates).argsort(kind="stable")[2]
    click_cell(page, 0, line=2, share=0.3)
    shows(page, f"Row {third + 1} as the anchor", "h3")
    page.get_by_role("spinbutton", name="Anchor row").fill(str(case + 1))
    page.keyboard.press("Enter")
    shows(page, f"Row {case + 1} as the anchor", "h3")
    click_cell(page, 0, line=2, share=0.3)  # The same line can be chosen again.
    shows(page, f"Row {third + 1} as the anchor", "h3")
    click_cell(page, 1, line=3, share=0.3)
    assert in_address(page, "inversion") == "4"
    pairs = cc.inversion_set(X, y, third) + 1
    shared = visit(page.url)
    shows(shared, f"Row {pairs[3, 0]} is nearer to row {third + 1} than row {pairs[3, 1]} is", ".coat-text")
    with shared.expect_download() as download:
        shared.get_by_role("button", name="Download the inversion set").click()
    assert pd.read_csv(download.value.path())[["intruder", "displaced"]].to_numpy().tolist() == pairs.tolist()


def test_the_measure_outlasts_a_page_that_has_one_of_its_own(visit):
    page, iris = visit("/similar?data=Iris&measure=manhattan", charts=False), cc.load_dataset("iris").frame
    manhattan = cc.complexity(iris.drop(columns="species"), iris["species"], "manhattan").gamma
    go_to(page, "Overlap lab")
    shows(page, f"Γ = {overlap_sweep(scales=[25])['gamma'].item():,} ")
    go_to(page, "Inversions")
    shows(page, f"Γ = {manhattan:,}.")
    assert in_address(page, "measure") == "manhattan"
    expect(page.get_by_role("combobox", name="Measure")).to_have_value("Manhattan distance")
