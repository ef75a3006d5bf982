"""The plain rivals of a model (the paper's rule, nearest neighbours and a constant guess), and their scores."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Integers
from coat_core.cases.outcome import Outcome
from coat_core.measures import Space
from coat_core.transfer.candidates import default_candidates
from coat_core.transfer.delta import DeltaGamma
from coat_core.voting.plain import plain_scoring
from coat_core.voting.vote import FIVE_NEIGHBOURS, Vote, cast_vote


def can_train(outcome: Outcome) -> bool:
    """False for fewer than three cases, a single outcome, or classes that all have one case."""
    found = int(np.count_nonzero(outcome.sizes))
    return len(outcome) >= 3 and found > 1 and not (outcome.has_classes and found == len(outcome))


def best_guess(outcome: Outcome) -> Any:
    """The baseline that ignores every column: the commonest class, or the mean."""
    return outcome.levels[outcome.sizes.argmax()] if outcome.has_classes else np.sum(outcome.values / len(outcome))


def neighbours_predict(space: Space, outcome: Outcome, queries: Space, vote: Vote = FIVE_NEIGHBOURS) -> NDArray[Any]:
    """The nearest cases' commonest class, or their mean."""
    votes = cast_vote(space, outcome, queries, vote)
    if not outcome.has_classes:
        return votes[:, 0]
    return outcome.levels[votes.round(12).argmax(axis=1)]  # Rounding keeps a tie a tie.


def paper_predict(space: Space, outcome: Outcome, queries: Space) -> NDArray[Any]:
    """The paper's rule: the outcome that adds the fewest inversions. A tie goes to the first in sorted order."""
    candidates = default_candidates(present_only(outcome))
    order = candidates.sorted_order
    return candidates.values[order][DeltaGamma(space, candidates).totals(queries)[:, order].argmin(axis=1)]


def present_only(outcome: Outcome) -> Outcome:
    """Without the levels that no case has, which must not be candidates."""
    kept, codes = np.unique(outcome.codes, return_inverse=True)
    positions = None if outcome.positions is None else outcome.positions[kept]
    gaps = None if outcome.gaps is None else outcome.gaps[np.ix_(kept, kept)]
    return replace(outcome, codes=codes, levels=outcome.levels[kept], positions=positions, gaps=gaps)


def score(
    outcome: Outcome, answers: NDArray[Any], cases: Integers | slice = slice(None), balanced: bool = False
) -> float:
    """Accuracy, or R² for a numeric outcome. If only some `cases` are answered, R² still uses all cases' variance.

    If `balanced`, a small class counts as much as a large one.
    """
    truth = outcome.take(cases)
    if not outcome.has_classes:
        return float(plain_scoring(outcome).credits(answers[:, None], outcome, truth, outcome).mean())
    return float(np.average(answers == truth.values, weights=1 / truth.sizes[truth.codes] if balanced else None))
