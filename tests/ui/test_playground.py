import math
import re
from contextlib import contextmanager
from urllib.parse import parse_qs

import pytest
from browsing import go_to, shows
from dashboard import open_page, switch_page, upload, words
from drawings import ANSWERS
from playwright.sync_api import expect
from teaching import canvas_shows, drag, on_canvas, on_first_screen, press, shown_drawing

from benchmarks.serving import CANVAS, settle
from coat_core.experiments.playground import CHALLENGES, PRESETS, Drawing, read_link
from coat_core.experiments.playground.link import from_words
from coat_core.ui.playground.offline import write_playground

LESSON = PRESETS["lesson"]
MARKUP = "</script><img src=x onerror=alert(1)>"
UPLOAD = f"{MARKUP},b,y\n" + "".join(
    f"{row / 7:.3f},{row % 5}.5,{['<b>LOUD</b>', 'no'][row > 9]}\n" for row in range(20)
)


def test_a_wrong_link_gets_a_note_and_keeps_its_valid_parts():
    app = open_page("playground", start="moons", stretch="3", drawing="1.400." + "AAAA" * 400)
    assert "It is too long, as the playground takes up to 300 cases." in words(app, "warning")
    assert shown_drawing(app) == PRESETS["moons"].changed(stretch=3)
    assert not words(open_page("playground", **app.query_params), "warning")


def test_the_drawing_becomes_the_current_table_and_outlasts_the_visit_to_another_page():
    app = press(open_page("playground", start="moons"), "Use as my table")
    assert "now the current table" in words(app, "info")
    said = words(switch_page(app, "inversions"))
    assert "drawing.csv · 140 rows · 2 features · outcome 'class', 2 classes" in said
    assert shown_drawing(switch_page(app, "playground")) == PRESETS["moons"]


def test_columns_of_a_built_in_table_go_into_the_link_and_those_of_an_upload_do_not():
    app = press(open_page("playground", data="Iris"), "Draw them")
    assert shown_drawing(open_page("playground", **app.query_params)).classes[:2] == ("setosa", "versicolor")
    press(upload(app, "mine.csv", UPLOAD), "Draw them")
    assert shown_drawing(app).axes == (MARKUP, "b") and "stay out of the link" in words(app, "info")
    assert set(app.query_params) == {"data"}


def moved(drawing, at, x, y):
    return drawing.changed(cases=[(x, y, case[2]) if place == at else case for place, case in enumerate(drawing.cases)])


def shows_counts(page, drawing):
    counts = drawing.complexity()
    canvas_shows(page, "gamma", f"{counts.gamma:,}")
    canvas_shows(page, "rate", f"{counts.rate:.3f}")


def linked_drawing(page, is_wanted):
    """Wait until the address holds a drawing that passes this test, and return it."""

    def held(url):  # The server writes one parameter at a time, so an address on the way can be wrong.
        return from_words(parse_qs(re.split("[?#]", url)[-1]))[0]

    page.wait_for_url(lambda url: "drawing=" in url and is_wanted(held(url)))
    return held(page.url)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def offline(visit, tmp_path):
    """Open a drawing's offline file. The test fails if its script does."""
    page, errors = None, []

    def open_file(drawing, **options):
        nonlocal page
        write_playground(drawing, tmp_path / "playground.html")
        page = visit((tmp_path / "playground.html").as_uri(), settled=False, **options)
        page.on("pageerror", note)
        return page

    def note(error):
        errors.append(error)

    yield open_file
    page.remove_listener("pageerror", note)
    assert not errors


