"""From releasing a slider to the repainted chart: the overlap lab, beside a Streamlit page that only draws a scatter.

python -m benchmarks.repaint

It needs Playwright, and Chromium on PATH. No value is used twice, so the lab has to count at each move.
"""

import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.serving import FINISHED, chromium, serve, settle, streamlit_command

# The scale's slider is not timed: it repaints while it is dragged, without the server.
SLIDERS = ("separation", "balance", "noise", "irrelevant", "seed", "size")
# These two would pass their default, which another tab has had counted.
STARTS = {"separation": "&separation=0&noise=1", "size": "&size=20&noise=2"}
VIEWS = {"the lab": "shape=Gaussians", "with N1, N3, F1": "shape=Moons&with=N1&with=N3&with=F1"}
SHARES = [1 - step / 9 for step in range(9)]  # As many places as the shortest slider has, besides its start.
TARGET = 2.0

_BASELINE = """
import numpy as np, plotly.graph_objects as go, streamlit as st
scale = st.slider("Overlap scale", 1, 500, 25, key="scale")
x, y = np.random.default_rng(0).normal(size=(2, 100)) * scale**0.5
st.plotly_chart(go.Figure(go.Scatter(x=x.tolist(), y=y.tolist(), mode="markers")))
"""
# The clock runs in the page: from the pointer's release to the frame after the chart shows other points or numbers.
_START_CLOCK = """() => {
    const drawn = () => {
        const marks = [...document.querySelectorAll(".js-plotly-plot .point, .coat-live-numbers b")];
        return marks.length ? marks.map(mark => mark.textContent || mark.__data__.x).join() : undefined;
    };
    const before = drawn();
    window.repainted = new Promise(resolve => addEventListener("pointerup", release => {
        const look = () => (drawn() ?? before) === before ? requestAnimationFrame(look)
            : requestAnimationFrame(() => resolve(performance.now() - release.timeStamp));
        look();
    }, {once: true, capture: true}));
}"""


def repaint_milliseconds(page: Page, slider: str, share: float) -> float:
    """Drag a slider to this share of its length, and time what follows the release."""
    page.bring_to_front()
    page.wait_for_selector(".js-plotly-plot .point")
    page.wait_for_selector(FINISHED)
    page.wait_for_timeout(500)
    track = page.locator(f'.st-key-{slider} [data-testid="stSlider"]').bounding_box()
    label = page.locator(f'.st-key-{slider} [data-testid="stSliderThumbValue"]').locator("..").bounding_box()
    assert track and label
    height = label["y"] + label["height"] / 2
    page.evaluate(_START_CLOCK)
    page.mouse.move(label["x"] + label["width"] / 2, height)
    page.mouse.down()
    page.mouse.move(track["x"] + share * track["width"], height, steps=3)
    page.mouse.up()
    late = "new Promise((_, fail) => setTimeout(() => fail(new Error('The chart did not change.')), 60000))"
    return float(page.evaluate(f"Promise.race([window.repainted, {late}])"))


def time_sliders(browser: Browser, subjects: dict[str, tuple[str, str]]) -> dict[str, list[float]]:
    """Each subject is an address and a slider, and gets its own tab. Its first move is a warm-up."""
    pages = {name: browser.new_page(viewport={"width": 1440, "height": 1100}) for name in subjects}
    for name, page in pages.items():
        page.set_default_timeout(180_000)
        page.goto(subjects[name][0])
        settle(page)
    times: dict[str, list[float]] = {name: [] for name in subjects}
    for share in SHARES:  # They take turns, so that a busy moment slows them alike.
        for name, page in pages.items():
            times[name].append(repaint_milliseconds(page, subjects[name][1], share))
    for page in pages.values():
        page.close()
    return {name: found[1:] for name, found in times.items()}


def main() -> bool:
    times: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as stack:
        baseline = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "scatter.py"
        baseline.write_text(_BASELINE)
        plain, lab = (stack.enter_context(serve(streamlit_command(script))) for script in (str(baseline), "app.py"))
        browser = stack.enter_context(chromium())
        for view, query in VIEWS.items():
            subjects = {"a page with one scatter": (plain.address, "scale")}
            for key in SLIDERS:
                subjects[f"{view}: {key}"] = f"{lab.address}/overlap?{query}{STARTS.get(key, '')}", key
            for name, found in time_sliders(browser, subjects).items():
                times[name] += found
    medians = {name: median(found) for name, found in times.items()}
    floor = next(iter(medians.values()))
    print(f"The median, its ratio to the first line (the target is {TARGET:g} at most), and the slowest move.")
    for name, milliseconds in medians.items():
        print(f"{name:28} {milliseconds:6.0f} ms {milliseconds / floor:5.2f}× {max(times[name]):6.0f} ms")
    return max(medians.values()) <= TARGET * floor


if __name__ == "__main__":
    sys.exit(not main())
