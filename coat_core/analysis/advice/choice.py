"""Choose among the validated candidates, and correct the winner's score for having been chosen.

The correction is the bootstrap of Tsamardinos, Greasidou and Borboudakis (2018): choose on a resample of the tested
rows, and score the choice on the rows that the resample left out.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from coat_core.analysis.advice.candidates import BLEND, MIX
from coat_core.analysis.advice.scoring import Scoring
from coat_core.analysis.advice.validation import Validation
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases

_RESAMPLES = 400
_STRETCHES_OF_TIME, _FEWEST_UNITS = 15, 5
_FOR_LEARNING, _FOR_BLENDING, _RATE_AMONG_STOCK = 0.008, 0.0015, 0.05
_DOUBT, _RATE_WORTH_AN_ERROR = (0.25, 1.75), 0.03


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """The chosen candidate, its corrected score, and every candidate's uncorrected one in `scores`.

    The interval is `rough` if there were too few groups or moments to resample.
    """

    name: str
    score: float
    interval: tuple[float, float]
    baseline: float
    found: bool
    scores: pd.Series
    rough: bool


def choose(validation: Validation, scoring: Scoring, seed: int) -> Choice:
    truth, weights, names = validation.tested.outcomes, validation.weights, list(validation.credits)
    credits = np.column_stack([validation.credits, scoring.guess_credits(truth, weights)])
    units, rough = _units(validation.tested)
    count = int(units.max()) + 1
    drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), _RESAMPLES)[:, units]
    whole, resampled = scoring.scores(credits, truth, weights[None])[0], scoring.scores(credits, truth, drawn * weights)

    handicaps = _handicaps(validation, resampled[:, :-1])
    best, picks = int(np.argmax(whole[:-1] - handicaps)), np.argmax(resampled[:, :-1] - handicaps, axis=1)
    score = float(whole[best])
    if (partial := (drawn == 0).any(axis=1)).any():
        left_out = scoring.scores(credits, truth, (drawn[partial] == 0) * weights)
        score -= max(float(np.mean(left_out[:, best] - left_out[np.arange(len(left_out)), picks[partial]])), 0.0)

    reach = stdtrit(max(count - 1, 1), 0.975) * np.sqrt(count / max(count - 1, 1))
    error, gain_error = resampled[:, best].std(), np.std(resampled[:, best] - resampled[:, -1])
    if truth.has_classes:
        score = max(score, 0.0)
        interval = _wilson(score, error, count, reach)
    else:
        interval = score - reach * error, min(score + reach * error, 1.0)
    # A few rows that are all right have no error to resample, so the interval must clear the baseline too.
    baseline, (low, high) = float(whole[-1]), map(float, interval)
    clear = score - baseline > reach * gain_error and low > baseline - reach * resampled[:, -1].std()
    scores = pd.Series(whole[:-1], names)
    return Choice(names[best], score, (low, high), baseline, bool(clear and count > 1), scores, rough)


def _units(cases: Cases) -> tuple[Integers, bool]:
    """What is resampled whole: a group, a stretch of time, or else a case. The flag says that cases stood in.

    A handful of groups cannot be resampled, so cases stand in for them, unless each group has only one outcome.
    """
    structure, each = cases.structure, np.arange(len(cases))
    if structure.groups is not None:
        units = structure.groups
    elif structure.time is not None:
        units = np.searchsorted(np.sort(structure.time), structure.time) * _STRETCHES_OF_TIME // len(cases)
    else:
        return each, False
    found, units = np.unique(units, return_inverse=True)
    rough = len(found) < _FEWEST_UNITS and bool(pd.Series(cases.outcomes.codes).groupby(units).nunique().max() > 1)
    return each if rough else units, rough


def _handicaps(validation: Validation, resampled: Floats) -> Floats:
    """What is taken off each score before the highest wins.

    A learned measure must lead a simpler one by a margin. But among many measures, some score well by luck, and the
    inversion rate is far less noisy than the score. So a measure with a high rate must lead by more than its error.
    """
    names, rates = list(validation.credits), validation.rates.fillna(0).to_numpy()
    stock = ~np.isin(names, list(validation.learned))
    steps = np.array([(name == BLEND) + 2 * name.startswith(MIX) for name in names])
    margins = np.where(stock, _RATE_AMONG_STOCK * (rates - rates[stock].min()), _FOR_LEARNING + _FOR_BLENDING * steps)
    usual = names.index(BLEND) if BLEND in names else int(rates.argmin())
    doubt = np.minimum(_DOUBT[0] + (rates - rates.min()) / _RATE_WORTH_AN_ERROR, _DOUBT[1])
    return np.asarray(margins + doubt * np.std(resampled - resampled[:, [usual]], axis=0))


def _wilson(share: float, error: float, units: int, reach: float) -> tuple[float, float]:
    """Wilson's interval, for as many independent trials as would give this error. It has a width at 100% too."""
    trials = min(share * (1 - share) / error**2, units * 1e6) if error > 1e-9 and 0 < share < 1 else units
    centre = (share * trials + reach**2 / 2) / (trials + reach**2)
    margin = reach * np.sqrt(share * (1 - share) * trials + reach**2 / 4) / (trials + reach**2)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)
