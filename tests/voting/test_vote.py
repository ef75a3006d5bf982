import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.metrics import accuracy_score, balanced_accuracy_score, r2_score

from coat_core.cases.cases import as_cases
from coat_core.cases.outcome import encode_outcome
from coat_core.measures.space import ColumnSpace
from coat_core.voting.plain import leave_one_out_score
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import RANKED_VOTES, Vote, cast_vote, poll, voter_weights


def points(X):
    return ColumnSpace.of_points(np.asarray(X, dtype=float))


def slow_weights(distances, vote):
    """Give each rank its weight, and then let each run of equal distances share what it got."""
    order = np.argsort(distances)
    ranks = np.arange(1.0, len(order) + 1)
    by_rank = np.where(ranks <= vote.voters, ranks**-vote.power * np.exp(-ranks / vote.decay), 0)
    weights = pd.Series(by_rank / by_rank.sum()).groupby(distances[order]).transform("mean").to_numpy()
    return weights[np.argsort(order)]


@pytest.mark.parametrize("rows", [7, 900])
@pytest.mark.parametrize("kind", ["class", "numeric"])
@pytest.mark.parametrize("distinct", [2, 5, 1000])
def test_votes_follow_their_definition_with_any_ties(rows, kind, distinct):
    random = np.random.default_rng(0)
    X, new = random.integers(distinct, size=(rows, 2)), random.integers(distinct, size=(6, 2))
    y = np.arange(rows) % 3
    votes = [Vote(1), Vote(5), *RANKED_VOTES[::5]]
    found, nearest = poll(points(X), encode_outcome(pd.Series(y), kind), points(new), votes)
    for query, row in enumerate(new):
        distances = np.square(X - row).sum(axis=1).astype(float)
        assert nearest[query] == pytest.approx(distances.min() ** 0.5)
        for place, vote in enumerate(votes):
            weights = slow_weights(distances, vote)
            mean = weights @ y
            expected = np.bincount(y, weights) if kind == "class" else [mean, np.sqrt(weights @ (y - mean) ** 2)]
            assert found[query, place] == pytest.approx(expected, abs=1e-7)
            assert voter_weights(distances, vote) == pytest.approx(weights)


@given(naive.tied_problems())
def test_the_plain_score_follows_its_definition(problem):
    X, y = problem
    expected = naive.knn_score(naive.squared_distances(X), y, "numeric")
    assert leave_one_out_score(points(X), as_cases(X, y, "numeric")) == pytest.approx(expected)


def test_versions_of_a_row_pool_their_votes():
    outcome = encode_outcome(pd.Series([10.0, 20.0, 60.0]), "numeric")
    pooled = cast_vote(points([[0], [1], [2]]), outcome, points([[0], [2], [1]]), Vote(1), owners=np.array([0, 0, 1]))
    assert pooled.ravel() == pytest.approx([35, 25, 20, 0])


def test_a_query_with_no_voter_gets_the_vote_of_all_even_for_huge_numbers():
    outcome = encode_outcome(pd.Series([1e308, 1.2e308, 1.7e308]), "numeric")
    earlier = {"allowed": lambda anchors: anchors[:, None] > np.arange(3)}
    votes = cast_vote(points([[0], [1], [2]]), outcome, **earlier)
    assert votes[:, 0] / 1e308 == pytest.approx([1.3, 1, 1.1]) and np.isfinite(votes).all()
    assert np.isnan(cast_vote(points([[0], [1], [2]]), outcome, abstain=True, **earlier)[0]).all()


def test_weights_and_a_threshold_move_the_answer():
    voters = encode_outcome(pd.Series(list("aaaab")))
    votes = np.array([[0.9, 0.1], [0.7, 0.3], [0.4, 0.6]])

    def answers(**choices):
        return Scoring.of(voters, "accuracy", **choices).leaders(votes, voters).argmax(axis=1).tolist()

    assert answers() == [0, 0, 1]
    assert answers(class_weight="balanced") == answers(class_weight={"b": 3}) == answers(threshold=0.25) == [0, 1, 1]
    assert answers(threshold={"a": 0.3}) == [0, 0, 0]


@pytest.mark.parametrize(
    ("name", "oracle"), [("accuracy", accuracy_score), ("balanced_accuracy", balanced_accuracy_score), ("r2", r2_score)]
)
def test_a_resamples_score_is_scikit_learns(name, oracle):
    random = np.random.default_rng(0)
    y, guessed, weights = random.choice(3, 60, p=[0.6, 0.3, 0.1]), random.integers(3, size=60), random.poisson(2, 60)
    truth = encode_outcome(pd.Series(y), "numeric" if name == "r2" else "class")
    credits = Scoring(name).credits(guessed[:, None] * 1.0 if name == "r2" else np.eye(3)[guessed], truth, truth)
    ours = Scoring(name).scores(credits[:, None], truth, weights[None] * 1.0).item()
    assert ours == pytest.approx(oracle(y, guessed, sample_weight=weights))
