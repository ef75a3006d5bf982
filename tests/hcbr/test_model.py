"""The compiled model against its definitions, written out with sets and exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from coat_core import HCBRClassifier

CASES = [set(atoms) for atoms in ("cefg", "cd", "efg", "abc", "dfg")]
LABELS = [1, 1, 1, 0, 0]


class Definition:
    def __init__(self, cases, labels):
        self.cases, self.classes = cases, sorted(set(labels))
        self.atoms = set().union(*cases)
        where = {atom: [atom in case for case in cases] for atom in self.atoms}
        self.blocks = {frozenset(b for b in self.atoms if where[b] == where[a]) for a in self.atoms}
        self.mu = {
            label: self.strengths([x for x, y in zip(cases, labels, strict=True) if y == label])
            for label in self.classes
        }

    def strengths(self, own):
        mass = {e: sum(e <= x for x in own) * len(e) for e in self.blocks}
        raw = {
            e: Fraction(len(e), len(self.atoms))
            * sum(Fraction(mass[e], sum(mass[f] for f in self.blocks if f <= x)) for x in own if e <= x)
            for e in self.blocks
        }
        return {e: value / sum(raw.values()) for e, value in raw.items()}

    def w(self, e, x):
        return Fraction(len(x & e), len(x & self.atoms) or 1)

    def supports(self, x):
        return [sum(self.w(e, x) * self.mu[label][e] for e in self.blocks) for label in self.classes]

    def predict(self, x):
        supports = self.supports(x)
        return self.classes[supports.index(max(supports))]

    def train(self, cases, labels):
        predictions = []
        for x, y in zip(cases, labels, strict=True):
            predictions.append(p := self.predict(x))
            for e in self.blocks if p != y else ():
                delta = self.w(e, x) * abs(self.mu[y][e] - self.mu[p][e])
                self.mu[y][e] += delta
                self.mu[p][e] -= delta
        return predictions


def random_sets(seed, n=24, n_classes=2):
    """Atoms come in ones, twos and threes, so that blocks differ in size."""
    rng = np.random.default_rng(seed)
    groups = [{f"{group}.{i}" for i in range(1 + group % 3)} for group in range(14)]
    cases = [set().union(*(groups[g] for g in rng.choice(14, rng.integers(4, 8), replace=False))) for _ in range(n)]
    return cases, rng.permutation(np.arange(n) % n_classes).tolist()


def partial_queries(cases):
    return [set(sorted(case)[::2]) | {"unseen"} for case in cases]


def partition(model):
    return {frozenset(atoms) for atoms in model.blocks()["atoms"]}


@pytest.mark.parametrize(("passes", "supports"), [(0, [1 / 5, 1 / 10]), (1, [91 / 450, 22 / 225])])
def test_small_example_by_hand(passes, supports):
    model = HCBRClassifier(passes=passes, shuffle=False).fit(CASES, LABELS)
    assert partition(model) == {frozenset(block) for block in ("ab", "c", "d", "e", "fg")}
    assert model.supports([set("acdz")])[0] == pytest.approx(supports)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("passes", [0, 3])
def test_matches_the_definition(seed, n_classes, passes):
    cases, labels = random_sets(seed, n_classes=n_classes)
    exact = Definition(cases, labels)
    for _ in range(passes):
        exact.train(cases, labels)
    model = HCBRClassifier(passes=passes, shuffle=False).fit(cases, labels)
    queries = cases + partial_queries(cases)
    assert partition(model) == exact.blocks
    assert model.supports(queries) == pytest.approx(np.array([exact.supports(x) for x in queries], float))
    assert model.predict(queries).tolist() == [exact.predict(x) for x in queries]
    assert model.strengths().sum().sum() == pytest.approx(n_classes)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_gaps_far_below_rounding_error_still_decide(n_classes):
    rng = np.random.default_rng(1)
    cases = [{f"{column}={value}" for column, value in enumerate(row)} for row in rng.integers(0, 2, (700, 3))]
    labels = rng.integers(0, n_classes, 700).tolist()
    exact = Definition(cases, labels)
    exact.train(cases, labels)
    model = HCBRClassifier(shuffle=False).fit(cases, labels)
    margins = [float(best - second) for *_, second, best in (sorted(exact.supports(x)) for x in cases[:20])]
    leads = model.decision_function(cases[:20])
    assert max(margins) < 1e-16
    assert (np.abs(leads) if n_classes == 2 else leads.max(axis=1)) == pytest.approx(margins, rel=1e-6, abs=0)
    assert model.predict(cases[:20]).tolist() == [exact.predict(x) for x in cases[:20]]


def test_long_training_does_not_wipe_the_gaps_out():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 3))
    y = X.sum(axis=1) + rng.normal(size=len(X)) > 0
    assert HCBRClassifier(passes=3).fit(X, y).score(X, y) > 0.7


def test_semi_online_predicts_then_corrects_on_the_same_partition():
    cases, labels = random_sets(0, n=40, n_classes=3)
    stream = partial_queries(cases[20:])
    exact, model = Definition(cases[:20], labels[:20]), HCBRClassifier(passes=0).fit(cases[:20], labels[:20])
    assert model.update(stream, labels[20:]).tolist() == exact.train(stream, labels[20:])
    assert model.supports(cases) == pytest.approx(np.array([exact.supports(x) for x in cases], float))
    assert partition(model) == exact.blocks
    assert "20 cases given to update" in model.partial_fit(cases[:1], labels[:1]).notes_[-1]


@pytest.mark.parametrize("steps", [1, 3])
def test_paths_match_the_dense_matrix(steps):
    cases, labels = random_sets(2, n_classes=3)
    exact = Definition(cases, labels)
    exact.train(cases, labels)
    blocks = list(exact.blocks)
    W = np.array([[exact.w(e, x) for e in blocks] for x in cases], float)
    T = np.array([W[W[:, e] > 0].mean(axis=0) for e in range(len(blocks))])
    mu = np.array([[exact.mu[label][e] for label in exact.classes] for e in blocks], float)
    expected = W @ sum(np.linalg.matrix_power(T / 2, k) for k in range(steps + 1)) @ mu
    model = HCBRClassifier(paths=steps, shuffle=False).fit(cases, labels)
    assert model.supports(cases) == pytest.approx(expected)
    assert model.predict(cases).tolist() == expected.argmax(axis=1).tolist()


def test_multilabel_is_one_model_a_label():
    cases, _ = random_sets(3)
    Y = np.random.default_rng(0).integers(0, 2, (len(cases), 3))
    model = HCBRClassifier(passes=2).fit(cases, Y)
    for label in range(3):
        alone = HCBRClassifier(passes=2).fit(cases, Y[:, label])
        assert np.array_equal(model.supports(cases)[:, label], alone.supports(cases))
        assert np.array_equal(model.predict(cases)[:, label], alone.predict(cases))
        assert model.explain(cases[0], label=label).margin == alone.explain(cases[0]).margin


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("min_atoms", "min_support", "min_share"), [(1, 0.08, 0), (1, 0, 0.55), (6, 0, 0), (1, {0: 0.1}, {1: 0.56})]
)
def test_rule_r2(n_classes, min_atoms, min_support, min_share):
    cases, labels = random_sets(4, n_classes=n_classes)
    exact, queries, expected = Definition(cases, labels), partial_queries(cases), []
    for x in queries:
        c, (*_, other, own) = exact.predict(x), sorted(exact.supports(x))
        eta, bar = (value.get(c, 0) if isinstance(value, dict) else value for value in (min_support, min_share))
        trusted = len(x & exact.atoms) >= min_atoms and own > max(eta, other * bar / (1 - bar))
        expected.append(c if trusted else "abstain")
    rule = {"min_atoms": min_atoms, "min_support": min_support, "min_share": min_share}
    model = HCBRClassifier(passes=0, fallback="abstain", **rule).fit(cases, labels)
    assert model.predict(queries).tolist() == expected
    assert 0 < expected.count("abstain") < len(expected)
    assert model.set_params(fallback=None).predict(queries).tolist() == [exact.predict(x) for x in queries]


def test_each_winner_can_have_its_own_fallback():
    model = HCBRClassifier(passes=0, min_support=1, fallback={1: 0}).fit(CASES, LABELS)
    assert model.predict([set("e"), set("a")]).tolist() == [0, 0]
    assert model.set_params(fallback={0: -1}).predict([set("e"), set("a")]).tolist() == [1, -1]


def test_memory_answers_only_identical_cases_with_their_majority():
    cases, labels = [*CASES, set("dfg"), set("dfg"), set("efg"), set("efg")], [*LABELS, 1, 1, 0, 0]
    queries = [set("dfg"), set("efg"), set("efgz"), set("ef")]
    plain = HCBRClassifier(passes=0).fit(cases, labels)
    model = HCBRClassifier(passes=0, memory=True).fit(cases, labels)
    assert model.predict(queries).tolist() == [1, 0, *plain.predict(queries[2:])]
    assert [model.explain(query).reason for query in queries] == ["memory", "memory", "support", "support"]


def test_shuffling_is_seeded():
    cases, labels = random_sets(5, n=60)
    first, again, other = (HCBRClassifier(random_state=seed).fit(cases, labels).supports(cases) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@parametrize_with_checks([HCBRClassifier(), HCBRClassifier(passes=0)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
