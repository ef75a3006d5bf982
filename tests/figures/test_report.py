import html

import numpy as np
import pandas as pd
import pytest

import coat_core as cc
from coat_core.cli import main

MARKUP = "</script><b id=made>x</b>"
LABELS = ["<img src=made.png>", "%{x} $a$ é"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    random, y = np.random.default_rng(0), np.arange(90) % 2
    frame = pd.DataFrame({MARKUP: (random.normal(size=90) + 8 * y).round(2), "dice": random.integers(1, 7, 90)})
    y[10] = 1
    path = tmp_path_factory.mktemp("report") / "a&b.csv"
    frame.assign(**{"<i>y": np.array(LABELS)[y]}).to_csv(path, sep=";", index=False)
    return path


@pytest.fixture(scope="module")
def report(source):
    return cc.write_report(cc.read_table(source), "<i>y", source.with_name("out.html"), seed=4)


def test_the_command_writes_the_same_report_as_python(source, report, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["report", str(source), "--target", "<i>y", "--seed", "4"]) == 0
    assert capsys.readouterr().out == "a&b-report.html\n"
    assert (tmp_path / "a&b-report.html").read_bytes() == report.read_bytes()


def test_it_holds_the_findings_the_reading_and_the_versions(source, report):
    cases = cc.select_cases(cc.read_table(source), "<i>y")
    page = html.unescape(report.read_text(encoding="utf-8").partition("</main>")[0])
    wanted = [
        cc.advise(cases.X, cases.y, seed=4).headline,
        cc.rank_measures(cases.X, cases.y).verdict.headline,
        "1 may have the wrong '<i>y'",
        "semicolons",
    ]
    for words in [*wanted, "Change without it", "seed 4", f"CoAT Explorer {cc.__version__}", f"numpy {np.__version__}"]:
        assert words in page


@pytest.mark.parametrize(("output", "reason"), [("a&b.csv", "table itself"), (".", "a folder"), ("no/x", "no folder")])
def test_a_bad_destination_is_refused(source, output, reason, capsys):
    before = source.read_bytes()
    assert main(["report", str(source), "--target", "<i>y", "--output", str(source.parent / output)]) == 2
    assert reason in capsys.readouterr().err and source.read_bytes() == before


@pytest.mark.parametrize("content", [b"x,y\n1,a\n2,a\n3,b\n", b"x,c,y\n1,u,1.5\n2,v,\n3,u,2.5\n,v,9.1\n5,u,4.2\n"])
def test_tiny_tables_get_a_report_without_nan(content, tmp_path):
    path = cc.write_report(cc.read_table(content, name="t.csv"), "y", tmp_path / "t.html")
    page = path.read_text(encoding="utf-8").partition("</main>")[0]
    assert page.count("<figure>") == 3 and ">nan" not in page and " nan" not in page


def test_a_frame_whose_index_repeats_gets_a_report(tmp_path):
    frame = cc.load_dataset("iris").frame[::5]
    page = cc.write_report(frame.set_axis(np.arange(30) % 15), "species", tmp_path / "t.html").read_text("utf-8")
    assert "Of 30 rows" in page


@pytest.mark.browser
def test_it_draws_offline_with_text_as_written(browser, report):
    context, requests, faults = browser.new_context(offline=True), [], []
    page = context.new_page()
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto(report.as_uri(), timeout=90_000)
    page.wait_for_selector("#rows .point")
    assert page.locator(".js-plotly-plot").count() == 4 and not page.locator("#made, img, main i").count()
    assert set(LABELS) <= set(page.locator("#rows .legendtext").all_text_contents())
    assert MARKUP in page.locator("#columns td").all_text_contents()
    assert page.locator("#columns .ytick").first.text_content().startswith(MARKUP[:20])
    with page.expect_download():
        page.locator("#ranking .modebar-btn").first.dispatch_event("click")
    context.close()
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [report.as_uri()] and not faults
