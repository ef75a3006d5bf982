"""From releasing a slider to the repainted chart: the overlap lab, beside a Streamlit page that only draws a scatter.

python -m benchmarks.repaint

It needs Playwright, and Chromium on PATH. No value is used twice, so the lab has to count at each move.
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.serving import FINISHED, chromium, serve, streamlit_command

MOVES = 15
TARGET = 2.0

_BASELINE = """
import numpy as np, plotly.graph_objects as go, streamlit as st
scale = st.slider("Overlap scale", 1, 500, 25, key="scale")
x, y = np.random.default_rng(0).normal(size=(2, 100)) * scale**0.5
st.plotly_chart(go.Figure(go.Scatter(x=x.tolist(), y=y.tolist(), mode="markers")))
"""
# The clock runs in the page: from the pointer's release to the frame after the chart is drawn with other points.
_START_CLOCK = """() => {
    const drawn = () => {
        const chart = document.querySelector(".js-plotly-plot");
        return chart?.querySelector(".scatterlayer .point")?.__data__.x;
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


def main() -> bool:
    with ExitStack() as stack:
        baseline = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "scatter.py"
        baseline.write_text(_BASELINE)
        servers = [stack.enter_context(serve(streamlit_command(script))) for script in (str(baseline), "app.py")]
        addresses = servers[0].address, servers[1].address + "/overlap"
        browser = stack.enter_context(chromium())
        plain, lab = (browser.new_page(viewport={"width": 1440, "height": 1100}) for _ in addresses)
        for page, address in zip((plain, lab), addresses, strict=True):
            page.set_default_timeout(180_000)
            page.goto(address)
        subjects = {
            "a page with one scatter": (plain, "scale"),
            "the lab's scale": (lab, "scale"),
            "the lab's separation (a new curve and band)": (lab, "separation"),
        }
        times: dict[str, list[float]] = {name: [] for name in subjects}
        for move in range(MOVES + 1):  # They take turns, so that a busy moment slows them alike.
            for name, (page, slider) in subjects.items():
                times[name].append(repaint_milliseconds(page, slider, 0.92 - 0.82 * move / MOVES))
    medians = {name: median(found[1:]) for name, found in times.items()}
    floor = next(iter(medians.values()))
    print(f"Median of {MOVES} moves; the target is {TARGET:g} times the first line at most.")
    for name, milliseconds in medians.items():
        print(f"{name:45} {milliseconds:6.0f} ms {milliseconds / floor:5.2f}×")
    return max(medians.values()) <= TARGET * floor


if __name__ == "__main__":
    sys.exit(not main())
