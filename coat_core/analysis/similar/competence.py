"""Each case's influence as MeATCube defines it (Marquer, Badra, Lesot, Couceiro and Leake, 2023).

A reference row's margin is the lowest ΔΓ of a wrong class, less that of its own. A case base's competence is the mean
of −max(0, λ − margin) over the reference rows, and a case's influence is the competence that is lost without it.
Taking the reference rows from held-out folds is our choice.
"""

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import Split
from coat_core.errors import InputError
from coat_core.measures import Space
from coat_core.parallel import Progress
from coat_core.transfer.candidates import default_candidates
from coat_core.transfer.delta import DeltaGamma

MOST_CASES = 400


def competence_lost(
    space: Space, outcome: Outcome, splits: list[Split], margin: float, progress: Progress | None
) -> Floats:
    """The mean over the splits in which a case is in the base. It is 0 for a case that never is, such as the latest."""
    if not outcome.has_classes:
        raise InputError("MeATCube's influence is defined for classes, and this outcome is a number.")
    if len(outcome) > MOST_CASES:
        raise InputError(
            f"MeATCube's influence takes cubic time, so it is limited to {MOST_CASES} rows, and there are "
            f"{len(outcome):,}. Use `influence`, or a sample of the rows."
        )
    lost, times = np.zeros(len(outcome)), np.zeros(len(outcome))
    for train, test in splits:
        references = space.take(test), outcome.take(test)
        whole = _competence(space.take(train), outcome.take(train), *references, margin)
        for case in train:
            rest = train[train != case]
            lost[case] += whole - _competence(space.take(rest), outcome.take(rest), *references, margin)
            times[case] += 1
            if progress:
                progress(times.sum() / sum(len(split.train) for split in splits))
    return lost / np.maximum(times, 1)


def _competence(space: Space, outcome: Outcome, references: Space, truth: Outcome, margin: float) -> float:
    energies = DeltaGamma(space, default_candidates(outcome)).totals(references).astype(float)
    own = np.arange(len(truth)), truth.codes
    right, energies[own] = energies[own], np.inf
    return -float(np.maximum(0, margin - (energies.min(axis=1) - right)).mean())
