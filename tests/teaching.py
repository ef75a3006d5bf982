"""Read and drive the teaching pages: their charts and buttons in AppTest, and clicks and drags in Chromium."""

import json
import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from benchmarks.playground import pixels_at
from benchmarks.serving import CANVAS, CHART, settle
from coat_core.experiments.playground import read_link


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception, [error.message for error in app.exception]
    return app


def plotly_charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def lab_chart(app):
    """The lab's figure, with its curves by name and the frame that is `shown`."""
    sent = json.loads(app.get("bidi_component")[0].proto.json)
    figure = json.loads(sent["figure"])
    shown = next(frame for frame in figure["frames"] if frame["value"] == sent["value"])
    return figure | {"shown": shown, "curves": {trace.get("name"): trace for trace in figure["data"]}}


def canvas_data(app):
    return json.loads(app.get("bidi_component")[0].proto.json)


def shown_drawing(app):
    return read_link(canvas_data(app)["link"])


def on_canvas(page, x, y):
    page.locator(CANVAS).scroll_into_view_if_needed()
    return pixels_at(page, x, y)


def drag(page, start, end, release=True):
    """With the mouse, from one place of the canvas's square to another."""
    page.mouse.move(*on_canvas(page, *start))
    page.mouse.down()
    page.mouse.move(*on_canvas(page, *end), steps=4)
    if release:
        page.mouse.up()


def canvas_shows(page, name, text):
    expect(page.locator(f"[data-text={name}]:visible").first).to_have_text(text, timeout=30_000)


def on_first_screen(page, *selectors):
    """Whether each of these is whole within the window, with no scrolling."""
    size, boxes = page.viewport_size, [page.locator(selector).first.bounding_box() for selector in selectors]
    return all(
        box["x"] >= 0 <= box["y"]
        and box["x"] + box["width"] <= size["width"]
        and box["y"] + box["height"] <= size["height"]
        for box in boxes
    )


def in_address(page, key):
    page.wait_for_url(re.compile(f"[?&]{key}="))
    return parse_qs(urlparse(page.url).query)[key][0]


def place_of(page, x, y):
    """Where these data coordinates of the first chart are in the window."""
    pixels = """(chart, [x, y]) => {
        const {xaxis, yaxis} = chart._fullLayout, box = chart.getBoundingClientRect();
        return [box.x + xaxis._offset + xaxis.c2p(x), box.y + yaxis._offset + yaxis.c2p(y)];
    }"""
    return page.locator(CHART).first.evaluate(pixels, [x, y])


def point_at(page, x, y):
    """Move the pointer to these data coordinates of the first chart, and return its place."""
    settle(page)
    left, top = place_of(page, x, y)
    page.mouse.move(left, top)  # In one step: a click goes to the point last hovered, and hovering is throttled.
    page.wait_for_selector(".hovertext")
    return left, top


def click_point(page, x, y):
    page.mouse.click(*point_at(page, x, y))


def click_cell(page, table, line, share, clicks=1):
    settle(page)
    grid = page.locator('[data-testid="stDataFrame"]').nth(table)
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    page.mouse.move(*(place := (box["x"] + share * box["width"], box["y"] + 35 * (line + 1.5))))
    page.mouse.click(*place, click_count=clicks, delay=50)
