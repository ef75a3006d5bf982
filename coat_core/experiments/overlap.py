"""Complexity against class overlap: §5.3 and Figures 3 and 4 of the CoAT paper, and our variations on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from coat_core.analysis.hardness.neighbourhood import cloud_measures
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError
from coat_core.experiments.clouds import CLASSES, Clouds, Draw
from coat_core.inversions.bounds import gamma_cls, gamma_max
from coat_core.inversions.series import count_series
from coat_core.inversions.tally import CHANCE
from coat_core.measures import Measure, Space
from coat_core.measures.columns import NumericColumn
from coat_core.measures.columns.schema import Schema

PAPER = Clouds()
LARGEST_SCALE = 500
SCALES = (1, 2, 3, 4, 5, 7, 10, 14, 19, 25, 32, 40, 50, 65, 80, 100, 130, 170, 220, 290, 380, 500)
BAND_SCALES = (1, 2, 4, 10, 25, 65, 170, 500)  # Each is in SCALES, so a sweep can be one of the band's seeds.
PANEL_SCALES = (1, 5, 10, 50, 100, 500)
CLASSIC = ("N1", "N3", "F1")
SCORES = ("gamma_over_max", "gamma_over_cls", "rate", "local_rate")

# Γ as Badra, Lesot, Barakat and Marsala published it for their own samples of 100 cases, by scale.
PUBLISHED_GAMMA = {1: 0, 3: 2803, 5: 13585, 10: 27405, 25: 69065, 50: 86786, 100: 123427, 200: 144446, 500: 176691}

_LAST_SQUARE = 745.14  # exp(−x) is 0 in float64 beyond this.
UNDERFLOW_DISTANCE = _LAST_SQUARE**0.5

Row = dict[str, float]


def overlap_cases(scale: float, clouds: Clouds = PAPER, *, seed: int = 0) -> pd.DataFrame:
    """The columns x, y, any irrelevant ones, and class. One seed gives the same points at every scale, moved."""
    draw = clouds.draw(seed)
    names = ["x", "y", *(f"noise {number + 1}" for number in range(clouds.irrelevant))]
    return pd.DataFrame(draw.at(scale).T, columns=names).assign(**{"class": np.array(CLASSES)[draw.codes]})


def overlap_sweep(
    clouds: Clouds = PAPER,
    *,
    scales: Sequence[float] = SCALES,
    seeds: Iterable[int] = (0,),
    measure: str = "euclidean",
    through_exp: bool = False,
    classic: bool = False,
) -> pd.DataFrame:
    """A row for each seed and scale: gamma, gamma_over_max, gamma_over_cls, rate, local_rate and knn_score.

    The `chance_` columns are the two ratios' means for shuffled labels, without ties. Gaussians get `bayes_error`.
    `through_exp` compares the similarities exp(−d²), as the paper's authors did, and not the distances d.
    `classic` adds the complexity measures N1, N3 and F1, as `complexity_profile` defines them.
    """
    samples = (overlap_sample(clouds, scales, seed, measure, through_exp, classic) for seed in seeds)
    return pd.DataFrame([row for sample in samples for row in sample.rows])


class Sample(NamedTuple):
    """One seed's cases, and their rows of `overlap_sweep`. They are dicts, as frames would slow the lab's sliders."""

    draw: Draw
    rows: list[Row]


def overlap_sample(
    clouds: Clouds, scales: Sequence[float], seed: int, measure: str, through_exp: bool, classic: bool = False
) -> Sample:
    if not len(scales):
        raise InputError("Give at least one scale.")
    draw, size = clouds.draw(seed), clouds.size
    spaces = [_place(draw.at(scale), measure, through_exp) for scale in scales]
    totals = count_series(iter(spaces), Outcome("class", draw.codes, np.array(CLASSES)))
    scores = {
        "gamma": totals.gamma,
        "gamma_over_max": totals.gamma / gamma_max(size),
        "gamma_over_cls": totals.gamma / gamma_cls(size),
        "rate": totals.wrong / totals.comparable,
        "local_rate": totals.local_wrong / totals.local_comparable,
        "knn_score": totals.vote / size,
        "chance_gamma_over_max": CHANCE * totals.comparable / gamma_max(size),
        "chance_gamma_over_cls": CHANCE * totals.comparable / gamma_cls(size),
    }
    rows = []
    for place, (scale, space) in enumerate(zip(scales, spaces, strict=True)):
        row = {"seed": seed, "scale": scale} | {name: values[place].item() for name, values in scores.items()}
        if (error := clouds.bayes_error(scale)) is not None:
            row["bayes_error"] = error
        rows.append(row | cloud_measures(space, draw.at(scale).T, draw.codes) if classic else row)
    return Sample(draw, rows)


def overlap_band(sweep: pd.DataFrame) -> pd.DataFrame:
    """For each scale of a sweep, each score's lowest and highest value over the seeds: `rate_low`, `rate_high`, …"""
    scores = sweep.groupby("scale")[list(SCORES)]
    return scores.min().add_suffix("_low").join(scores.max().add_suffix("_high")).reset_index()


