"""The dashboard on a phone, with the touch events that Chromium makes from a finger's moves."""

import pytest
from browsing import PATIENCE
from playwright.sync_api import expect
from teaching import place_of

import coat_core as cc
from benchmarks.serving import CHART, IDLE_SCRIPT, settle

pytestmark = pytest.mark.browser
SCROLLED = "document.querySelector('[data-testid=stMain]').scrollTop"
AXES = "chart => [chart._fullLayout.xaxis.range, chart._fullLayout.yaxis.range]"


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True) as context:
        context.set_default_timeout(PATIENCE)
        context.add_init_script(IDLE_SCRIPT)
        yield context.new_page()


def swipe(page, start, end, steps=8):
    session = page.context.new_cdp_session(page)
    for step in range(steps + 1):
        x, y = (one + (other - one) * step / steps for one, other in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def centred_chart(page):
    settle(page)
    chart = page.locator(CHART).first
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    return chart


def test_a_tap_picks_its_own_point_a_swipe_scrolls_and_the_toolbar_covers_no_legend(phone, server):
    points = cc.load_dataset("moons").frame[["x", "y"]]
    phone.goto(f"{server}/inversions?data=Moons&measure=euclidean")
    for case in (points["x"].idxmax(), points["y"].idxmin()):
        centred_chart(phone)
        phone.touchscreen.tap(*place_of(phone, *points.loc[case]))
        expect(phone.get_by_role("heading", name=f"Row {case + 1} as the anchor")).to_be_attached(timeout=PATIENCE)

    chart = centred_chart(phone)
    toolbar, legend = (chart.locator(part).bounding_box() for part in (".modebar", ".legend"))
    assert toolbar["y"] + toolbar["height"] <= legend["y"]

    axes = chart.evaluate(AXES)
    chart.locator(".legend").tap(position={"x": 1, "y": 1})
    chart.get_by_role("button", name="Zoom", exact=True).tap()
    swipe(phone, (120, 500), (260, 380))
    settle(phone)
    assert chart.evaluate(AXES) != axes

    axes, scrolled = chart.evaluate(AXES), phone.evaluate(SCROLLED)
    swipe(phone, (200, 520), (200, 360))
    phone.wait_for_function(f"{SCROLLED} > {scrolled + 100}")
    assert chart.evaluate(AXES) == axes

    phone.get_by_role("link", name="Overlap lab").dispatch_event("click")
    phone.get_by_role("heading", name="Overlap lab").wait_for()
    chart = centred_chart(phone)
    toolbar, legend = (chart.locator(part).first.bounding_box() for part in (".modebar", ".legend"))
    assert toolbar["y"] + toolbar["height"] <= legend["y"]
    scrolled = phone.evaluate(SCROLLED)
    swipe(phone, (200, 380), (200, 260))
    phone.wait_for_function(f"{SCROLLED} > {scrolled + 50}")
