"""How tables, texts and sets become atoms, what the explanation says, and what bad input gets."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score

from coat_core import HCBRClassifier, InputError
from coat_core.tables.messages import generated_messages

PETS = pd.DataFrame(
    {"legs": [4, 4, 2, 2, None], "coat": ["fur", "fur", "feathers", None, "scales"]}, index=list("vwxyz")
)
KINDS = ["dog", "dog", "bird", "bird", "fish"]


def atoms_of(X, **settings):
    model = HCBRClassifier(**settings).fit(X, np.arange(len(X)) % 2)
    return {atom for block in model.blocks()["atoms"] for atom in block}


def test_a_cell_is_an_atom_and_a_gap_is_none():
    assert atoms_of(PETS) == {"legs=4", "legs=2", "coat=fur", "coat=feathers", "coat=scales"}


@pytest.mark.parametrize(
    ("values", "bins", "atoms"),
    [
        (range(1, 10), 3, {"v ≤ 3", "3 < v ≤ 6", "v > 6"}),
        (range(1, 10), [2.5], {"v ≤ 2.5", "v > 2.5"}),
        ([1.5, 2, 7], None, {"v=1.5", "v=2", "v=7"}),
        ([0] * 50 + [1, 2, 3], 2, {"v ≤ 0", "v > 0"}),
        ([9] * 50 + [1, 2, 3], 2, {"v ≤ 3", "v > 3"}),
        ([1, 2, 3, 4, np.inf, -np.inf], 2, {"v ≤ 2", "v > 2"}),
        (pd.date_range("2024-01-01", periods=4), 2, {"v ≤ 2024-01-02", "v > 2024-01-02"}),
        (pd.period_range("2024-01", periods=4, freq="M"), 2, {"v ≤ 2024-02-01", "v > 2024-02-01"}),
        (pd.to_timedelta([1, 2, 3, 4], unit="min"), 2, {"v ≤ 120", "v > 120"}),
        (pd.array([True, None, False]), 2, {"v=True", "v=False"}),
        (pd.Categorical([1, 2, 3]), 2, {"v=1", "v=2", "v=3"}),
        ([{"a", "b"}, None, {"b"}], 2, {"v=a", "v=b"}),
    ],
)
def test_atoms_of_a_column(values, bins, atoms):
    assert atoms_of(pd.DataFrame({"v": values}), bins=bins) == atoms


def test_bins_rescue_numbers_that_rarely_repeat():
    X, y = load_wine(return_X_y=True)
    raw, binned = (cross_val_score(HCBRClassifier(bins=bins), X, y).mean() for bins in (None, 5))
    assert raw < 0.8 < 0.9 < binned


def test_words():
    assert atoms_of(["Don’t STOP, don't!", "Straße हिन्दी 中文", None]) == {
        "don't",
        "stop",
        "strasse",
        "हिन्दी",
        "中",
        "文",
    }
    assert atoms_of(pd.DataFrame({"note": ["a b", "b"], "n": 1}), text_columns=["note"]) == {
        "note: a",
        "note: b",
        "n=1",
    }


def test_text_is_found_and_identifiers_are_left_out():
    messages = generated_messages()
    X = messages[["message"]].assign(ticket_id=range(len(messages)))
    model = HCBRClassifier(passes=5).fit(X[:450], messages["topic"][:450])
    assert model.score(X[450:], messages["topic"][450:]) > 0.8
    assert "'message' is free text" in model.notes_[0]
    assert "'ticket_id' is left out" in model.notes_[1]
    assert messages.equals(generated_messages()) and not messages.equals(generated_messages(1))


def test_all_forms_of_the_same_cases_agree():
    held = np.random.default_rng(0).random((30, 8)) < 0.5
    sets = [{f"w{atom}" for atom in np.flatnonzero(row)} for row in held]
    forms = [sets, [" ".join(case) for case in sets], sparse.csr_array(held), np.where(held, 1, np.nan)]
    first, *others = (HCBRClassifier(passes=0).fit(X, np.arange(30) % 3).supports(X) for X in forms)
    assert all(other == pytest.approx(first) for other in others)


def test_columns_match_by_name_and_values_across_types():
    model = pickle.loads(pickle.dumps(HCBRClassifier().fit(PETS, KINDS)))
    retyped = (
        PETS[["coat", "legs"]].astype({"coat": "category", "legs": "Int64"}).astype({"legs": "str"}).assign(more=1)
    )
    assert np.array_equal(model.supports(retyped), model.supports(PETS))
    assert np.array_equal(model.supports(PETS.to_numpy()), model.supports(PETS))
    with pytest.raises(InputError, match="lack 1 column used in training: 'legs'"):
        model.predict(PETS[["coat"]])


def test_an_unseen_value_counts_as_a_gap_with_a_note():
    model = HCBRClassifier().fit(PETS, KINDS)
    new = pd.DataFrame({"legs": [4, 4], "coat": ["wool", None]})
    assert np.array_equal(*model.supports(new))
    assert model.notes_on(new) == [
        "Column 'coat': 1 value never seen in training, in 1 case, counted for no class: 'wool'."
    ]
    assert model.notes_on(PETS) == []


@pytest.mark.parametrize("query", [set(), {"unseen"}, None])
def test_a_query_with_no_known_atom(query):
    model = HCBRClassifier(memory=True).fit([{"a"}, {"b"}, set()], ["no", "yes", "yes"])
    assert "1 training case is empty" in model.notes_[0]
    assert model.supports([query]).tolist() == [[0, 0]]
    assert model.predict([query]).tolist() == ["no"]
    assert "the first class, 'no'" in model.notes_on([query])[-1]
    explanation = model.explain([query])
    assert explanation.blocks.empty and explanation.similar.empty and explanation.supports.tolist() == [0, 0]
    assert model.set_params(fallback="abstain").predict([query]).tolist() == ["abstain"]


def test_a_single_class_is_always_the_answer():
    model = HCBRClassifier().fit(PETS, ["pet"] * 5)
    assert set(model.predict(PETS)) == {"pet"}
    assert model.explain(PETS[:1]).prediction == "pet"
    assert "always the answer" in model.notes_[0]


def test_harmful_training_is_reported():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 2))
    assert "try 0 passes" in HCBRClassifier().fit(X, X.sum(axis=1) + rng.normal(size=500) > 0).notes_[0]


@pytest.mark.parametrize(
    ("X", "y", "settings", "message"),
    [
        ([set(), set()], [0, 1], {}, "Every training case is empty"),
        ([], [], {}, "no cases"),
        ({"a", "b"}, [0], {}, "single case"),
        ([["a"], ["a", "b"]], [0, 1], {}, "differ in length"),
        ([{"a"}, "text"], [0, 1], {}, "all sets, all texts"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], {}, "Several columns are named 'a'"),
        (pd.DataFrame({"id": range(30)}), [0, 1] * 15, {}, "Only identifiers"),
        (PETS, KINDS[:4], {}, "5 cases"),
        (PETS, [*KINDS[:4], np.nan], {}, "1 case has no label"),
        (PETS, [0.5, 1, 2, 3, 4], {}, "cut the numbers into ranges"),
        (PETS, [{"a"}] * 5, {}, "0/1 matrix"),
        (PETS, KINDS, {"passes": -1}, "passes must be"),
        (PETS, KINDS, {"bins": 1}, "bins must be"),
        (PETS, KINDS, {"bins": {"leg": 3}}, "Did you mean 'legs'"),
        (PETS, KINDS, {"min_share": 2}, "from 0 to 1"),
    ],
)
def test_refusals(X, y, settings, message):
    with pytest.raises(InputError, match=message):
        HCBRClassifier(**settings).fit(X, y)


@pytest.mark.parametrize("paths", [0, 2])
def test_the_explanation_adds_up(paths):
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = HCBRClassifier(passes=3, paths=paths).fit(X, y)
    for row in (0, 70, 150):
        case = X.iloc[[row]]
        explanation = model.explain(case)
        assert explanation.supports.to_numpy() == pytest.approx(model.supports(case)[0], rel=1e-12)
        assert explanation.margin == pytest.approx(model.decision_function(case).max(), rel=1e-12)
        assert explanation.blocks["weight"].sum() == pytest.approx(1)
        assert explanation.prediction == model.predict(case)[0]


def test_the_explanation_speaks_in_the_users_terms():
    explanation = HCBRClassifier(passes=0).fit(PETS, KINDS).explain({"legs": 2, "coat": "wool"})
    assert explanation.blocks["atoms"].tolist() == [["legs=2"]]
    assert explanation.unknown == ["coat=wool"]
    assert explanation.similar.to_dict("index") == {
        "y": {"label": "bird", "shared": 1, "size": 1, "atoms": ["legs=2"]},
        "x": {"label": "bird", "shared": 1, "size": 2, "atoms": ["legs=2"]},
    }


def test_highlighting_keeps_the_text_and_shares_the_margin_out():
    model = HCBRClassifier(passes=0).fit(["good film", "bad film"], ["up", "down"])
    text = " A <GOOD> film!"
    explanation = model.explain(text)
    pieces = explanation.highlight(text).set_index("piece")
    assert "".join(pieces.index) == text
    assert pieces.loc[["A", "GOOD", "film"], "kind"].tolist() == ["unknown", "word", "word"]
    assert pieces["lead"].sum() == pytest.approx(explanation.margin) == pieces.loc["GOOD", "lead"]
