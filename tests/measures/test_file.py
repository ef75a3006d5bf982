import copy
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.cli import main
from coat_core.measures import ALL_MEASURES, fit_measure
from coat_core.measures.file.storage import measure_json

# Files as version 1 wrote them, and their distances between some new rows. Never make these again.
FROZEN = Path(__file__).parent / "version_1"
EXPECTED = json.loads((FROZEN / "expected.json").read_text())
ROWS = pd.read_csv(FROZEN / "rows.csv", parse_dates=["joined"])


@pytest.mark.parametrize("name", EXPECTED)
def test_version_1_stays_readable(name, distances):
    np.testing.assert_allclose(distances(cc.load_measure(FROZEN / name), ROWS), EXPECTED[name], rtol=1e-9)


@pytest.mark.parametrize("name", [*ALL_MEASURES, "minkowski(p=0.5):robust"])
def test_a_stock_measure_keeps_its_scaling_to_the_last_bit(shop, distances, tmp_path, name):
    X = shop[0].head(100)
    cc.save_measure(name, tmp_path / "m.json", X=X)
    expected = distances(fit_measure(name, as_cases(X)), ROWS)
    np.testing.assert_array_equal(distances(cc.load_measure(tmp_path / "m.json"), ROWS), expected)


def test_a_learner_of_an_array_saves_and_loads_from_any_source(distances, tmp_path):
    X, path = np.random.default_rng(0).normal(size=(80, 3)), tmp_path / "m.json"
    learner = cc.MeasureLearner(kind="map").fit(X, X[:, 0] > X[:, 1])
    cc.save_measure(learner, path)
    content = path.read_bytes()
    for source in [path, str(path), b"\xef\xbb\xbf" + content, io.BytesIO(content), io.StringIO(content.decode())]:
        np.testing.assert_array_equal(distances(cc.load_measure(source), X), distances(learner.measure_, X))


@pytest.mark.parametrize("name", EXPECTED)
def test_saving_a_loaded_measure_loses_nothing(name, distances):
    first = cc.load_measure(FROZEN / name)
    second = cc.load_measure(measure_json(first).encode())
    np.testing.assert_array_equal(distances(first, ROWS), distances(second, ROWS))
    assert first.notes == second.notes


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 4)):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("name", ["gower-rank", "mahalanobis", "learned", "hand-built", "meanings-gower"])
def test_damage_to_any_field_is_refused_or_harmless(name, distances):
    (path,) = FROZEN.parent.glob(f"version_{3 if name.startswith('meanings') else 1}/{name}.json")
    record, refused = json.loads(path.read_text()), 0
    rows = ROWS if path.parent == FROZEN else pd.read_csv(path.with_name("meanings-rows.csv"), parse_dates=["sold"])
    for *parents, key in list(places(record))[1:]:
        for wrong in ["removed", None, -1, 0, 10**400, float("nan"), "table", [], {}, True]:
            parent = damaged = copy.deepcopy(record)
            for step in parents:
                parent = parent[step]
            parent.pop(key) if wrong == "removed" else parent.__setitem__(key, wrong)
            try:
                found = distances(cc.load_measure(json.dumps(damaged).encode()), rows)
            except cc.InputError:
                refused += 1
            else:
                assert np.isfinite(found).all() and (found >= 0).all(), (parents, key, wrong)
    assert refused > 400


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:200], "JSON breaks at line"),
        (lambda text: "[" * 100_000, "cannot be read as JSON"),
        (lambda text: '{"a": 1}', "is not a measure file"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "version 99 .* Upgrade"),
        (lambda text: text.replace('"weights": [', '"weights": [1, '), "weights must be a list of"),
        (lambda text: text.replace('"position": 1', '"position": 9'), r"columns\[1\].position must be"),
    ],
)
def test_a_refusal_names_the_file_and_the_reason(tmp_path, damage, reason):
    (tmp_path / "bad.json").write_text(damage((FROZEN / "learned.json").read_text()))
    with pytest.raises(cc.InputError, match=f"bad.json.*{reason}"):
        cc.load_measure(tmp_path / "bad.json")


def test_what_cannot_be_saved_or_read(shop, tmp_path):
    for measure, X, reason in [
        ("gower", None, "pass X="),
        (cc.MeasureLearner(), None, "Fit"),
        (max, shop[0], "function"),
    ]:
        with pytest.raises(cc.InputError, match=reason):
            cc.save_measure(measure, tmp_path / "m.json", X=X)
    with pytest.raises(cc.InputError, match="Cannot write"):
        cc.save_measure("gower", tmp_path / "absent" / "m.json", X=shop[0])
    with pytest.raises(cc.InputError, match="cannot be read"):
        cc.load_measure(tmp_path / "m.json")


@pytest.fixture
def shop_file(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shop[0].assign(fate=shop[2]).to_csv("shop.csv", index=False)
    return ["shop.csv", "--target", "fate"]


def test_coat_learn_writes_a_file_that_coat_rank_learns_again(shop_file, capsys):
    assert not main(["learn", *shop_file, "--output", "m.json"])
    capsys.readouterr()
    assert not main(["rank", *shop_file, "--measures", "m.json", "gower", "--format", "json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["measures"][0]["measure"] == "m.json" and "without it" in printed.err


def test_coat_learn_saves_a_stock_measure(shop_file):
    assert not main(["learn", *shop_file, "--stock", "gower", "--output", "m.json"])
    assert cc.load_measure("m.json").name == "gower"


@pytest.mark.parametrize(("output", "reason"), [("shop.csv", "end in .json"), ("absent/m.json", "folder")])
def test_coat_learn_refuses_a_bad_output(shop_file, capsys, output, reason):
    assert main(["learn", *shop_file, "--output", output]) == 2
    assert reason in capsys.readouterr().err
