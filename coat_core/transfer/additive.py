"""A measure that compares rows by an additive score of the outcome (ours)."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import RidgeCV

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.measures.columns.categorical import commonest, indicators
from coat_core.measures.columns.schema import Schema, scales_of, schema_of
from coat_core.measures.kinds.base import EncodedMeasure
from coat_core.measures.scalings import Scale
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.transfer.weighting import outcome_vectors

_MOST_TERMS = 1_000
_CELLS_AT_A_TIME = 4_000_000
_ALWAYS_KEPT, _FEWEST_IN_THE_TAIL = 100, 5
_FARTHEST_Z = 4.0
_BENDS = np.linspace(0, 1, 6)
_PENALTIES = np.logspace(-2, 4, 13)


@dataclass(frozen=True, eq=False)
class AdditiveMeasure(EncodedMeasure):
    """The distance between two rows' scores. A score adds a broken line of each number and a value a category."""

    name: str
    schema: Schema
    ranks: tuple[Scale, ...]
    zscores: tuple[Scale, ...]
    categories: tuple[Integers, ...]
    loadings: Floats

    def terms(self, encoded: Floats) -> Floats:
        """Terms × rows. A wide table gets straight lines only."""
        parts, bends = [], _BENDS[:, None] if len(encoded) * (len(_BENDS) + 1) <= _MOST_TERMS else np.zeros((0, 1))
        for column, cells in enumerate(self.schema.filled(encoded)):
            if self.schema.categorical[column]:
                parts.append(indicators(cells, self.categories[column]))
            else:
                parts.append(np.clip(self.zscores[column](cells), -_FARTHEST_Z, _FARTHEST_Z)[None])
                parts.append(np.maximum(1 - np.abs(self.ranks[column](cells) - bends) / _BENDS[1], 0))
        return np.concatenate(parts)

    def place(self, encoded: Floats) -> ColumnSpace:
        step = max(_CELLS_AT_A_TIME // self.loadings.shape[1], 1)
        blocks = (encoded[:, start : start + step] for start in range(0, encoded.shape[1], step))
        scores = np.hstack([self.loadings @ self.terms(block) for block in blocks])
        return ColumnSpace(scores, Formula.euclidean(len(scores), noise=1e-20))


def blank_additive(cases: Cases) -> AdditiveMeasure:
    """The terms, without loadings. If there are too many categories, each column keeps its commonest."""
    schema = schema_of(cases)
    most = max(_MOST_TERMS // max(int(schema.categorical.sum()), 1), 4)
    categories = tuple(
        _commonest(cells)[:most] if categorical else np.zeros(0, np.int64)
        for cells, categorical in zip(schema.filled(schema.encoded(cases)), schema.categorical, strict=True)
    )
    scales = scales_of(cases, "rank"), scales_of(cases, "zscore")
    return AdditiveMeasure("additive score", schema, *scales, categories, np.zeros((0, 0)))


def _commonest(codes: Floats) -> Integers:
    """A long tail of rare categories is left out: the penalty would silence it, after a slow fit."""
    found, counts = commonest(codes)
    return found[: max(_ALWAYS_KEPT, int((counts >= _FEWEST_IN_THE_TAIL).sum()))]


def fit_additive(blank: AdditiveMeasure, cases: Cases) -> AdditiveMeasure:
    """Ridge regression, with the penalty of the lowest leave-one-out error. The cases must come in random order."""
    encoded, outcome = blank.schema.encoded(cases), cases.outcomes
    used = max(_CELLS_AT_A_TIME // len(blank.terms(encoded[:, :1])), 100)
    ridge = RidgeCV(_PENALTIES).fit(blank.terms(encoded[:, :used]).T, outcome_vectors(outcome)[:used])
    return replace(blank, loadings=np.atleast_2d(ridge.coef_))
