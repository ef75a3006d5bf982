"""Measures by name on a table that may hold texts and vectors beside its ordinary columns. This is ours.

A name goes to the columns that it is for, and the other kinds take their usual comparison. The parts are blended.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import ordinary_columns, with_lone_texts
from coat_core.errors import InputError, NotApplicable
from coat_core.measures.columns import COLUMN_KINDS, Column
from coat_core.measures.columns.schema import compound_columns
from coat_core.measures.kinds import BlendedMeasure, CompoundMeasure, FittedMeasure
from coat_core.measures.sentences import SENTENCES, is_ready
from coat_core.measures.stock import ALL_MEASURES, DEFAULT_MEASURES, Measure

_USUAL_STOCK = "gower"
_STOCK_RIVALS = ("euclidean:zscore", "manhattan:rank")
_ROWS_FOR_SPREAD = 300


def fit_candidates(cases: Cases, sentences: str | None = None) -> list[list[FittedMeasure]]:
    """For each text or vector feature, every way to compare it. `sentences` adds that measure for texts."""
    candidates: list[list[FittedMeasure]] = []
    for position, kind in _compounds(cases).items():
        candidates.append([])
        for comparison in _comparisons(kind, sentences):
            with suppress(NotApplicable):
                candidates[-1].append(_fit_compound(cases, position, comparison))
    return candidates


def has_compounds(cases: Cases) -> bool:
    """Whether any feature holds texts or vectors."""
    return bool(_compounds(cases))


def default_measures(X: pd.DataFrame, sentences: str | None = None) -> tuple[str, ...]:
    """The measures that a ranking of these features compares, unless it is told."""
    return _names_for(X, sentences, DEFAULT_MEASURES, _STOCK_RIVALS)


def offered_measures(X: pd.DataFrame) -> tuple[str, ...]:
    """Every named measure that suits these features and needs no download."""
    sentences = SENTENCES if takes_sentences(with_lone_texts(X)) and is_ready() else None
    return _names_for(X, sentences, ALL_MEASURES, ALL_MEASURES)


def takes_sentences(X: pd.DataFrame) -> bool:
    """Whether a sentence model could compare any of these features."""
    return any(kind.about(SENTENCES) for kind in compound_columns(X).values())


def fit_named(name: str, cases: Cases) -> FittedMeasure:
    """Fit the measure with this canonical name on all the features."""
    for kind in COLUMN_KINDS.values():
        if kind.about(name) and (chosen := kind.choosing(cases.X)) is not cases.X:
            cases = replace(cases, X=chosen)
    kinds = _compounds(cases)
    taken = any(kind.about(name) for kind in kinds.values())
    stock = Measure.parse(_USUAL_STOCK) if taken else _stock(name)
    if not kinds:
        return stock.fit(cases)
    parts: list[FittedMeasure] = [stock.fit(cases)] if ordinary_columns(cases.X) else []
    for position, kind in kinds.items():
        # The name itself, or its metric, if this kind of column has such a comparison; otherwise the usual one.
        comparison = next(filter(kind.about, (name, name.partition(":")[0], *kind.comparisons)))
        remark = f"The {kind.content} in {cases.X.columns[position]!r} are compared by {kind.about(comparison)}."
        part = _fit_compound(cases, position, comparison)
        parts.append(part if comparison == name else part.remarking(remark))
    return _blend_equally(parts, cases)


def _fit_compound(cases: Cases, position: int, comparison: str) -> CompoundMeasure:
    """The result is kept with the cases, since most candidates compare a column in the same way."""
    key = "compound", position, comparison
    if key not in cases.cache:
        cases.cache[key] = CompoundMeasure.fit(cases.X, position, _compounds(cases)[position], comparison)
    return cases.cache[key]


def _blend_equally(parts: list[FittedMeasure], cases: Cases) -> FittedMeasure:
    """Weigh the parts so that their distances vary alike, and each has the same say in which rows are near."""
    if len(parts) == 1:
        return parts[0]
    sample = spread_sample(cases)
    weights = tuple(1 / spread_of(part.space_of(sample).distances(np.arange(len(sample)))) for part in parts)
    # Euclidean parts add up as squares, so that the whole still has coordinates.
    power = 2 if all(part.is_minkowski and part.minkowski_power == 2 for part in parts) else 1
    return BlendedMeasure(" + ".join(dict.fromkeys(part.name for part in parts)), tuple(parts), weights, power)


def spread_sample(cases: Cases) -> Cases:
    """Enough of the cases to tell how large a measure's distances are."""
    if "spread sample" not in cases.cache:
        cases.cache["spread sample"] = cases.take(np.random.default_rng(0).permutation(len(cases))[:_ROWS_FOR_SPREAD])
    return cases.cache["spread sample"]


def spread_of(distances: Floats) -> float:
    """How much a square matrix of distances varies. Their mean would mislead, since nearly all texts are far apart."""
    others = distances[~np.eye(len(distances), dtype=bool)]
    return float(others.std()) if len(others) and others.std() > 1e-9 * others.mean() else 1.0


def _compounds(cases: Cases) -> dict[int, type[Column]]:
    if "compounds" not in cases.cache:
        cases.cache["compounds"] = compound_columns(cases.X)
    return cases.cache["compounds"]


def _stock(name: str) -> Measure:
    try:
        return Measure.parse(name)
    except InputError:
        content = next(kind.content for kind in COLUMN_KINDS.values() if kind.about(name))
        raise NotApplicable(
            f"{name!r} compares {content}, and no feature holds any. Add such a column to them."
        ) from None


def _comparisons(kind: type[Column], sentences: str | None) -> list[str]:
    return [*kind.comparisons, *([sentences] if sentences and kind.about(sentences) else [])]


def _names_for(
    X: pd.DataFrame, sentences: str | None, alone: tuple[str, ...], beside: tuple[str, ...]
) -> tuple[str, ...]:
    """The stock measures `alone` for an ordinary table; else the columns' own, and those `beside` if any apply."""
    X = with_lone_texts(X)
    if not (kinds := compound_columns(X).values()):
        return alone
    own = [name for kind in kinds for name in _comparisons(kind, sentences)]
    return tuple(dict.fromkeys([*own, *(beside if ordinary_columns(X) else ())]))
