"""How long a frame of the playground takes while one of 200 cases is dragged. The median must be under 20 ms.

    python -m benchmarks.playground

The pointer moves in every frame. `frame` is the time from one frame to the next, which a screen of 60 Hz keeps at
16.7 ms or more. `work` is the page's processor time for a frame, which a busy machine disturbs far less. The regions
need not meet the target.
"""

import math
import sys

import numpy as np
from playwright.sync_api import CDPSession, Page

from benchmarks.serving import CANVAS, chromium, serve, settle
from coat_core.experiments.playground import write_link
from coat_core.experiments.playground.presets import slanted

TARGET_MILLISECONDS = 20
_FRAMES = 150
_MARGIN, _SIDE = 0.55, 10  # As in the canvas's shapes.js.
_DRAG = """async (canvas, [left, top, frames]) => {
    const MOUSE = 1, frame = [], gammas = new Set();
    for (let at = 0, last = performance.now(); at < frames; at++) {
        const place = {clientX: left + 90 * Math.sin(at / 9), clientY: top + 90 * Math.cos(at / 9)};
        canvas.dispatchEvent(new PointerEvent("pointermove", {...place, pointerId: MOUSE}));
        await new Promise(requestAnimationFrame);
        frame.push(performance.now() - last);
        last = performance.now();
        gammas.add(document.querySelector("[data-text=gamma]").textContent);
    }
    return {frame, gammas: gammas.size};
}"""


def pixels_at(page: Page, x: float, y: float) -> tuple[float, float]:
    """Where a place of the canvas's square is in the window."""
    box = page.locator(CANVAS).bounding_box()
    assert box is not None
    unit = box["width"] / (_SIDE + 2 * _MARGIN)
    return box["x"] + (x + _MARGIN) * unit, box["y"] + (_SIDE + _MARGIN - y) * unit


def processor_seconds(session: CDPSession) -> float:
    metrics = session.send("Performance.getMetrics")["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))


def main() -> bool:
    start = slanted(classes=3, each=100, angle=38)
    some = start.changed(cases=[case for at, case in enumerate(start.cases) if at % 3], anchor=0)
    bent = some.changed(stretch=3, angle=38)
    drawings = {
        "Euclidean": some,
        "stretched Manhattan": bent.changed(p=1),
        "stretched Chebyshev": bent.changed(p=math.inf),
        "stretched, p = 3.33": bent.changed(p=3.33),
        "regions of the paper's rule": some.changed(regions=("paper",)),
        "regions of both rules": some.changed(regions=("paper", "nearest")),
    }
    passed = True
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        page_session = page.context.new_cdp_session(page)
        page_session.send("Performance.enable", {"timeDomain": "threadTicks"})
        print(f"{len(some.cases)} cases, in ms{'frame':>21}{'95%':>7}{'work':>8}")
        for name, drawing in drawings.items():
            page.goto(f"{server.address}/playground?{write_link(drawing)}")
            settle(page)
            place = pixels_at(page, *drawing.cases[0][:2])
            page.mouse.move(*place)
            page.mouse.down()
            before = processor_seconds(page_session)
            times = page.locator(CANVAS).evaluate(_DRAG, [*place, _FRAMES])
            work = 1000 * (processor_seconds(page_session) - before) / _FRAMES
            page.mouse.up()
            if times["gammas"] < _FRAMES / 2:
                raise RuntimeError("Γ did not follow the drag.")
            frame, slow = np.percentile(times["frame"], [50, 95])
            print(f"{name:30}{frame:7.1f}{slow:7.1f}{work:8.1f}")
            passed &= bool(drawing.regions) or frame < TARGET_MILLISECONDS
    return bool(passed)


if __name__ == "__main__":
    sys.exit(not main())
