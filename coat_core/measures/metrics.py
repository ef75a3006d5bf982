"""The metrics, and the one table that names them.

In the formulas, δ is one column's difference: |x − y| after scaling for numbers, 0 or 1 for categories, and the scaled
way between two points for a cycle or a place. The vectors u and v hold the scaled numbers, those points' coordinates,
and one indicator of height 1/√2 for each category.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.errors import NotApplicable
from coat_core.measures.columns.schema import Schema, scales_of, schema_of
from coat_core.measures.kernels import LINEAR, RELATIVE, THRESHOLD
from coat_core.measures.kinds import ColumnMeasure, VectorMeasure
from coat_core.measures.kinds.base import EncodedMeasure
from coat_core.measures.kinds.by_column import least_known
from coat_core.measures.scalings import Scale
from coat_core.measures.space import Formula
from coat_core.parallel import map_on_cores

MOST_INDICATORS = 1_000
MOST_WHITENED = 1_500
_SAFE_EXPONENT = 30
_CELLS_A_BLOCK = 1_000_000


def minkowski(cases: Cases, name: str, scaling: str, p: float) -> EncodedMeasure:
    """(Σ δ^p)^(1/p). Manhattan has p = 1 and Euclidean p = 2; Chebyshev, the largest δ, has p = ∞."""
    linear = _linear(cases, name, scaling, p)
    weights = linear.formula.weights
    # Ranks span their own spread, whatever the size of the numbers.
    spans = scales_of(cases, "rank" if scaling == "rank" else "minmax")
    ranges = np.array([scale.spread for scale in spans]) * _units(linear.schema) * linear.factors
    # Equal weights become exactly 1. If a power of the widest column could overflow or vanish, it is made about 1 wide.
    exponent = int(np.frexp((ranges * weights / weights.max()).max())[1])
    unit = weights.max() * 2.0 ** (exponent if abs(exponent) > _SAFE_EXPONENT else 0)
    formula = replace(linear.formula, weights=weights / unit, power=p, root=1 if p == np.inf else 1 / p, unit=unit)
    return replace(linear, formula=formula)


def gower(cases: Cases, name: str, scaling: str) -> EncodedMeasure:
    """The mean, over the columns that both rows have, of |x − y| / range for numbers and 0 or 1 for categories."""
    linear = _linear(cases, name, "rank" if scaling == "rank" else "minmax")  # The range undoes any other scaling.
    weights = linear.formula.weights
    if scaling == "rank":
        spans = [(np.ptp(scale.knots[1]) or 1.0) if scale.knots else 1.0 for scale in linear.scales]
        weights = np.where(linear.schema.round, weights, 1 / np.array(spans))
    importance = np.ones(len(weights))
    needed = least_known(linear.schema, importance, len(cases))
    return replace(linear, formula=replace(linear.formula, weights=weights, importance=importance, least_known=needed))


def hamming(cases: Cases, name: str, scaling: str) -> EncodedMeasure:
    """The share of the columns in which the rows differ. No scaling changes that."""
    ones = np.ones(len(schema_of(cases).columns))
    categorical = schema_of(cases).categorical
    formula = Formula(np.where(categorical, LINEAR, THRESHOLD), categorical.astype(float), ones, 1, unit=1 / len(ones))
    return ColumnMeasure(name, schema_of(cases), scales_of(cases, "none"), ones, formula)


def canberra(cases: Cases, name: str, scaling: str) -> EncodedMeasure:
    """Σ |x − y| / (|x| + |y|) over the scaled numbers, plus Gower's difference in each other column."""
    schema = schema_of(cases)
    comparisons, parameters = schema.differences(power=1)
    weights = np.ones(len(schema.columns))
    if schema.round.any():
        weights = np.where(schema.round, _linear(cases, name, "minmax").formula.weights, weights)
    numeric = ~(schema.categorical | schema.round)
    formula = Formula(np.where(numeric, RELATIVE, comparisons), np.where(numeric, 1.0, parameters), weights, 1)
    scales = tuple(
        Scale() if is_round else scale for is_round, scale in zip(schema.round, scales_of(cases, scaling), strict=True)
    )
    return ColumnMeasure(name, schema, scales, np.ones(len(weights)), formula, centred=True)