@contextmanager
def finger(page):
    """Give a function that touches down, slides and lifts, with the browser's own touch events."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def touch(start, end=None, lift=True):
        def send(kind, *points):
            session.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
            )

        if start:
            send("touchStart", start)
        for share in (0.25, 0.5, 0.75, 1) if end else ():
            send("touchMove", [one + share * (other - one) for one, other in zip(start, end, strict=True)])
        if lift:
            send("touchEnd")

    try:
        yield touch
    finally:
        session.send("Emulation.setTouchEmulationEnabled", {"enabled": False})
        session.detach()


@pytest.mark.browser
def test_on_a_projector_the_counts_follow_the_mouse_and_the_link_holds_the_answer(visit):
    page = visit("/playground?challenge=one-move&present=true", size=(1024, 768))
    assert on_first_screen(page, ".coat-finding", ".goals", ".presets", ".board", ".panel")
    start = CHALLENGES["one-move"].start
    drag(page, start.cases[1][:2], (9, 9), release=False)
    shows_counts(page, moved(start, 1, 9, 9))
    canvas_shows(page, "anchor", "Case B has 20 inversions, 50.0% of Γ, from 5 intruders and 4 displaced cases.")
    assert "drawing=" not in page.url
    page.mouse.move(*on_canvas(page, 2, 6.5))
    page.mouse.up()
    shows(page, "Solved!")
    assert linked_drawing(page, CHALLENGES["one-move"].solved_by).cases == ANSWERS["one-move"].cases
    settle(page)
    page.reload()
    shows(page, "Solved!")

    # Edits that come quicker than the server answers are all kept.
    click(page, "Lesson")
    for x in (1, 2, 3):
        drag(page, (x, 3.5), (x + 1, 3.5))
    linked_drawing(page, lambda drawing: drawing == moved(LESSON, 2, 4, 3.5).changed(anchor=2))
    settle(page)
    shows_counts(page, moved(LESSON, 2, 4, 3.5))
    assert on_first_screen(page, ".coat-finding", ".presets", ".board", ".panel")

    # The drawing and its undos outlast the switch of mode, and the drawing a visit to another page.
    page.get_by_text("Present", exact=True).click()
    page.wait_for_url(lambda url: "present" not in url)
    click(page, "Undo")
    linked_drawing(page, lambda drawing: drawing.cases == moved(LESSON, 2, 3, 3.5).cases)
    go_to(page, "Lesson")
    page.go_back()
    shows(page, "Try a challenge", ".challenges")
    shows_counts(page, moved(LESSON, 2, 3, 3.5))


@pytest.mark.browser
def test_on_a_phone_a_finger_drags_taps_and_bends_and_still_scrolls(visit):
    page = visit("/playground?start=lesson", size=(390, 844), dark=True)
    assert on_first_screen(page, ".coat-finding", CANVAS, ".numbers")
    with finger(page) as touch:
        touch(on_canvas(page, 4, 5), on_canvas(page, 9, 9), lift=False)
        shows_counts(page, expected := moved(LESSON, 0, 9, 9))
        touch(None)
        click(page, "square")
        for x in (2, 4):  # Each tap has its effect at once.
            touch(on_canvas(page, x, 1))
            shows_counts(page, expected := expected.changed(cases=[*expected.cases, (x, 1, 2)]))
        linked_drawing(page, lambda drawing: drawing.cases == expected.cases)

        click(page, "Move")
        top = page.locator(CANVAS).bounding_box()["y"]
        touch(on_canvas(page, 6, 0.5), on_canvas(page, 6, 9))
        page.wait_for_function(f"document.querySelector('{CANVAS}').getBoundingClientRect().y < {top - 100}")

        page.locator(".dial").hover()  # This also waits until the page has stopped scrolling.
        box = page.locator(".dial").bounding_box()
        middle = box["x"] + box["width"] / 2
        touch((middle + box["width"] / 4, box["y"] + box["height"] / 2), (middle, box["y"]))
        bent = linked_drawing(page, lambda drawing: (drawing.stretch, drawing.angle) == (16, 90))
    assert bent.cases == expected.cases
    shows_counts(page, bent)


@pytest.mark.browser
def test_a_download_works_offline_and_its_labels_stay_text(visit, tmp_path):
    page = visit("/playground")
    file = {"name": "mine.csv", "mimeType": "text/plain", "buffer": UPLOAD.encode()}
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
    page.wait_for_url(lambda url: "data=upload" in url)
    page.get_by_role("button", name="Start from my table").click()
    page.get_by_role("button", name="Draw them").click()
    shows(page, "<b>LOUD</b>", ".classes")
    page.keyboard.press("Escape")
    click(page, "Copy link")
    canvas_shows(page, "hint", "These cases come from an upload, so no link holds them.")
    page.locator(CANVAS).press("2")
    settle(page)
    gamma = page.locator(".gamma b").inner_text()
    assert gamma != "0" and "drawing=" not in page.url and "LOUD" not in page.url
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as HTML").click()
    download.value.save_as(tmp_path / "saved.html")

    requests = []
    page = visit((tmp_path / "saved.html").as_uri(), settled=False)
    page.on("request", note := lambda request: requests.append(request.url))
    page.reload()
    canvas_shows(page, "gamma", gamma)
    page.remove_listener("request", note)
    assert requests == [page.url] and not page.locator("img, .classes b").count()
    shows(page, "<b>LOUD</b>", ".classes")
    page.locator(CANVAS).press("1")
    assert linked_drawing(page, bool).axes == (MARKUP, "b")
    page.goto(page.url[:-9])
    shows(page, "This link is wrong", "[role=alert]")
    canvas_shows(page, "gamma", gamma)


@pytest.mark.browser
def test_each_tool_and_key_edits_and_undo_takes_each_edit_back(offline):
    page = offline(LESSON)
    click(page, "triangle")
    click(page, "Relabel")
    page.mouse.click(*on_canvas(page, 4, 5))
    click(page, "Erase")
    drag(page, (8, 2), (8.5, 5.5))
    expected = [(4, 5, 3), *LESSON.cases[1:5], LESSON.cases[7]]
    linked_drawing(page, lambda drawing: list(drawing.cases) == expected)

    for key in ("n", "Shift+ArrowUp", "ArrowLeft", "3", "a", "p", "p", "Delete"):
        page.locator(CANVAS).press(key)
    expected[4:] = [(6.9, 8.5, 2), (5.9, 8.5, 2)]
    shows_counts(page, linked_drawing(page, lambda drawing: list(drawing.cases) == expected))

    click(page, "Paint")
    for _ in range(2):
        page.mouse.move(*on_canvas(page, 1, 1))
        page.mouse.down()
        page.mouse.move(*on_canvas(page, 9, 9), steps=12)
        page.mouse.up()
    shows_counts(page, linked_drawing(page, lambda drawing: len(drawing.cases) == 6 + 2 * (6 + 12)))
    for _ in range(9):
        page.keyboard.press("Control+z")
    linked_drawing(page, lambda drawing: drawing.cases == LESSON.cases)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    with page.expect_download() as download:
        click(page, "Download as PNG")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


@pytest.mark.browser
def test_the_canvas_stops_at_300_cases_and_says_so(offline):
    page = offline(Drawing([(at / 30, at % 10, at % 2) for at in range(298)]))
    page.locator(CANVAS).press("c")
    canvas_shows(page, "hint", "The canvas takes up to 300 cases. Erase some to add more.")
    linked_drawing(page, lambda drawing: len(drawing.cases) == 300)


@pytest.mark.browser
def test_the_measure_slides_to_chebyshev_and_descends(offline):
    page = offline(start := PRESETS["slanted"].changed(cases=PRESETS["slanted"].cases[::3], regions=()))
    page.get_by_role("slider", name="Shape").press("End")
    shows_counts(page, start.changed(p=math.inf))
    click(page, "Find the lowest Γ")
    shows(page, "Γ fell from", ".hint")
    shows_counts(page, found := linked_drawing(page, lambda drawing: drawing.stretch > 1))
    assert found.complexity().gamma < start.complexity().gamma / 3
    click(page, "Undo")
    shows_counts(page, start.changed(p=math.inf))


@pytest.mark.browser
def test_cases_dropped_on_each_other_attain_theorem_2(offline):
    page = offline(Drawing(()))
    shows(page, "A triple needs two cases of one class")
    page.get_by_label("Challenge").select_option("theorem-2")
    for x, y, _ in CHALLENGES["theorem-2"].start.cases[:-1]:
        drag(page, (x, y), (8.1, 3.1))
    expect(page.locator(".goals .met")).to_have_count(1)
    page.locator(CANVAS).press("n")
    page.locator(CANVAS).press("n")
    page.locator(CANVAS).press("2")
    shows(page, "Solved!")
    click(page, "Copy link")
    assert CHALLENGES["theorem-2"].solved_by(read_link(page.get_by_label("Link", exact=True).input_value()))


@pytest.mark.browser
@pytest.mark.parametrize("rule", ["paper", "nearest"])
def test_the_tint_is_the_class_that_the_rule_predicts(offline, rule):
    drawing = PRESETS["slanted"].changed(anchor=None, regions=(rule,))
    places = [(0.5, 9.3), (7.5, 9.8), (9.7, 7.1), (0.3, 0.7), (2.5, 3), (9.3, 2.5), (1.3, 1.5)]
    page = offline(drawing)
    shows_counts(page, drawing)
    read = """(canvas, [x, y]) => {
        const {left, top} = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data.slice(0, 3)];
    }"""
    pixels = [page.locator(CANVAS).evaluate(read, on_canvas(page, *place)) for place in places]
    by_strongest_channel = ["diamond", "square", "circle"]
    predicted = drawing.added_inversions(places) if rule == "paper" else -drawing.nearest_votes(places)
    assert [by_strongest_channel[pixel.index(max(pixel))] for pixel in pixels] == predicted.idxmin(axis=1).tolist()
