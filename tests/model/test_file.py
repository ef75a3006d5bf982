import copy
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from generated import loans

import coat_core as cc
from coat_core.cli import main
from coat_core.model import file
from coat_core.model.file import model_bytes

pytestmark = pytest.mark.usefixtures("less_work")

# A file as version 1 wrote it, some new rows, and its answers for them. Never make these again.
FROZEN = Path(__file__).parent / "version_1"


def odd_table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "code": pd.Categorical(random.choice([3, 7, 11], 40)),
            "grade": pd.Categorical(random.choice(["b", "a"], 40), ["b", "a"], ordered=True),
            "mixed": random.choice(np.array([1, "one", None], object), 40),
            "day": pd.date_range("2024-01-01", periods=40, tz="UTC")[random.permutation(40)],
            "wait": pd.to_timedelta(random.integers(9, size=40), "h"),
            "vector": list(random.normal(size=(40, 3))),
            "note": [f"the {word} was late again on day {row} of it" for row, word in enumerate(["bus", "tram"] * 20)],
            "ticket_id": [f"T{row}" for row in range(40)],
        },
        pd.MultiIndex.from_product([list("xy"), range(20)], names=["batch", None]),
    )
    chosen = cc.select_cases(X, None, features=list(X.columns[:-1]))
    return chosen.X, random.integers(3, size=40)


GAPS = pd.DataFrame([[0, 1, 5], [1, 0, 2], [5, 2, 0]])


@pytest.mark.parametrize(
    "model",
    [
        cc.CoATClassifier("gower", outcome=[2, 0, 1], class_weight={1: 3}),
        cc.CoATClassifier("gower", "paper", outcome=GAPS),
        cc.CoATRegressor("gower", k=3, candidates=[0.5, 1.5]),
    ],
    ids=["ordered", "paper", "number"],
)
def test_a_loaded_model_answers_exactly_as_before(model):
    X, y = odd_table()
    loaded, new = cc.load_model(model_bytes(model.fit(X, y))), X.iloc[:5].assign(code=[3, 7, None, 11, 12])
    assert np.array_equal(loaded.predict(new), model.predict(new))
    assert np.array_equal(loaded.delta_gamma(new), model.delta_gamma(new))
    before, after = model.explain(new[:1]), loaded.explain(new[:1])
    pd.testing.assert_frame_equal(before.cases, after.cases)
    assert after.names.tolist() == before.names.tolist() and after.names.name == "ticket_id"
    if model.rule != "paper":
        pd.testing.assert_frame_equal(loaded.answer(new).frame, model.answer(new).frame)


@pytest.mark.parametrize("role", ["groups", "time"])
def test_a_loaded_model_answers_its_own_rows_without_their_group_or_future(role):
    X, y = loans(120, seed=0)
    model = cc.CoATClassifier("gower").fit(X, y, **{role: np.arange(120) // 4})
    before, after = (
        cc.CaseFinder.from_model(each).retrieve(rows=[X.index[101]], k=119).frame
        for each in (model, cc.load_model(model_bytes(model)))
    )
    pd.testing.assert_frame_equal(before, after)
    assert len(after) == {"groups": 116, "time": 100}[role]


@pytest.mark.parametrize("name", ["fates", "prices"])
def test_version_1_gives_the_answers_that_it_gave(name, capsys):
    assert not main(["predict", str(FROZEN / f"{name}.coat"), str(FROZEN / "new.csv")])
    expected = pd.read_csv(FROZEN / f"{name}.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(capsys.readouterr().out))[expected.columns], expected)


@pytest.fixture(scope="module")
def saved():
    return model_bytes(cc.CoATClassifier("gower").fit(*loans(20)))


def rewritten(content, record=None, cases=None):
    source, result = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        archive.writestr("model.json", record or source.read("model.json"))
        archive.writestr("cases.parquet", cases or source.read("cases.parquet"))
    return result.getvalue()


def record_of(content):
    return json.loads(zipfile.ZipFile(io.BytesIO(content)).read("model.json"))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda content: b"", "not a model file"),
        (lambda content: b"\x80\x04\x95" + content, "not a model file"),
        (lambda content: content[:-500], "damaged or incomplete"),
        (lambda content: content[:300] + b"?" + content[301:], "damaged or incomplete"),
        (lambda content: rewritten(content, "[" * 100_000), "damaged"),
        (lambda content: rewritten(content, cases=b"PAR1 not so PAR1"), "cases cannot be read"),
        (lambda content: rewritten(content, json.dumps(record_of(content) | {"version": 2})), "version 2 .* Upgrade"),
    ],
)
def test_a_refusal_names_the_file_and_the_reason(saved, tmp_path, damage, reason):
    (tmp_path / "bad.coat").write_bytes(damage(saved))
    with pytest.raises(cc.InputError, match=f"bad.coat.*{reason}"):
        cc.load_model(tmp_path / "bad.coat")


