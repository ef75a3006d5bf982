import re
from urllib.parse import parse_qs, urlparse

import pandas as pd
import pytest
from playwright.sync_api import expect

import coat_core as cc
from benchmarks.serving import CHART, settle
from coat_core.experiments import lesson
from coat_core.experiments.overlap import Clouds, overlap_sweep

pytestmark = pytest.mark.browser
PATIENCE = {"timeout": 90_000}


def shows(page, text, selector=".coat-finding"):
    expect(page.locator(selector).filter(has_text=text).first).to_be_visible(**PATIENCE)


def in_address(page, key):
    page.wait_for_url(re.compile(f"[?&]{key}="))
    return parse_qs(urlparse(page.url).query)[key][0]


def click_point(page, x, y):
    """Click the first chart at these data coordinates."""
    settle(page)
    pixels = """(chart, [x, y]) => {
        const {xaxis, yaxis} = chart._fullLayout, box = chart.getBoundingClientRect();
        return [box.x + xaxis._offset + xaxis.c2p(x), box.y + yaxis._offset + yaxis.c2p(y)];
    }"""
    left, top = page.locator(CHART).first.evaluate(pixels, [x, y])
    page.mouse.move(left, top)  # In one step: a click goes to the point last hovered, and hovering is throttled.
    page.wait_for_selector(".hovertext")
    page.mouse.click(left, top)


def click_cell(page, table, line, share, clicks=1):
    settle(page)
    grid = page.locator('[data-testid="stDataFrame"]').nth(table)
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    page.mouse.move(*(place := (box["x"] + share * box["width"], box["y"] + 35 * (line + 1.5))))
    page.mouse.click(*place, click_count=clicks, delay=50)


def test_clicks_choose_the_anchor_and_the_triple_and_a_link_shares_them(visit):
    frame = cc.load_dataset("moons").frame
    X, y, case = frame[["x", "y"]], frame["shape"], int(frame["x"].idxmax())
    expected, page = cc.complexity(X, y), visit("/inversions?data=Moons&measure=euclidean")
    shows(page, f"Γ = {expected.gamma:,}.")
    click_point(page, *X.iloc[case])
    shows(page, f"it has {expected.per_case[case]:,} inversions", ".coat-text")
    assert in_address(page, "anchor") == str(case + 1)

    third = (-expected.case_rates).argsort(kind="stable")[2]
    click_cell(page, 0, line=2, share=0.3)
    shows(page, f"Row {third + 1} as the anchor", "h3")
    click_cell(page, 1, line=3, share=0.3)
    assert in_address(page, "inversion") == "4"
    pairs = cc.inversion_set(X, y, third) + 1
    shared = visit(page.url)
    shows(shared, f"Row {pairs[3, 0]} is nearer to row {third + 1} than row {pairs[3, 1]} is", ".coat-text")
    with shared.expect_download() as download:
        shared.get_by_role("button", name="Download the inversion set").click()
    assert pd.read_csv(download.value.path())[["intruder", "displaced"]].to_numpy().tolist() == pairs.tolist()


def test_a_slider_updates_the_lab_and_a_link_shares_it_and_play_needs_no_server(visit):
    page = visit("/overlap?shape=Moons&seed=3")
    page.locator(".st-key-scale").get_by_role("slider").press("PageUp")
    scale = int(in_address(page, "scale"))
    now, last = overlap_sweep(Clouds(shape="moons"), scales=[scale, 500], seeds=[3]).itertuples()
    shows(page, f"At scale {scale}, Γ = {now.gamma:,} and the inversion rate is {now.rate:.3f}")
    shared = visit(page.url)
    for number in (f"{now.gamma:,}", f"{now.gamma_over_max:.1%}", f"{now.gamma_over_cls:.1%}", f"{now.rate:.3f}"):
        shows(page, number, f"{CHART} .textpoint")
        shows(shared, number, f"{CHART} .textpoint")
    points = "chart => chart.data.slice(4).map(trace => [trace.x, trace.y])"
    assert page.locator(CHART).evaluate(points) == shared.locator(CHART).evaluate(points)

    shared.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => window.sent++; }")
    shared.locator(".updatemenu-button").filter(has_text="Play").click()
    shows(shared, f"{last.gamma:,}", f"{CHART} .textpoint")
    rail = shared.locator(".slider-rail-touch-rect").bounding_box()
    shared.mouse.click(rail["x"] + 4, rail["y"] + 8)
    shows(shared, re.compile("^scale 1$"), f"{CHART} .textpoint")
    assert shared.evaluate("window.sent") == 0


def test_the_lessons_cases_move_by_click_and_by_table_and_travel_in_a_link(visit):
    page, cases = visit("/lesson?step=3"), lesson.starting_cases()
    click_point(page, 8, 2)
    assert in_address(page, "case") == "F"
    click_point(page, 1, 6)
    cases.loc["F", ["x", "y"]] = [1.0, 6.0]
    shows(page, f"= {cc.complexity(cases[['x', 'y']], cases['outcome']).gamma}.")

    click_cell(page, 0, line=0, share=0.85, clicks=2)
    page.locator("#portal textarea").fill("green")
    page.keyboard.press("Enter")
    cases.loc["A", "outcome"] = "green"
    total = f"= {cc.complexity(cases[['x', 'y']], cases['outcome']).gamma}."
    shows(page, total)
    click_cell(page, 0, line=8, share=0.5)
    cases.loc["I"] = [5.0, 5.0, "blue"]
    total = f"= {cc.complexity(cases[['x', 'y']], cases['outcome']).gamma}."
    shows(page, total)
    shows(visit(page.url), total)


@pytest.mark.parametrize(("path", "name"), [("/lesson", "plane"), ("/overlap", "overlap"), ("/inversions", "map")])
def test_a_chart_downloads_as_png(visit, path, name):
    page = visit(path)
    settle(page)
    page.locator(CHART).first.hover()
    with page.expect_download() as download:
        page.locator(CHART).first.get_by_role("button", name=re.compile("PNG", re.IGNORECASE)).click()
    assert download.value.suggested_filename == f"{name}.png"
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_each_page_keeps_its_own_measure_while_the_visitor_is_away(visit):
    page, iris = visit("/inversions?data=Iris&measure=manhattan"), cc.load_dataset("iris").frame
    manhattan = cc.complexity(iris.drop(columns="species"), iris["species"], "manhattan").gamma
    shows(page, f"Γ = {manhattan:,}.")
    page.get_by_role("link", name="Overlap lab").click()
    shows(page, f"Γ = {overlap_sweep(scales=[25])['gamma'].item():,} ")
    page.get_by_role("link", name="Inversions").click()
    shows(page, f"Γ = {manhattan:,}.")
    assert in_address(page, "measure") == "manhattan"
