"""Several tables side by side: the tracking, the formats, and `coat profile`."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import coat_core as cc
from coat_core.analysis.hardness.latex import to_latex
from coat_core.analysis.hardness.tracking import track
from coat_core.cli import main


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr("coat_core.analysis.hardness.comparison._TREES", 5)


def table(gap, size=60):
    kind = np.arange(size) % 2
    a, b = np.random.default_rng(0).normal(size=(2, size)).round(3)
    return pd.DataFrame({"a": a + gap * kind, "b": b, "kind": np.array(["no", "yes"])[kind]})


def test_a_comparison_goes_on_past_a_bad_table(tmp_path):
    gaps = {f"gap {gap}": table(gap) for gap in (0, 1.5, 3, 9)}
    numeric = table(3)[["b", "kind"]], table(3)["a"]
    bad = {"absent": tmp_path / "absent.csv", "flat": ([[1], [2], [3]], [0, 0, 0])}
    comparison = cc.compare_profiles({**bad, **gaps, "<b>number</b>": numeric})
    assert list(comparison.failed) == list(bad) and "only one value" in comparison.failed["flat"]
    frame = comparison.frame.set_index("table")
    assert frame.loc["gap 0", "score"] < 0.7 and frame.loc["gap 9", "score"] > 0.9  # On its own rows, a forest has 1.
    assert frame.loc["gap 3", "N1"] == cc.complexity_profile(table(3)[["a", "b"]], table(3)["kind"]).values["N1"]
    with_classes = frame.loc[list(gaps)]
    for name in ("rate", "N3", "Hubs"):
        expected = spearmanr(with_classes[name], -with_classes["above_chance"])[0]
        assert comparison.tracking[name] == pytest.approx(expected)
    assert "leaves out 1 table" in " ".join(comparison.notes) and "T2" not in comparison.tracking
    assert "<b>number" not in comparison._repr_html_() + comparison.plot().to_json()
    with pytest.raises(cc.InputError, match="only one value"):
        cc.compare_profiles(bad)


@pytest.mark.parametrize(
    ("size", "rate", "words"),
    [
        (3, [0, 1, 2], "It takes at least 4 tables"),
        (4, [0, 1, 2, 3], "With only 4 tables, the best of 3 measures may do as well by chance."),
        (8, np.arange(8), "Γ's rate tracks held-out accuracy best (rank correlation 1.00, tied with N3), ahead of F1"),
        (8, [0, 1, 2, 3, 4, 5, 7, 6], "not Γ's rate (0.98). With only 8 tables, that lead may be chance."),
        (30, np.arange(30) % 7, "N3 tracks held-out accuracy best (rank correlation 1.00), not Γ's rate (0.08)."),
    ],
)
def test_the_tracking_says_plainly_who_leads(size, rate, words):
    values = pd.DataFrame({"rate": rate, "N3": np.arange(size), "F1": -np.arange(size)})
    sentence = track(values, pd.Series(np.linspace(1, 0.5, size)), "accuracy").sentence
    assert words in sentence and ("chance" in sentence) == ("chance" in words)


def test_a_lead_of_the_rate_is_doubted_as_any_other_is():
    values = pd.DataFrame({"rate": np.arange(8), "N3": [0, 1, 2, 3, 4, 5, 7, 6]})
    sentence = track(values, pd.Series(np.linspace(1, 0.5, 8)), "accuracy").sentence
    assert sentence.endswith("ahead of N3 (0.98). With only 8 tables, that lead may be chance.")


def test_the_number_of_classes_is_not_taken_for_hardness():
    X = np.random.default_rng(0).normal(size=(240, 3))
    comparison = cc.compare_profiles({str(count): (X, np.arange(240) % count) for count in (2, 3, 5, 8)})
    assert comparison.frame["score"].is_monotonic_decreasing
    assert comparison.tracking.empty and "near chance on all" in comparison.headline


def test_latex_escapes_names_and_fits_a_page():
    names = ["a_b & 5%", r"\input{x}", "$#^~", "two\nlines", "<|>", "[1]"]
    lines = to_latex(pd.DataFrame([list("123456")], ["Γ's rate"], names)).splitlines()
    assert lines[2] == (
        r" & a\_b \& 5\% & \textbackslash{}input\{x\} & \$\#\textasciicircum{}\textasciitilde{} & two lines & "
        r"\textless{}\textbar{}\textgreater{} \\"
    )
    assert lines[4].startswith(r"$\Gamma$'s rate & 1 & ") and lines.count(r"\end{tabular}") == 2


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(1).to_csv("=near_1.csv", index=False)
    table(9).rename(columns={"kind": "sort"}).to_csv("far.csv", index=False)
    (tmp_path / "empty.csv").touch()
    return ["=near_1.csv", "empty.csv", "far.csv"]


def test_the_command_prints_every_format_and_names_a_bad_file(files, capsys):
    printed = {}
    for form in ("json", "csv", "latex", "table"):
        assert main(["profile", *files, "--target", "kind", "--target", "sort", "--format", form]) == 2
        printed[form], notes = capsys.readouterr()
        assert "empty.csv is left out" in notes and "1 file could not be used" in notes
    cases = cc.select_cases(cc.read_table(files[0]), "kind")
    expected, result = cc.complexity_profile(cases.X, cases.y).values, json.loads(printed["json"])
    assert result["tables"][0]["values"] == expected.to_dict() and list(result["failed"]) == ["empty.csv"]
    frame = pd.read_csv(io.StringIO(printed["csv"]))
    assert frame["table"].tolist() == ["'=near_1.csv", "far.csv"] and frame["target"].tolist() == ["kind", "sort"]
    assert frame.loc[0, expected.index].to_dict() == pytest.approx(expected.to_dict())
    assert r"=near\_1.csv & far.csv \\" in printed["latex"]
    assert "far.csv is easy" in printed["table"] and f"{expected['N1']:.3f}" in printed["table"]


def test_the_command_on_one_file(files, capsys):
    assert main(["profile", "far.csv"]) == 0
    result, notes = capsys.readouterr()
    assert result.startswith("This table is easy") and "nearest neighbour has another class" in result
    assert "'sort' (a guess" in notes
    assert main(["profile", "far.csv", "--per-row"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))["row"].tolist() == list(range(1, 61))
    for wrong, words in (["--measure", "gowr"], "Did you mean 'gower'"), (["--target", "srot"], "Did you mean 'sort'"):
        assert main(["profile", "far.csv", *wrong]) == 2
        assert words in capsys.readouterr().err