def test_an_oversized_member_is_refused_before_it_is_unpacked(saved, monkeypatch):
    monkeypatch.setitem(file._MOST_BYTES, "model.json", 1_000)
    with pytest.raises(cc.InputError, match="too large"):
        cc.load_model(saved)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 1)):
            yield from places(value[key], (*path, key))


def test_damage_to_any_field_is_refused_or_harmless(saved):
    record, refused, new = record_of(saved), 0, loans(2, seed=1)[0]
    for *parents, key in [path for path in places(record) if path and path[0] not in ("measure", "reading")]:
        for wrong in [None, -1, 10**9, "text", []]:
            parent = damaged = copy.deepcopy(record)
            for step in parents:
                parent = parent[step]
            parent[key] = wrong
            try:
                frame = cc.load_model(rewritten(saved, json.dumps(damaged))).answer(new).frame
            except cc.InputError:
                refused += 1
            else:
                assert frame["probability"].between(0, 1).all(), (parents, key, wrong)
    assert refused > 150


def test_saving_says_that_the_rows_are_in_the_file_and_refuses_what_it_cannot_hold(tmp_path, caplog):
    X, y = loans(20)
    cc.save_model(cc.CoATClassifier("gower").fit(X, y), tmp_path / "m.coat")
    assert "holds the table's 20 rows" in caplog.text
    by_function = cc.CoATClassifier(lambda a, b: abs(a[0] - b[0])).fit(X, y)
    for model, reason in [(cc.CoATClassifier(), "Fit"), (cc.HCBRClassifier(), "not a HCBR"), (by_function, "function")]:
        with pytest.raises(cc.InputError, match=reason):
            cc.save_model(model, tmp_path / "m.coat")


def test_the_commands_give_one_answer_with_and_without_the_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (X, y), new = loans(150, cut=1.8), loans(30, seed=1)[0]
    X.assign(fate=y).to_csv("known.csv", sep=";", decimal=",", index=False)
    new.to_csv("new.csv", index=False)
    assert not main(["advise", "known.csv", "--target", "fate", "--save-model", "m", "--output", "m.json"])
    assert "holds the table's 150 rows" in capsys.readouterr().err
    outputs = set()
    for source in (["m"], ["known.csv", "--target", "fate"], ["known.csv", "--target", "fate", "--measure", "m.json"]):
        assert not main(["predict", source[0], "new.csv", *source[1:]])
        outputs.add(capsys.readouterr().out)
    (output,) = outputs
    advice = cc.advise(X, y)
    assert advice.score_name == "balanced_accuracy"
    assert pd.read_csv(io.StringIO(output))["predicted fate"].tolist() == advice.model.predict(new).tolist()
    assert main(["predict", "m", "new.csv", "--measure", "gower"]) == 2 and "already trained" in capsys.readouterr().err
    assert main(["predict", "known.csv", "new.csv"]) == 2 and "--target" in capsys.readouterr().err
