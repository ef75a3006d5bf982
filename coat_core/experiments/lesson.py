"""The lesson's case bases: a few lettered points in a plane, small enough to count by hand.

A case base is a data frame of x, y and outcome, indexed by letter. Outcomes are text in lower case. They count as
numbers if all of them are numbers and more than two differ. Distances are Euclidean.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.anchor import Anchor
from coat_core.analysis.explorer import Explorer, explore_inversions
from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import FEWEST_CASES, Outcome
from coat_core.errors import InputError
from coat_core.experiments.clouds import CLASSES
from coat_core.inversions.bounds import gamma_max
from coat_core.inversions.tally import tally
from coat_core.measures import fit_measure
from coat_core.measures.neighbours import nearest
from coat_core.model.estimators import CoATClassifier, CoATRegressor

MOST_CASES = len(ascii_uppercase)
SIDE = 10.0
_OUTCOME_PATTERN = r"^[\w.\-]{1,12}$"
_MOST_LABELLINGS = 70
BLUE, ORANGE = CLASSES
GREEN = "green"


def lesson_cases(rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """Check rows of (x, y, outcome), and letter them."""
    given = list(rows)
    if not FEWEST_CASES <= len(given) <= MOST_CASES:
        raise InputError(f"The lesson takes from {FEWEST_CASES} to {MOST_CASES} cases, not {len(given)}.")
    letters = list(ascii_uppercase[: len(given)])
    checked = [_checked(letter, row) for letter, row in zip(letters, given, strict=True)]
    return pd.DataFrame(checked, columns=["x", "y", "outcome"], index=pd.Index(letters, name="case"))


def _checked(letter: str, row: Sequence[Any]) -> tuple[float, float, str]:
    if len(row) != 3:
        raise InputError(f"Case {letter} needs two numbers and an outcome.")
    x, y, outcome = ("" if pd.isna(cell) else str(cell).strip() for cell in row)
    for name, place in (("an x", x), ("a y", y)):
        if not 0 <= _number(place) <= SIDE:
            raise InputError(f"Case {letter} needs {name} from 0 to {SIDE:g}, such as 2.5, not {place!r}.")
    # One spelling for each outcome, so that Blue is blue and 1.0 is 1.
    spelled = f"{_number(outcome) + 0:.12g}" if np.isfinite(_number(outcome)) else outcome.lower()
    if not re.fullmatch(_OUTCOME_PATTERN, spelled):
        raise InputError(f"Case {letter} needs an outcome: a word or number of up to 12 characters, not {outcome!r}.")
    return float(x), float(y), spelled


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def cases_to_text(cases: pd.DataFrame) -> str:
    """Spell a case base for a link, in characters that an address leaves readable."""
    return "~".join(f"{x:.12g}*{y:.12g}*{outcome}" for x, y, outcome in cases.itertuples(index=False))


def cases_from_text(text: str) -> pd.DataFrame:
    return lesson_cases(case.split("*", 2) for case in text.split("~"))


def starting_cases() -> pd.DataFrame:
    """Two groups, and two cases near the border that cause a few inversions."""
    blue = [(4, 5), (1.5, 7.5), (1, 3.5), (3, 8.5)]
    orange = [(5.5, 4), (8, 2), (8.5, 5.5), (7, 7.5)]
    return _two_classes(blue, orange)


def tied_cases() -> pd.DataFrame:
    """A grid, on which many distances are equal."""
    return _two_classes([(4, 4), (2, 4), (2, 6), (4, 6)], [(6, 4), (6, 6), (8, 4), (8, 6)])


def ring_cases() -> pd.DataFrame:
    """One ring inside another. Each case's two nearest neighbours are on its own ring."""
    turns = [2 * np.pi * (np.arange(count) + 0.25) / count for count in (16, 10)]
    outer, inner = (np.column_stack([np.cos(angles), np.sin(angles)]) for angles in turns)
    return _two_classes((SIDE / 2 + 4.6 * outer).round(1), (SIDE / 2 + 2.5 * inner).round(1))


def rare_class_cases() -> pd.DataFrame:
    """Two large classes, and two cases of a third between them, which the paper's rule predicts far away."""
    blue = [(1, 4), (1, 7), (2, 9), (3, 6), (4, 8), (6, 9)]
    large = _two_classes(blue, [(y, x) for x, y in blue])
    return lesson_cases([*large.to_numpy(), (4.5, 4.5, GREEN), (5.5, 5.5, GREEN)])


def with_green_doubled(cases: pd.DataFrame) -> pd.DataFrame:
    """The same cases, and a twin beside each green one. If there is no room for all twins, nothing changes."""
    green = cases[cases["outcome"] == GREEN]
    if len(cases) + len(green) > MOST_CASES:
        return cases
    # A twin stands one unit nearer to the middle line, so it is always inside the square.
    twins = green.assign(y=green["y"] + np.where(green["y"] < SIDE / 2, 1, -1))
    return lesson_cases([*cases.to_numpy(), *twins.round(10).to_numpy()])


