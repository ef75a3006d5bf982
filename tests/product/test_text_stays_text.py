"""An upload whose names and labels are full of markup, on every page, in a real browser."""

import numpy as np
import pandas as pd
import pytest
from browsing import go_to, shows

from app import PAGES
from benchmarks.serving import CHART, settle

# The image's address is the dashboard's own, so that a failure of this test calls no other host.
TRAPS = "![i](/fetched.png) <img src=/fetched.png> **LOUD** <b>LOUD</b> [LOUD](/linked) :red[LOUD] %{x} $a$ \x1b[31m"
LABELS = ["<b>LOUD</b>", "**LOUD**", "=1+%{y}"]
VIEWS = {
    "design": ["Build", "Save or load"],
    "predict": ["Type a row"],
    "hcbr": ["Your table", "One row", "Confidence", "Training", "Scores", "Hard rows", "Text"],
    "accuracy": ["The sidebar's table"],
}
WITHOUT_DATA = ("playground", "lesson", "overlap", "timing")
INTERPRETED = """() => [...document.querySelectorAll(
    'strong, b, a, [data-testid=stMarkdownContainer] span, tspan[style], img, .katex')]
    .filter(e => e.textContent.trim() === 'LOUD' || /fetched|linked/.test(e.src || e.href || '') || e.matches('.katex'))
    .map(e => e.outerHTML)"""


@pytest.mark.browser
def test_markup_is_shown_literally_and_only_to_its_owner(visit, tmp_path):
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3
    frame = pd.DataFrame(
        {
            "<b>LOUD</b> %{x}": (y + rng.normal(size=90)).round(2),
            f"n {TRAPS}": rng.normal(size=90).round(2),
            "**LOUD** ![i](/fetched.png)": rng.choice([TRAPS, "[LOUD](/linked)"], 90),
            "words": [
                f"row {row} says {LABELS[label]} and then <b>LOUD</b> again {TRAPS}" for row, label in enumerate(y)
            ],
            f"y {TRAPS}": np.array(LABELS)[y],
        }
    )
    file = tmp_path / "**LOUD** <b>x ![i](fetched.png).csv"
    frame.to_csv(file, index=False)
    page, fetched = visit("/data"), []
    page.on("request", lambda request: "fetched.png" in request.url and fetched.append(request.url))
    page.set_input_files("input[type=file]", file)
    shows(page, f"{file.name} has 90 rows", "[data-testid=stMain] p")
    assert sorted(page.locator(CHART).first.locator(".ytick").all_text_contents()) == sorted(LABELS)

    def check(uses_data):
        settle(page)
        assert not page.evaluate(INTERPRETED) and not fetched, page.url
        assert not page.locator(".coat-error").count(), page.url
        assert "LOUD" not in page.url
        assert file.name in page.inner_text(".st-key-subject")
        assert not uses_data or "LOUD" in page.get_by_test_id("stMain").text_content(), page.url

    titles = {name: title for section in PAGES.values() for name, title, _ in section if name not in WITHOUT_DATA}
    for name in sorted(titles, key=lambda name: name != "data"):
        if name != "data":
            go_to(page, titles[name])
        check(name not in ("hcbr", "accuracy"))
        for view in VIEWS.get(name, []):
            page.get_by_test_id("stButtonGroup").get_by_text(view, exact=True).click()
            check(False)
    assert "LOUD" not in visit("/data").content()
