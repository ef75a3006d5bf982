"""The overlap lab's numbers and words. `test_live_lab.py` moves its controls in a browser."""

import pytest
from dashboard import open_page, words
from teaching import lab_chart, plotly_charts, press

from coat_core.experiments.overlap import BAND_SCALES, Clouds, overlap_band, overlap_cases, overlap_sweep
from coat_core.ui.overlap.view import BAND_SEEDS


def test_every_frame_shows_the_librarys_numbers_and_points():
    query = {"scale": "37", "shape": "XOR", "size": "60", "noise": "10", "seed": "4", "measure": "manhattan"}
    app, clouds = open_page("overlap", **query, **{"with": ["F1", "N1"]}), Clouds(shape="xor", size=60, label_noise=0.1)
    chart = lab_chart(app)
    scales = [frame["value"] for frame in chart["frames"]]
    sweep = overlap_sweep(clouds, scales=scales, seeds=[4], measure="manhattan", classic=True)
    assert (scales[0], chart["shown"]["value"], scales[-1]) == (1, 37, 500)
    assert chart["curves"]["N1"]["y"] == sweep["N1"].tolist() and "N3" not in chart["curves"]
    for frame, row in zip(chart["frames"], sweep.itertuples(), strict=True):
        blue, _, _, position = frame["data"]
        cases = overlap_cases(row.scale, clouds, seed=4)
        assert blue["x"] == pytest.approx(cases.loc[cases["class"] == "blue", "x"].tolist(), abs=0.006)
        assert (position["x"], position["y"]) == ([row.scale], [row.gamma_over_max])
        ratios = [f"{row.gamma_over_max:.1%}", f"{row.gamma_over_cls:.1%}"]
        rates = [f"{number:.3f}" for number in (row.rate, row.local_rate, row.N1, row.F1)]
        assert list(frame["numbers"].values()) == ratios + rates
        assert frame["finding"].startswith(f"At scale {row.scale}, Γ = {row.gamma:,} ")
    exec(app.code[0].value, names := {})
    assert f"At scale 37, Γ = {names['numbers']['gamma'].item():,} " in words(app, "finding")
    assert f"{names['numbers']['N1'].item():.3f}" == chart["shown"]["numbers"]["N1"]


def test_the_band_spans_the_chosen_seed_and_the_others():
    drawn = lab_chart(open_page("overlap", curve="Local rate", seed="7"))["curves"]["five seeds"]
    band = overlap_band(overlap_sweep(scales=BAND_SCALES, seeds=[7, *BAND_SEEDS]))
    assert drawn["x"] == [*BAND_SCALES, *BAND_SCALES[::-1]]
    assert drawn["y"] == [*band["local_rate_low"], *band["local_rate_high"][::-1]]


def test_the_preset_restores_the_papers_settings_and_explains_the_switch():
    app = press(open_page("overlap", shape="Rings", size="40", irrelevant="2"), "Reproduce the paper")
    assert f"Γ = {overlap_sweep(scales=[25], through_exp=True)['gamma'].item():,} " in words(app, "finding")
    assert "rises above chance" in words(app, "info")
    assert len(plotly_charts(app)) == 2


def test_presenting_enlarges_the_type_and_keeps_the_frames():
    plain, large = (lab_chart(open_page("overlap", present=present)) for present in ("false", "true"))
    assert large["frames"] == plain["frames"]
    assert large["layout"]["font"]["size"] > 14


def test_wrong_values_in_a_link_fall_back_with_a_note():
    app = open_page("overlap", scale="900", shape="Squares", size="ten")
    assert all(part in words(app, "warning") for part in ("scale=900", "shape=Squares", "size=ten"))
    assert words(app, "finding") == words(open_page("overlap"), "finding")
