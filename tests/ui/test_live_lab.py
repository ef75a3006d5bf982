"""The lab's sliders rerun only parts of the page, and its chart changes in place: nothing may be left behind."""

import re
from itertools import combinations

import pandas as pd
import pytest
from browsing import saved_png, shows
from playwright.sync_api import expect
from teaching import in_address, on_first_screen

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


def shows_gamma(page, settings=None, seed=0, scale=25, **options):
    row = next(overlap_sweep(Clouds(**settings or {}), scales=[scale], seeds=[seed], **options).itertuples())
    shows(page, f"At scale {scale}, Γ = {row.gamma:,} ")
    shows(page, f"{row.gamma_over_max:.1%}", ".coat-live-numbers")
    shows(page, f"scale {scale}", f"{CHART} .textpoint")


def test_each_slider_changes_the_same_chart_and_the_downloads_the_link_and_the_python(visit):
    page, settings = visit("/overlap"), {}
    page.locator(CHART).evaluate("chart => { chart.marked = true; }")
    for slider, change in STEPS.items():
        nudge(page, slider)
        settings |= change
    shows_gamma(page, settings)
    assert page.locator(CHART).evaluate("chart => chart.marked")
    page.get_by_role("slider", name="Overlap scale").press("ArrowRight")
    assert in_address(page, "scale") == "32"
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Points (CSV)").click()
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), overlap_cases(32, Clouds(**settings)))
    assert saved_png(page) == "overlap.png"
    page.reload()
    shows_gamma(page, settings, scale=32)

    page.get_by_role("button", name="Reproduce the paper").click()
    shows_gamma(page, scale=32, through_exp=True)
    page.get_by_text("Python that reproduces this").click()
    expect(page.locator("code")).to_contain_text("seed=0", **PATIENCE)
    nudge(page, "seed")
    shows_gamma(page, seed=1, scale=32, through_exp=True)
    expect(page.locator("code")).to_contain_text("seed=1", **PATIENCE)
    ratio = overlap_sweep(scales=[500], seeds=[1], through_exp=True)["gamma_over_max"].item()
    expect(page.locator(".coat-info")).to_contain_text(f"Γ/Γmax is {ratio:.1%}", **PATIENCE)


def test_on_a_projector_play_and_the_one_slider_move_the_sentence_the_chart_and_the_address(visit):
    page = visit("/overlap?present=true&scale=100&with=N1&with=N3&with=F1", size=(1024, 768))
    assert on_first_screen(page, ".coat-finding", CHART, ".coat-live-player")
    page.get_by_role("button", name="Play").click()
    page.wait_for_url(re.compile("scale=500"))
    shows_gamma(page, scale=500)

    slider = page.get_by_role("slider", name="Overlap scale").bounding_box()
    tick = page.locator(".x2tick").filter(has_text=re.compile("^5$")).locator("text").bounding_box()
    page.mouse.move(slider["x"] + slider["width"] - 10, middle := slider["y"] + slider["height"] / 2)
    page.mouse.down()
    page.mouse.move(tick["x"] + tick["width"] / 2, middle)
    shows_gamma(page, scale=5)  # While it is dragged, and so without the server.
    assert in_address(page, "scale") == "500"
    page.mouse.up()
    page.wait_for_url(re.compile(r"scale=5\b"))


def test_on_a_phone_nothing_overprints(visit):
    page = visit("/overlap?with=N1&with=N3&with=F1", size=(390, 844), dark=True)
    parts = page.locator(".coat-live-numbers > span, .coat-live-remark, .legend .bg, .nsewdrag, .coat-live-player > *")
    boxes = [part.bounding_box() for part in parts.all()]
    assert len(boxes) == 13 and all(0 <= box["x"] <= 390 - box["width"] for box in boxes)
    for one, other in combinations(boxes, 2):
        assert any(
            min(one[start] + one[size], other[start] + other[size]) - max(one[start], other[start]) < 1
            for start, size in (("x", "width"), ("y", "height"))
        )
    assert on_first_screen(page, ".coat-finding", ".nsewdrag[data-subplot=xy]", ".nsewdrag[data-subplot=x2y2]")


@pytest.fixture
def server_in_a_folder():
    with serve(STREAMLIT_SERVER_BASE_URL_PATH="class/coat") as server:
        yield f"{server.address}/class/coat"


def test_the_chart_loads_from_a_folder_follows_the_window_and_the_theme_and_offers_no_upload(visit, server_in_a_folder):
    page = visit(f"{server_in_a_folder}/overlap")
    shows_gamma(page)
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
    page.wait_for_function(f"document.querySelector('{CHART}').layout.height > 0.8 * innerHeight")