def underflow_share(scale: float, clouds: Clouds = PAPER, *, seed: int = 0, measure: str = "euclidean") -> float:
    """The share of the pairs of cases that are so far apart that exp(−d²) is exactly 0."""
    distances = _place(clouds.draw(seed).at(scale), measure).distances(np.arange(clouds.size))
    return float((np.exp(-(distances**2)) == 0).sum() / (clouds.size * (clouds.size - 1)))


def paper_curve(*, seed: int = 0, scales: Sequence[int] = range(1, LARGEST_SCALE + 1)) -> pd.DataFrame:
    """Figure 4 by the paper's protocol: a new sample at each scale.

    Columns: scale, then Γ/Γmax `exact` and `through_exp`, the authors' `published` value where we quote one, `chance`.
    """
    rows = []
    for scale in scales:
        exact, rounded = (
            overlap_sample(PAPER, [scale], _paper_seed(seed, scale), "euclidean", on).rows[0] for on in (False, True)
        )
        counts = exact["gamma"], rounded["gamma"], PUBLISHED_GAMMA.get(scale, np.nan)
        rows.append([scale, *(count / gamma_max(PAPER.size) for count in counts), exact["chance_gamma_over_max"]])
    return pd.DataFrame(rows, columns=["scale", "exact", "through_exp", "published", "chance"])


def paper_samples(*, seed: int = 0, scales: Sequence[int] = PANEL_SCALES) -> pd.DataFrame:
    """Figure 3: some of the samples behind `paper_curve`. Columns: scale, x, y, class, and the sample's two ratios."""
    samples = [overlap_cases(scale, seed=_paper_seed(seed, scale)).assign(scale=scale) for scale in scales]
    ratios = paper_curve(seed=seed, scales=scales)[["scale", "exact", "through_exp"]]
    return pd.concat(samples)[["scale", "x", "y", "class"]].merge(ratios, on="scale")


def _paper_seed(seed: int, scale: int) -> int:
    return seed * (LARGEST_SCALE + 1) + scale


@dataclass(frozen=True, eq=False)
class ThroughExp(Space):
    """Another space, with the ties that the similarity exp(−d²) makes in floating point."""

    exact: Space

    def __len__(self) -> int:
        return len(self.exact)

    def take(self, cases: Integers) -> Self:
        return replace(self, exact=self.exact.take(cases))

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        squares = self.exact.distances(anchors, None if source is None else source.exact) ** 2
        # Only the last few similarities before 0 lose digits, and taking the others through exp would be slow.
        fading = (squares > 700) & (squares < _LAST_SQUARE)
        with np.errstate(divide="ignore"):
            squares[fading] = -np.log(np.exp(-squares[fading]))
        return np.minimum(squares, _LAST_SQUARE)

    @property
    def pair_seconds(self) -> float:
        return self.exact.pair_seconds


def _place(columns: Floats, measure: str, through_exp: bool = False) -> Space:
    """Generated columns come ready encoded: inspecting them would take far longer than counting a hundred cases."""
    blank, schema = _blank_cases(*columns.shape)
    cases = replace(blank)
    cases.cache.update(schema=schema, encoded=(schema, columns))
    space = Measure.parse(measure).fit(cases).space_of(cases)
    return ThroughExp(space) if through_exp else space


@cache
def _blank_cases(width: int, size: int) -> tuple[Cases, Schema]:
    columns = tuple(NumericColumn(position, position) for position in range(width))
    return as_cases(pd.DataFrame(index=range(size))), Schema(columns, width, named=False)
