import numpy as np
import pandas as pd
import pytest

from coat_core.cases.cases import as_cases
from coat_core.measures.kinds.origin import Recipe
from coat_core.validation.choice import choose
from coat_core.validation.contest import Answered, Contest
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import Vote


def contest_of(votes, y, outcome, groups=None):
    """By candidate, the rows' votes."""
    cases = as_cases(np.zeros((len(y), 1)), y, outcome, groups=groups)
    truth, scoring = cases.outcomes, Scoring("accuracy" if outcome == "class" else "r2")
    answers = {
        name: Answered(
            scoring.losses(cast[:, None], truth, truth), scoring.credits(cast[:, None], truth, truth), cast[:, None]
        )
        for name, cast in votes.items()
    }
    recipes = {name: Recipe("blend" if name == "blend" else "stock") for name in votes}
    unknown = pd.Series(np.nan, list(votes))
    return Contest(
        recipes, (Vote(5),), scoring, cases, np.ones(len(y)), answers, unknown, unknown, {}, np.zeros(len(y))
    )


def chosen_among(chances_of_the_truth):
    y = np.arange(len(next(iter(chances_of_the_truth.values())))) % 2
    votes = {
        name: np.where(np.eye(2)[y], right[:, None], 1 - right[:, None]) for name, right in chances_of_the_truth.items()
    }
    return choose(contest_of(votes, y, "class"))


def test_the_luckiest_of_many_useless_measures_shows_no_gain():
    random = np.random.default_rng(0)
    choices = [chosen_among({str(k): random.choice([0.45, 0.55], 200) for k in range(20)}) for _ in range(30)]
    assert np.mean([choice.scores.max() for choice in choices]) > 0.555
    assert np.mean([choice.score for choice in choices]) < 0.52 and sum(choice.found for choice in choices) <= 1


@pytest.mark.parametrize(("lead", "winner"), [(0, "gower"), (0.0005, "gower"), (0.02, "blend")])
def test_the_plainer_measure_wins_unless_the_gain_is_clear(lead, winner):
    chances = np.where(np.arange(1_000) < 800, 0.8, 0.2)
    assert chosen_among({"gower": chances, "blend": chances + lead}).name == winner


def test_telling_chances_are_found_even_if_the_commonest_class_is_always_the_answer():
    random = np.random.default_rng(0)
    risk = random.choice([0.05, 0.4], 600)
    choice = choose(contest_of({"gower": np.column_stack([1 - risk, risk])}, random.random(600) < risk, "class"))
    assert choice.found and choice.score == pytest.approx(choice.baseline)


def test_the_interval_of_r2_covers_a_long_tail():
    def draw(rows):
        signal = random.normal(size=rows)
        return np.exp(1.1 * signal + 0.5 * random.normal(size=rows)), np.exp(1.1 * np.minimum(signal, 2))

    random = np.random.default_rng(0)
    prices, guesses = draw(400_000)
    truth = 1 - np.mean((prices - guesses) ** 2) / prices.var()
    intervals = []
    for _ in range(60):
        prices, guesses = draw(150)
        intervals.append(choose(contest_of({"gower": np.column_stack([guesses, guesses])}, prices, "numeric")).interval)
    low, high = np.transpose(intervals)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.88 and np.median(high - low) < 0.85
