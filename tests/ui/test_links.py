"""Choices in the address: how they are spelled, and what a change of page, Back and a reload do to them."""

from urllib.parse import urlparse

import pytest
from browsing import go_to, shows
from streamlit.testing.v1 import AppTest

from benchmarks.serving import settle
from coat_core.ui import internals


def widgets():
    import streamlit as st

    from coat_core.ui import links

    links.start_run("Widgets")
    links.start_page()
    st.session_state["values"] = {
        "one": links.linked(st.selectbox, "One", key="one", options=[10, 20, 30], index=1),
        "named": links.linked(st.radio, "Named", key="named", options=["a", "b"], format_func=str.upper),
        "many": links.linked(st.multiselect, "Many", key="many", options=["a", "b", "c"], default=["a"]),
        "on": links.linked(st.toggle, "On", key="on", value=True),
        "whole": links.linked(st.number_input, "Whole", key="whole", min_value=0, max_value=9, value=1),
        "part": links.linked(st.slider, "Part", key="part", min_value=0.0, max_value=1.0, value=0.5),
        "text": links.linked(st.text_input, "Text", key="text", value="hi", max_chars=4),
    }
    links.finish_run()


def opened(**query):
    app = AppTest.from_function(widgets, default_timeout=60)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def warned(app):
    return "".join(element.proto.body for element in app.get("html") if "not valid here" in element.proto.body)


def test_each_kind_of_widget_reads_the_link_that_it_writes():
    app = opened()
    assert not app.query_params
    chosen = {"one": 30, "named": "b", "many": [], "on": False, "whole": 7, "part": 0.25, "text": "a&b"}
    for key, value in chosen.items():
        app.session_state[key] = value
    shared = opened(**app.run().query_params)
    assert shared.session_state["values"] == chosen and not warned(shared)


@pytest.mark.parametrize("number", ["10", "-1", "nan", "inf", "x"])
def test_wrong_values_fall_back_with_a_note_and_leave_the_address(number):
    wrong = {"one": "15", "named": "B", "many": "z", "on": "maybe", "whole": number, "part": number, "text": "hello"}
    app = opened(**wrong)
    assert app.session_state["values"] == opened().session_state["values"] and not app.query_params
    assert all(f"{key}={word}" in warned(app) for key, word in wrong.items())


def test_the_valid_part_of_a_selection_is_kept():
    app = opened(many=["c", "z", "b"])
    assert app.session_state["values"]["many"] == ["c", "b"] and "many=c, z, b" in warned(app)


def is_at(page, path, query):
    page.wait_for_url(lambda url: urlparse(url).path == path and set(urlparse(url).query.split("&")) == set(query))
    settle(page)
    assert set(urlparse(page.url).query.split("&")) == set(query)


@pytest.mark.browser
def test_back_and_forward_find_each_page_as_it_was_left_and_no_parameter_leaks(visit):
    lab, cases = ["shape=Moons", "seed=1"], "cases=1%2A1%2Aa~2%2A2%2Aa~3%2A9%2Ab"
    page = visit(f"/lesson?step=2&{cases}", charts=False)
    page.get_by_role("button", name="Next", exact=True).click()
    is_at(page, "/lesson", ["step=3", cases])
    go_to(page, "Overlap lab")
    is_at(page, "/overlap", [""])
    page.locator(".st-key-shape").get_by_text("Moons").click()
    is_at(page, "/overlap", lab[:1])
    page.locator(".st-key-seed").get_by_role("slider").press("ArrowRight")
    is_at(page, "/overlap", lab)
    finding = page.locator(".coat-finding").inner_text()
    go_to(page, "Lesson")
    is_at(page, "/lesson", ["step=3", cases])

    page.go_back()
    is_at(page, "/overlap", lab)
    shows(page, finding)
    page.go_back()
    is_at(page, "/lesson", ["step=3", cases])
    page.go_back()
    is_at(page, "/lesson", ["step=2", cases])
    shows(page, "Case A has 0 inversions")
    page.reload()
    settle(page)
    page.go_forward()
    is_at(page, "/lesson", ["step=3", cases])
    page.go_forward()
    shows(page, finding)


def test_links_work_if_streamlit_stops_telling_back_from_a_link(monkeypatch):
    monkeypatch.setattr(internals, "_this_run", object)
    assert opened(many=["c", "b"]).session_state["values"]["many"] == ["c", "b"]
