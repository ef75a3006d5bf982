"""Learn a measure again from fewer rows, so that it can be scored on the others."""

from dataclasses import replace

import numpy as np

from coat_core.cases.cases import Cases, has_names
from coat_core.cases.sampling import sample_cases
from coat_core.cases.splits import Split
from coat_core.learning.blend import fit_blend
from coat_core.learning.learner import learn_among
from coat_core.measures import FittedMeasure
from coat_core.measures.kinds import BlendedMeasure, LearnedMeasure
from coat_core.measures.kinds.seen_rows import FittedToOutcome

_FEWEST_ROWS, _ENOUGH_TESTED = 30, 700


def knows_outcomes(measure: FittedMeasure, cases: Cases) -> bool:
    """Whether it may have been learned from the outcomes of these cases, and they are enough to learn it again."""
    if not (isinstance(measure, FittedToOutcome) and measure.is_learned) or len(cases) < _FEWEST_ROWS:
        return False
    same_outcome = measure.target == cases.target or not (measure.target and cases.target)
    return same_outcome and (measure.seen is None or bool(measure.has_seen(cases.X).any()))


def enough_of(splits: list[Split]) -> list[Split]:
    """Each split costs a new learning, so a large table uses only its last one or two."""
    return splits[-(_ENOUGH_TESTED // len(splits[-1].test) + 1) :]


def learn_again(measure: FittedMeasure, cases: Cases, balanced: bool = False, seed: int = 0) -> FittedMeasure:
    """The same kind of measure on the same columns, from no more rows. A mix with texts keeps its weights."""
    if isinstance(measure, BlendedMeasure) and not all(part.is_learned for part in measure.parts):
        return replace(measure, parts=tuple(learn_again(part, cases, balanced, seed) for part in measure.parts))
    if not (isinstance(measure, FittedToOutcome) and measure.is_learned and np.ptp(cases.outcomes.codes)):
        return measure
    cases = sample_cases(cases, measure.rows, seed)
    if has_names(cases.X) and set(measure.sources) < set(cases.X.columns):
        cases = replace(cases, X=cases.X[measure.sources])
    if not isinstance(measure, LearnedMeasure):
        return fit_blend(cases, balanced, seed)
    if measure.name == "stretched":
        return fit_blend(cases, balanced, seed).parts[0]
    return learn_among(cases, ("half map" if len(measure.directions) else "weights",), seed)[0]
