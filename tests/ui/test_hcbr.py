"""The HCBR page, as a visitor meets it."""

import contextlib
import io
import re

import pytest
from dashboard import labelled, open_page, upload, words

from benchmarks.serving import settle
from coat_core.tables.messages import generated_messages

DATA_VIEWS = ["Your table", "One row", "Confidence", "Training", "Scores", "Hard rows"]


def show(app, view):
    app.session_state["view"] = view
    app.run()
    assert not app.exception, [error.message for error in app.exception]
    return app


@pytest.mark.parametrize("view", ["Example", *DATA_VIEWS, "Text"])
def test_each_view_opens_on_a_result_that_its_python_reproduces(view):
    app = open_page("hcbr", view=view, data="Iris")
    assert words(app, "finding") and app.get("plotly_chart") and not words(app, "error")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(app.code[-1].value, {})
    assert printed.getvalue()


def test_training_one_step_at_a_time():
    app = open_page("hcbr", trained="3")
    before = words(app, "finding")
    next(button for button in app.button if button.label.startswith("Train")).click().run()
    assert "case 4: the supports say 'spam', but it is 'work'" in words(app)
    assert words(app, "finding") != before


def test_an_edited_example_is_a_link():
    app = open_page("hcbr", cases=["red round", "long yellow"], classes=["apple", "banana"], query="yellow")
    assert "answers 'banana'" in words(app, "finding")
    assert "not valid" in words(open_page("hcbr", cases=["red"], classes=["apple"]), "warning")
    assert "every support is 0" in words(open_page("hcbr", query="nothing known"), "finding")


def test_every_view_copes_with_a_tiny_gappy_table_of_numbers():
    rows = ["1,x,1.5", "2,,2.5", ",,3.5", "4,y,4.25", "5,x,9.5", "6,z,7.5", "7,y,0.5"]
    app = upload(open_page("hcbr"), "tiny.csv", "\n".join(["a,b,price", *rows]))
    for view in DATA_VIEWS:
        assert "cut into 3 ranges" in words(show(app, view)), view


def test_abstention_holds_in_every_view_of_held_out_answers():
    app = open_page("hcbr", view="Confidence", data="Iris", time="(the order of the rows)")
    assert labelled(labelled(app.slider, "Rows to answer").set_value(75).run().toggle, "Abstain").value
    accuracy = re.search(r"gets ([\d.]+%) of those right", words(app, "finding"))[1]
    assert f"right for {accuracy}" in words(show(app, "Your table"), "finding")
    assert "of the 75 held-out rows" in words(app, "aside")


def test_every_view_tests_only_later_rows_and_abstains():
    app = open_page("hcbr", view="One row", data="Moons", time="(the order of the rows)", abstain="true", row="400")
    assert "row 400" in words(app, "finding")
    for view in DATA_VIEWS:
        assert "Only later rows are tested" in words(show(app, view)) and not words(app, "error"), view
    assert "HCBR abstains on" in words(app, "aside")


def test_an_uploaded_text_column_is_classified_and_stays_text():
    messages = generated_messages(1).head(120).replace({"billing": "<b>bills</b>"})
    app = show(upload(open_page("hcbr"), "mail.csv", messages.to_csv(index=False)), "Text")
    assert "generated" not in words(app, "aside")
    app.main.text_area[0].set_value("<i>invoice</i> refund payment bill").run()
    lit = next(element.proto.body for element in app.get("html") if "coat-words" in element.proto.body)
    assert ">invoice</span>" in lit and "toward &lt;b&gt;bills" in lit
    assert "<i>" not in lit and "<b>" not in lit


@pytest.mark.browser
def test_editing_a_case_in_the_browser(visit):
    page = visit("/hcbr?query=pizza", charts=False)
    assert "every support is 0" in page.inner_text(".coat-finding")
    grid = page.locator('[data-testid="stDataFrame"]').first.bounding_box()
    page.mouse.dblclick(grid["x"] + 120, grid["y"] + 52)
    page.locator("#portal textarea").fill("team pizza")
    page.keyboard.press("Enter")
    page.wait_for_url("**cases=team*pizza**")
    settle(page)
    assert "answers 'work'" in page.inner_text(".coat-finding")
    assert "answers 'work'" in visit(page.url).inner_text(".coat-finding")


def test_texts_that_tell_nothing_get_a_warning():
    assert "does no better" not in words(open_page("hcbr", view="Text"), "warning")
    messages = generated_messages(1).head(60).assign(topic=["rare"] * 10 + ["usual"] * 50)
    messages["message"] = [f"we send the very same words each time, but for word{k}" for k in range(60)]
    app = show(upload(open_page("hcbr"), "mail.csv", messages.to_csv(index=False)), "Text")
    assert "commonest class gets 83.3%. HCBR does no better" in words(app, "warning")