def on_one_spot(cases: pd.DataFrame) -> pd.DataFrame:
    """The same outcomes under a measure that calls all cases equally similar."""
    return cases.assign(x=SIDE / 2, y=SIDE / 2)


def theorem_1_cases(size: int) -> pd.DataFrame:
    """Γ = Γmax: all cases on one spot, with outcomes 1, 2, 4, …, so that no two are equally far from a third."""
    return lesson_cases((SIDE / 2, SIDE / 2, 2**power) for power in range(size))


def theorem_2_cases(size: int) -> pd.DataFrame:
    """Γ = Γcls: all cases on one spot, in two equal classes. An odd size is rounded up."""
    half = [(SIDE / 2, SIDE / 2)] * ((size + 1) // 2)
    return _two_classes(half, half)


def _two_classes(blue: Iterable[Any], orange: Iterable[Any]) -> pd.DataFrame:
    return lesson_cases([*((x, y, BLUE) for x, y in blue), *((x, y, ORANGE) for x, y in orange)])


def has_numbers(cases: pd.DataFrame) -> bool:
    """Whether the outcomes count as numbers. Two numbers have the inversions of two classes."""
    numbers = cases["outcome"].map(_number)
    return bool(np.isfinite(numbers).all() and numbers.nunique() > 2)


def explore_lesson(cases: pd.DataFrame) -> Explorer:
    if has_numbers(cases):
        return explore_inversions(cases[["x", "y"]], cases["outcome"].map(_number).rename(None), outcome="numeric")
    return explore_inversions(cases[["x", "y"]], cases["outcome"].rename(None), outcome="class")


def lettered_anchor(explorer: Explorer, letter: str) -> Anchor:
    letters = explorer.base.X.index.tolist()
    return Anchor(explorer.base, explorer.space, letters.index(letter), letters, noun="case")


def inversions_by_case(explorer: Explorer) -> pd.DataFrame:
    """Each `case`'s `inversions`, split into `strict` ones and those that count because of a `tied` distance."""
    letters, gamma = explorer.base.X.index, explorer.counts.anchors.gamma
    tied = [lettered_anchor(explorer, letter).inversions()["tied"].sum() for letter in letters]
    counts = {"inversions": gamma, "strict": gamma - tied, "tied": tied}
    return pd.DataFrame({"case": letters, "outcome": explorer.base.outcomes.values} | counts)


def chance_by_split(explorer: Explorer, *, seed: int = 0) -> pd.DataFrame:
    """Label the same points blindly, for each split into two classes: the mean `gamma_over_max` and `rate`.

    If there are few labellings, the mean is over all of them and `complete` is true. Otherwise it is over a sample.
    """
    size, random, rows = len(explorer.base), np.random.default_rng(seed), []
    for smaller in np.unique(np.linspace(1, size // 2, 5).round().astype(int))[::-1].tolist():
        complete = comb(size, smaller) <= _MOST_LABELLINGS
        sampled = (random.permutation(size)[:smaller] for _ in range(_MOST_LABELLINGS))
        scores = []
        for chosen in combinations(range(size), smaller) if complete else sampled:
            codes = np.bincount(chosen, minlength=size)
            counts = tally(explorer.space, Outcome("class", codes, np.array(CLASSES)))
            scores.append((counts.gamma / gamma_max(size), counts.rate))
        rows.append((f"{size - smaller} to {smaller}", *np.mean(scores, axis=0), complete))
    return pd.DataFrame(rows, columns=["split", "gamma_over_max", "rate", "complete"])


def added_inversions(base: Cases, places: Floats) -> pd.DataFrame:
    """ΔΓ of a new case at each (x, y): a column for each outcome that the cases have."""
    estimator: Any = CoATClassifier if base.outcomes.has_classes else CoATRegressor
    model = estimator(measure="euclidean", rule="paper").fit(base.X, base.outcomes.values)
    return pd.DataFrame(model.delta_gamma(pd.DataFrame(places, columns=["x", "y"])), columns=base.outcomes.levels)


def plane_shares(base: Cases, added: pd.DataFrame) -> pd.DataFrame:
    """For each class: its `cases`, and the shares of the square that `coat` and the `nearest` case give it.

    `added` holds the `added_inversions` at the `grid_places`.
    """
    measure, levels = fit_measure("euclidean", base), base.outcomes.levels
    places = measure.space(pd.DataFrame(grid_places(), columns=["x", "y"]))
    nearest_cases = nearest(measure.space_of(base), 1, places).cases[:, 0]
    answers = {"coat": added.to_numpy().argmin(axis=1), "nearest": base.outcomes.codes[nearest_cases]}
    shares = {name: np.bincount(codes, minlength=len(levels)) / len(codes) for name, codes in answers.items()}
    return pd.DataFrame({"cases": np.bincount(base.outcomes.codes)} | shares, index=levels)


def grid_places(step: float = 0.5) -> Floats:
    """Evenly spaced (x, y) over the lesson's square."""
    ticks = np.arange(0, SIDE + step / 2, step)
    return np.column_stack([np.repeat(ticks, len(ticks)), np.tile(ticks, len(ticks))])
