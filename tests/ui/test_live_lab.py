"""The lab's sliders rerun only parts of the page, and its chart changes in place: nothing may be left behind."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHART, serve, settle
from coat_core.experiments.overlap import Clouds, overlap_cases, overlap_sweep

pytestmark = pytest.mark.browser
PATIENCE = {"timeout": 90_000}
STEPS = {
    "separation": {"separation": 11},
    "size": {"size": 110},
    "balance": {"balance": 0.55},
    "noise": {"label_noise": 0.01},
    "irrelevant": {"irrelevant": 1},
}


def nudge(page, slider):
    page.locator(f".st-key-{slider}").get_by_role("slider").press("ArrowRight")


def shows_gamma(page, settings=None, seed=0, **options):
    gamma = overlap_sweep(Clouds(**settings or {}), scales=[25], seeds=[seed], **options)["gamma"].item()
    expect(page.locator(".coat-live-chart .textpoint").filter(has_text=f"{gamma:,}")).to_be_visible(**PATIENCE)
    expect(page.locator(".coat-finding")).to_contain_text(f"Γ = {gamma:,} ", **PATIENCE)


def test_each_slider_changes_the_same_chart_and_the_downloads_and_the_link(visit):
    page, settings = visit("/overlap"), {}
    page.locator(CHART).evaluate("chart => { chart.marked = true; }")
    for slider, change in STEPS.items():
        nudge(page, slider)
        shows_gamma(page, settings := settings | change)
    assert page.locator(CHART).evaluate("chart => chart.marked")
    with page.expect_download() as download:
        page.get_by_role("button", name="Points (CSV)").click()
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), overlap_cases(25, Clouds(**settings)))
    shows_gamma(visit(page.url), settings)

    page.locator(".updatemenu-button").filter(has_text="Play").click()
    last = overlap_sweep(Clouds(**settings), scales=[500])["gamma"].item()
    expect(page.locator(CHART)).to_contain_text(f"{last:,}", **PATIENCE)
    page.get_by_role("button", name="Reproduce the paper").click()
    shows_gamma(page, through_exp=True)
    nudge(page, "size")
    shows_gamma(page, STEPS["size"], through_exp=True)


def test_a_slider_stops_play(visit):
    page = visit("/overlap")
    page.locator(".updatemenu-button").filter(has_text="Play").click()
    expect(page.locator(CHART)).not_to_contain_text("scale 25")
    nudge(page, "seed")
    shows_gamma(page, seed=1)
    page.wait_for_timeout(700)  # Three frames.
    assert "scale 25" in page.locator(CHART).text_content()


def test_the_explanation_and_the_python_follow_a_slider(visit):
    page = visit("/overlap?exp=true")
    page.get_by_text("Python that reproduces this").click()
    expect(page.locator("code")).to_contain_text("seed=0", **PATIENCE)
    nudge(page, "seed")
    shows_gamma(page, seed=1, through_exp=True)
    expect(page.locator("code")).to_contain_text("seed=1", **PATIENCE)
    ratio = overlap_sweep(scales=[500], seeds=[1], through_exp=True)["gamma_over_max"].item()
    expect(page.locator(".coat-info")).to_contain_text(f"Γ/Γmax is {ratio:.1%}", **PATIENCE)


def test_the_seed_waits_while_the_visitor_is_on_a_page_with_its_own(visit):
    page = visit("/overlap")
    nudge(page, "seed")
    shows_gamma(page, seed=1)
    page.get_by_role("link", name="Accuracy against Γ").click()
    page.wait_for_selector(".st-key-seed input[type=number]")
    page.get_by_role("link", name="Overlap lab").click()
    shows_gamma(page, seed=1)


def test_the_chart_follows_the_window_and_the_theme_and_offers_no_upload(visit):
    page = visit("/overlap")
    page.set_viewport_size({"width": 900, "height": 1400})
    page.wait_for_function(f"document.querySelector('{CHART}').layout.width < 600")
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".stApp")).not_to_have_css("background-color", "rgb(255, 255, 255)", **PATIENCE)
    dark = page.locator(".stApp").evaluate("app => getComputedStyle(app).backgroundColor")
    expect(page.locator(f"{CHART} .main-svg").first).to_have_css("background-color", dark, **PATIENCE)
    buttons = page.locator(".modebar-btn").evaluate_all("all => all.map(button => button.dataset.title).join()")
    assert "PNG" in buttons and "share" not in buttons.lower() and "cloud" not in buttons.lower()
    page.locator(CHART).hover()
    page.get_by_role("button", name="Fullscreen").click()
    page.wait_for_function(f"document.querySelector('{CHART}').layout.height === innerHeight")


def test_the_chart_loads_when_the_pages_are_in_a_folder(browser):
    with serve(STREAMLIT_SERVER_BASE_URL_PATH="class/coat") as server, browser.new_page() as page:
        page.set_default_timeout(90_000)
        page.goto(f"{server.address}/class/coat/overlap")
        settle(page)
        shows_gamma(page)
