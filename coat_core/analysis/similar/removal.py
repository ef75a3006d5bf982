"""Order the cases from the least useful to the most, by what five neighbours lose without each. This is ours.

The loss is the squared error of the neighbours' vote (the Brier score, for classes), over all rows, the removed ones
included. Removing a case lets each row's sixth neighbour in, so one pass over the rows gives every case's effect.
"""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.cases.structure import Structure
from coat_core.inversions.counts import VOTERS
from coat_core.measures.neighbours import nearest
from coat_core.measures.space import Space

MOST_JUDGES = 20_000
_SHARE_A_STEP = 0.02
_LISTED = 32  # Neighbours remembered for each row. The search is repeated only for rows that have used theirs up.


class Removal(NamedTuple):
    """`order` holds every case, the most useful first. `influence` is the rise in mean loss without that case alone."""

    order: Integers
    influence: Floats


def order_cases(
    space: Space, outcome: Outcome, structure: Structure, balanced: bool, random: np.random.Generator
) -> Removal:
    """Remove the least useful 2% of the cases, again and again. The last case of each class goes last of all."""
    shuffled = random.permutation(len(outcome))  # Ties then owe nothing to the order of the file.
    outcome = outcome.take(shuffled)
    base = _ShrinkingBase(space.take(shuffled), outcome, structure.take(shuffled), balanced)
    influence = effects = base.effects()
    removed = []
    while len(spare := _spare(base.kept, effects, outcome)):
        removed.append(spare[: max(int(_SHARE_A_STEP * len(spare)), 1)])
        base.remove(removed[-1])
        effects = base.effects()
    order = np.concatenate([*removed, np.flatnonzero(base.kept)])[::-1]
    return Removal(shuffled[order], influence[np.argsort(shuffled)])


def random_order(outcome: Outcome, random: np.random.Generator) -> Integers:
    """The rival of `order_cases`: a random order that also starts with one case of each class."""
    order = random.permutation(len(outcome))
    return order[np.argsort(~_first_of_class(order, outcome), kind="stable")]


def _spare(kept: Flags, effects: Floats, outcome: Outcome) -> Integers:
    """The kept cases but the best of each class, the least useful first."""
    cases = np.flatnonzero(kept)
    best_first = cases[np.argsort(-effects[cases], kind="stable")]
    return best_first[~_first_of_class(best_first, outcome)][::-1]


def _first_of_class(order: Integers, outcome: Outcome) -> Flags:
    first = np.zeros(len(order), bool)
    first[np.unique(outcome.codes[order], return_index=True)[1] if outcome.has_classes else 0] = True
    return first


class _ShrinkingBase:
    """The kept cases, and the nearest of them to each judge. The judges are the first rows, kept or not.

    Case i votes `amounts[i]` for `choices[i]`: 1 for its class, or its standardised number. Case −1, which stands for
    a missing neighbour, votes nothing.
    """

    def __init__(self, space: Space, outcome: Outcome, structure: Structure, balanced: bool) -> None:
        self.space, self.structure, self.kept = space, structure, np.ones(len(outcome), bool)
        if outcome.has_classes:
            choices, amounts = outcome.codes, np.ones(len(outcome))
        else:
            numbers = outcome.values / np.abs(outcome.levels).max()
            choices, amounts = np.zeros(len(outcome), np.int64), (numbers - numbers.mean()) / (numbers.std() or 1.0)
        self.choices, self.amounts = np.append(choices, -1), np.append(amounts, 0.0)
        self.judges = np.arange(min(len(outcome), MOST_JUDGES))
        classes = choices[self.judges]
        weights = 1 / np.bincount(classes)[classes] if balanced else np.ones(len(classes))
        self.weights = weights / weights.sum()
        self.lists = np.empty((len(self.judges), _LISTED), np.int64)
        self.complete = np.empty(len(self.judges), bool)
        self._search(self.judges)

    def effects(self) -> Floats:
        """For each case, the rise in the judges' mean loss if it were removed now."""
        cases, judges = self.lists[:, : VOTERS + 1], self.judges[:, None]
        choices, votes = self.choices[cases], self.amounts[cases] / VOTERS
        # The error of the present vote, in the class that each of the six neighbours votes for.
        errors = -self.amounts[judges] * (choices == self.choices[judges])
        for voter in range(VOTERS):
            errors += votes[:, [voter]] * (choices == choices[:, [voter]])
        leaving, entering, alike = votes[:, :-1], votes[:, -1:], choices[:, :-1] == choices[:, -1:]
        moved = leaving**2 + entering**2 - 2 * leaving * entering * alike
        rises = 2 * (errors[:, -1:] * entering - errors[:, :-1] * leaving) + moved
        rises *= self.weights[:, None]
        return np.asarray(np.bincount(cases[:, :-1].ravel() + 1, rises.ravel(), len(self.amounts))[1:], float)

    def remove(self, cases: Integers) -> None:
        self.kept[cases] = False
        live = np.append(self.kept, False)[self.lists]
        touched = np.flatnonzero((~live & (self.lists >= 0))[:, : VOTERS + 1].any(axis=1))
        closed_up = np.argsort(~live[touched], axis=1, kind="stable")
        self.lists[touched] = np.take_along_axis(np.where(live[touched], self.lists[touched], -1), closed_up, axis=1)
        if ((self.lists[:, VOTERS] < 0) & ~self.complete).any():
            # Those that will soon run short are served too, because each search has a fixed cost.
            self._search(np.flatnonzero((self.lists[:, 2 * VOTERS] < 0) & ~self.complete))

    def _search(self, judges: Integers) -> None:
        cases = np.flatnonzero(self.kept)
        candidates = self.structure.take(cases)

        def allowed(anchors: Integers) -> Flags:
            return (judges[anchors, None] != cases) & candidates.allows(judges[anchors], self.structure)

        found = nearest(self.space.take(cases), _LISTED, self.space.take(judges), allowed=allowed).cases
        self.lists[judges], self.complete[judges] = np.append(cases, -1)[found], found[:, -1] < 0