def cosine(cases: Cases, name: str, scaling: str) -> EncodedMeasure:
    """1 − u·v / (‖u‖ ‖v‖)"""
    if _vector_width(cases) < 2:
        raise NotApplicable("An angle needs at least two columns.")
    return VectorMeasure(name, schema_of(cases), scales_of(cases, scaling), unit_length=True)


def correlation(cases: Cases, name: str, scaling: str) -> EncodedMeasure:
    """1 − Pearson's correlation between the coordinates of u and of v"""
    if _vector_width(cases) < 3:
        raise NotApplicable("A correlation between two rows needs at least three columns.")
    return VectorMeasure(name, schema_of(cases), scales_of(cases, scaling), centre_rows=True, unit_length=True)


def mahalanobis(cases: Cases, name: str, scaling: str) -> EncodedMeasure:
    """√((u − v)ᵀ C⁺ (u − v)), where C⁺ is the pseudo-inverse of the training rows' covariance."""
    width, rows = _vector_width(cases), len(cases)
    if width > MOST_WHITENED:
        raise NotApplicable(f"Its covariance matrix would be {width:,} wide, and the limit is {MOST_WHITENED:,}.")
    # No linear scaling changes this distance, and z-scores keep the covariance well conditioned.
    plain = VectorMeasure(name, schema_of(cases), scales_of(cases, "rank" if scaling == "rank" else "zscore"))

    def moments(block: Cases) -> tuple[Floats, Floats]:
        vectors = plain.vectors(plain.schema.encoded(block))
        return vectors.sum(axis=1), vectors @ vectors.T

    blocks = list(cases.blocks(_CELLS_A_BLOCK // max(width, 20)))
    sums, products = np.zeros(width), np.zeros((width, width))
    for block_sums, block_products in map(moments, blocks) if len(blocks) == 1 else map_on_cores(moments, blocks):
        sums += block_sums
        products += block_products
    variances, axes = np.linalg.eigh((products - np.outer(sums, sums) / rows) / max(rows - 1, 1))
    kept = variances > 1e-10 * max(variances.max(), 1e-3)
    if kept.sum() >= rows - 1:
        raise NotApplicable("With no more rows than columns, it puts all rows equally far apart.")
    if not kept.any():
        raise NotApplicable("No column varies.")
    return replace(plain, linear_map=np.ascontiguousarray((axes[:, kept] / np.sqrt(variances[kept])).T))


def _linear(cases: Cases, name: str, scaling: str, power: float = 1) -> ColumnMeasure:
    """Σ δ, with each column's difference as a metric of this power takes it."""
    schema, scales = schema_of(cases), scales_of(cases, scaling)
    factors: Floats = np.array([1.0 if scaling == "rank" else column.factor for column in schema.columns])
    weights = 1 / (factors * [scale.spread for scale in scales] * _units(schema))
    formula = Formula(*schema.differences(power), weights, 1)
    return ColumnMeasure(name, schema, scales, factors, formula)


def _units(schema: Schema) -> Floats:
    return np.array([column.unit for column in schema.columns])


def _vector_width(cases: Cases) -> int:
    columns = schema_of(cases).columns
    if (indicators := sum(len(column.labels) for column in columns)) > MOST_INDICATORS:
        widest = max(columns, key=lambda column: len(column.labels))
        raise NotApplicable(
            f"It needs a coordinate for each of {indicators:,} categories, and the limit is {MOST_INDICATORS:,}. "
            f"Leave out {widest.name!r} to use it."
        )
    return sum(len(column.coordinate_names) for column in columns)


@dataclass(frozen=True)
class Metric:
    about: str
    fit: Callable[..., EncodedMeasure]


METRICS = {
    "euclidean": Metric("the straight-line distance", partial(minkowski, p=2)),
    "manhattan": Metric("the sum of the differences in each column", partial(minkowski, p=1)),
    "chebyshev": Metric("the largest difference in any column", partial(minkowski, p=np.inf)),
    "minkowski": Metric("a distance between Euclidean and Chebyshev, which stresses large differences", minkowski),
    "cosine": Metric("the angle between two rows, whatever their size", cosine),
    "correlation": Metric("whether two rows rise and fall in the same columns", correlation),
    "canberra": Metric("the sum of the differences, each relative to the values' size", canberra),
    "mahalanobis": Metric("the straight-line distance once correlations between columns are removed", mahalanobis),
    "hamming": Metric("the share of columns that differ at all", hamming),
    "gower": Metric("the mean difference, with each column's range counted as 1", gower),
}
