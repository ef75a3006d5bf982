"""Five plain neighbours: the quick yardstick by which measures are compared while they are learned or screened."""

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.measures.space import Space
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import RANKED_VOTES, Vote, cast_vote, poll


def plain_scoring(outcome: Outcome) -> Scoring:
    return Scoring("accuracy" if outcome.has_classes else "r2")


def plain_credits(known: Space, voters: Outcome, new: Space, truth: Outcome) -> Floats:
    """Each new row's part in the accuracy, or in R²."""
    return plain_scoring(truth).credits(cast_vote(known, voters, new), voters, truth)


def best_ranked_vote(space: Space, outcome: Outcome) -> Vote:
    """The ranked vote with the lowest squared error when each case is predicted by the others."""
    losses = plain_scoring(outcome).losses(poll(space, outcome, None, RANKED_VOTES).votes, outcome, outcome)
    return RANKED_VOTES[int(losses.mean(axis=0).argmin())]


def leave_one_out_score(space: Space, cases: Cases) -> float:
    """The accuracy or R² when each case is predicted by the others that may vouch for it."""
    outcome = cases.outcomes
    votes = cast_vote(space, outcome, allowed=cases.structure.allows if cases.structure else None)
    return float(plain_scoring(outcome).credits(votes, outcome, outcome).mean())
