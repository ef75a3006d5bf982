"""Columns of texts and of vectors, alone and beside ordinary ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.errors import NotApplicable
from coat_core.learning.learners import learn
from coat_core.measures import DEFAULT_MEASURES, fit_measure
from coat_core.measures.file.storage import measure_json
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.mixed import default_measures

SAMPLES = Path(__file__).parent / "version_2"
ROWS = 60


@pytest.fixture(scope="module")
def shop():
    """The topic shows clearly in the message, faintly in the vector, and not at all in the age."""
    rng, topic = np.random.default_rng(0), np.arange(ROWS) % 3
    words = np.array([["parcel", "late", "courier"], ["card", "charged", "invoice"], ["lamp", "broken", "leaks"]])
    messages = [f"please help me with number {row}: {' '.join(rng.choice(words[t], 3))}" for row, t in enumerate(topic)]
    vectors = 3 + np.eye(3, 8)[topic] + rng.normal(size=(ROWS, 8))
    return pd.DataFrame(
        {"age": rng.normal(40, 9, ROWS), "message": messages, "vector": list(vectors), "topic": words[topic, 0]}
    )


@pytest.fixture(scope="module")
def mixed(shop):
    return cc.select_cases(shop, "topic", features=["age", "message", "vector"])


def distances(measure, X):
    return measure.space(X).distances(np.arange(len(X)))


def fitted(name, X):
    return fit_measure(name, as_cases(X))


def test_text_is_a_feature_when_named_or_alone(shop):
    plain = shop.drop(columns="vector")
    assert list(cc.select_cases(plain, "topic").X) == ["age"]
    assert fitted("gower", plain[["age", "message"]]).columns == ["age"]
    assert default_measures(plain[["age", "message"]]) == DEFAULT_MEASURES
    assert fitted("words", plain[["age", "message"]]).columns == ["age", "message"]
    alone = cc.select_cases(plain.drop(columns="age"), "topic")
    assert list(alone.X) == ["message"] and not alone.notes
    assert cc.complexity(shop["message"].tolist(), shop["topic"]).knn_score > 0.9


@pytest.mark.parametrize(
    "starts", [("我的包裹还没有到", "信用卡被扣了两次"), ("พัสดุของฉันยังไม่มาถึง", "บัตรเครดิตถูกหักเงินสองครั้ง")]
)
def test_texts_without_spaces_are_texts(starts):
    table = pd.DataFrame({"message": [f"{starts[row % 2]}{row}" for row in range(30)], "topic": ["late", "paid"] * 15})
    cases = cc.select_cases(cc.read_table(table.to_csv(index=False).encode()), "topic")
    assert cc.complexity(cases.X, cases.y).rate == 0


def test_a_few_rows_of_a_chosen_text_are_still_text(shop):
    few = as_cases(shop[["message"]]).take(np.array([0, 0, 1]))
    assert fit_measure("gower", few).name == "characters"


@pytest.mark.parametrize("name", ["cosine", "euclidean", "cosine:centred"])
def test_vectors_are_compared_as_scipy_does(shop, name):
    vectors = np.stack(shop["vector"])
    vectors = vectors - vectors.mean(axis=0) * name.endswith("centred")
    expected = cdist(vectors, vectors, name.partition(":")[0])
    np.testing.assert_allclose(distances(fitted(name, shop[["vector"]]), shop), expected, atol=1e-12)


def test_whitening_undoes_a_dominant_direction():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = pd.DataFrame({"v": list(rng.normal(size=(400, 4)) * [30, 1, 1, 1] + np.outer(y, [0, 8, 0, 0]))})
    assert cc.complexity(X, y, "cosine:whitened").rate < cc.complexity(X, y, "cosine:centred").rate - 0.1


def test_a_pattern_makes_one_vector_of_a_numbered_run(shop):
    run = pd.DataFrame(np.stack(shop["vector"])).add_prefix("e").assign(extra=shop["age"], topic=shop["topic"])
    cases = cc.select_cases(run, "topic", features=["e*"])
    assert list(cases.X) == ["e*", "extra"] and (np.stack(cases.X["e*"]) == np.stack(shop["vector"])).all()
    measure = fit_measure("cosine", cases)
    assert (distances(measure, run.iloc[:, ::-1]) == distances(measure, cases.X)).all()
    with pytest.raises(cc.InputError, match=r"no column 'z\*'"):
        cc.select_cases(run, "topic", features=["z*"])
    run.loc[4, "e2"] = np.nan
    with pytest.raises(cc.InputError, match="row 5 has no number in 'e2'"):
        cc.select_cases(run, "topic", features=["e*"])


def test_gaps_get_a_note_and_faulty_vectors_a_refusal(mixed):
    measure = fit_measure("gower", mixed)
    gaps = mixed.X.head(2).assign(message=[None, "late"], vector=[np.ones(8), None])
    assert np.isfinite(distances(measure, gaps)).all() and len(measure.notes_on(gaps)) == 2
    for cell, fault in [(np.ones(7), "7 numbers instead of 8"), (np.full(8, np.nan), "missing or infinite")]:
        with pytest.raises(cc.InputError, match=f"row 2, 'vector' holds .*{fault}"):
            measure.space(gaps.assign(vector=[np.ones(8), cell]))


def test_a_name_for_absent_columns_is_refused():
    with pytest.raises(NotApplicable, match="compares texts"):
        cc.complexity([[0], [1], [2], [3]], list("aabb"), "words")
    with pytest.raises(cc.InputError, match="Did you mean 'word-pairs'"):
        cc.complexity([[0], [1], [2], [3]], list("aabb"), "wordpairs")


def test_a_mix_gives_each_part_an_equal_say_and_its_share(mixed):
    measure, others = fit_measure("words", mixed), ~np.eye(ROWS, dtype=bool)
    terms = np.array([w * distances(part, mixed.X) for part, w in zip(measure.parts, measure.weights, strict=True)])
    assert measure.name == "gower + words + cosine"
    np.testing.assert_allclose(terms[:, others].std(axis=1), 1)
    np.testing.assert_allclose(distances(measure, mixed.X), terms.sum(axis=0))
    np.testing.assert_allclose(measure.shares(mixed.X[:1], mixed.X[1:]), (terms[:, 0, 1:] / terms[:, 0, 1:].sum(0)).T)


def test_columns_with_one_name_have_a_share_each(shop):
    X = pd.concat([shop["age"], shop["age"] ** 2, shop["vector"]], axis=1)
    shares = fitted("gower", X).shares(X[:1], X[1:3])
    assert list(shares) == ["age", "age", "vector"] and np.allclose(shares.sum(axis=1), 1)


def test_euclidean_parts_keep_their_coordinates(shop):
    step = cc.MeasureTransformer().fit(X := shop[["age", "vector"]])
    points = step.transform(X)
    assert points.shape[1] == len(step.get_feature_names_out()) == 9
    np.testing.assert_allclose(cdist(points, points), distances(step.measure_, X), atol=1e-12)


def test_a_hand_built_measure_is_the_weighted_mean(mixed):
    built = cc.build_measure(mixed.X, {"message": cc.ColumnRule("words", weight=3), "vector": 0})
    words, ages = (
        distances(fitted(name, mixed.X[[key]]), mixed.X) for name, key in [("words", "message"), ("gower", "age")]
    )
    np.testing.assert_allclose(distances(built, mixed.X), (3 * words + ages) / 4)
    assert list(built.rules) == list(built.features) == ["age", "message"]
    assert cc.build_measure(mixed.X, {"age": 0}).columns == ["message", "vector"]
    for rules in ({"message": cc.ColumnRule("linear")}, dict.fromkeys(mixed.X, 0), {"mesage": 1}):
        with pytest.raises(cc.InputError):
            cc.build_measure(mixed.X, rules)


def test_a_fitted_mixture_leans_on_the_column_that_matters(mixed):
    taught, held = mixed.take(slice(0, 30)), mixed.take(slice(30, None))
    mixture = learn(Recipe("mixture"), taught)
    assert cc.complexity(held.X, held.y, mixture).knn_score > cc.complexity(held.X, held.y, "gower").knn_score
    assert mixture.column_shares(held.X).index[0] == "message"


def test_the_learner_gives_coordinates_only_where_they_order_pairs_as_it_does(mixed):
    learner = cc.MeasureLearner().fit(mixed.X[["vector"]], mixed.y)
    assert (
        cc.complexity(learner.transform(mixed.X), mixed.y).gamma
        == cc.complexity(mixed.X, mixed.y, learner.measure_).gamma
    )
    learner = cc.MeasureLearner(kind="weights").fit(mixed.X, mixed.y)
    assert learner.kind_ == "mixture" and learner.measure_.columns == list(mixed.X)
    with pytest.raises(cc.InputError, match="MeasureDistances"):
        learner.transform(mixed.X)


def test_every_comparison_survives_its_file(mixed):
    for name in default_measures(mixed.X):
        text = measure_json(measure := fit_measure(name, mixed.take(slice(0, 40))))
        assert json.loads(text)["version"] == (3 if measure.kind == "blend" else 2)
        assert (distances(cc.load_measure(text.encode()), mixed.X) == distances(measure, mixed.X)).all()


def test_files_of_version_2_still_give_their_distances():
    rows, expected = pd.read_csv(SAMPLES / "rows.csv"), json.loads((SAMPLES / "expected.json").read_text())
    for name, first_row in expected.items():
        np.testing.assert_allclose(distances(cc.load_measure(SAMPLES / name), rows)[0], first_row, 1e-9, err_msg=name)
    assert cc.load_measure(SAMPLES / "remembering.json").is_learned
    assert cc.load_measure(SAMPLES / "sentences.json").columns == ["message"]


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("words", "comparison", "cosine"),
        ("words", "holders", [2]),
        ("words", "terms", ["a", "a"]),
        ("words", "texts", 1),
        ("words", "type", "numeric"),
        ("cosine-whitened", "mean", []),
        ("cosine-whitened", "axes", [[1.0]]),
        ("cosine-whitened", "axes", []),
    ],
)
def test_a_damaged_file_is_refused(name, field, value):
    record = json.loads((SAMPLES / f"{name}.json").read_text(encoding="utf-8"))
    record["columns"][0][field] = value
    with pytest.raises(cc.InputError, match=r"damaged: columns\[0\]"):
        cc.load_measure(json.dumps(record).encode())


def test_an_almost_empty_row_is_no_copy_of_the_others_beside_a_vector():
    X = cc.load_dataset("penguins").frame.drop(columns="species")
    assert cc.CaseFinder("gower").fit(X.assign(vector=[np.ones(3)] * len(X))).spacing().duplicates.empty
