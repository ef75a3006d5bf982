"""A column of categories, which are equal or not. This file owns the one-hot encoding."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.labels import distinct_labels, factorize, label_of
from coat_core.fields import Field, Record
from coat_core.measures.columns.base import Column
from coat_core.measures.columns.contrasts import MOST_CONTRASTS, Contrast
from coat_core.measures.scalings import Scale
from coat_core.tables.values.labels import fold

_GAP_LABEL = "(missing)"
_MOST_TICKS = 20


@dataclass(frozen=True, eq=False)
class CategoricalColumn(Column):
    """Categories are matched by their text and coded by their place. Gaps share the code after the last."""

    categories: tuple[str, ...] = ()

    kind = "categorical"
    content = "categories"
    cap = 1.0
    comparisons: ClassVar = {"equal": None, "ordered": "order", "cyclic": "order", "table": "pairs"}

    def fit(self, cells: pd.Series) -> Self | None:
        labels = distinct_labels(cells)
        return replace(self, gaps=int(pd.isna(cells.array).sum())).among(sorted(set(labels))) if labels else None

    def among(self, categories: list[str]) -> Self:
        """The same column, knowing only these categories."""
        return replace(self, categories=tuple(categories), fill=float(len(categories)))

    def encode(self, cells: pd.Series) -> Floats:
        if isinstance(cells.dtype, pd.CategoricalDtype):  # It has codes already.
            codes, labels = cells.array.codes, list(map(label_of, cells.dtype.categories.tolist()))
        else:
            codes, labels = factorize(cells)
        # An unseen category equals only itself. Its code comes from its text, so it is the same in every batch.
        known, first_unseen = self._codes, len(self.categories) + 1
        labels = [label if label in known else self._spellings.get(fold(label), label) for label in labels]
        by_label = [known.get(label, first_unseen + zlib.crc32(label.encode(errors="replace"))) for label in labels]
        return np.array([*by_label, np.nan]).take(codes)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {label: code for code, label in enumerate(self.categories)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The categories by their folded text, unless training told several apart only by case or spaces."""
        uses = Counter(map(fold, self.categories))
        return {fold(label): label for label in self.categories if uses[fold(label)] == 1}

    def remarks_on(self, cells: pd.Series) -> list[str]:
        others = [label for label in factorize(cells)[1] if label not in self._codes]
        read = [f"{label!r} as {known!r}" for label in others if (known := self._spellings.get(fold(label)))]
        return [f"In {self.name!r}, case and spaces are ignored, to read {', '.join(read[:5])}."] * bool(read)

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.categories, _GAP_LABEL) if self.gaps else self.categories

    def coordinates(self, filled: Floats, scale: Scale, height: float = 1.0) -> Floats:
        return indicators(filled, np.arange(len(self.labels))) * height

    def unseen(self, encoded: Floats) -> np.ndarray:
        return encoded > len(self.categories)

    def ticks(self, encoded: Floats) -> dict[float, str]:
        return dict(list(enumerate(self.labels))[:: -(-len(self.labels) // _MOST_TICKS)])

    def contrasts(self, encoded: Floats) -> list[Contrast]:
        """The commonest category against each of the next."""
        known = np.where(self.unseen(encoded), np.nan, encoded)
        rows = [int(np.argmax(encoded == code)) for code in commonest(known)[0][: MOST_CONTRASTS + 1]]
        labels = [self.spelled(encoded[row]) for row in rows]
        others = zip(rows[1:], labels[1:], strict=True)
        return [Contrast(f"{labels[0]} to {label}", rows[0], row) for row, label in others]

    def spelled(self, encoded: float) -> str:
        return self.categories[int(encoded)] if encoded < len(self.categories) else _GAP_LABEL

    def record(self) -> Record:
        return {"categories": list(self.categories)}

    def read(self, record: Field) -> Self:
        return self.among(record["categories"].distinct_texts())


def indicators(filled: Floats, codes: np.ndarray) -> Floats:
    """Codes × rows: 1 where the row holds that category, and else 0."""
    return (filled == codes[:, None]).astype(float)


def commonest(encoded: Floats) -> tuple[Integers, Integers]:
    """The codes that occur, the commonest first, and how often each does."""
    codes, counts = np.unique(encoded[~np.isnan(encoded)].astype(np.int64), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return codes[order], counts[order]
