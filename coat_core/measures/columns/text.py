"""A column of free text, compared by the cosine between TF-IDF vectors or between a sentence model's vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.cases.kinds import compound_kinds
from coat_core.errors import counted
from coat_core.measures.columns.compound import CompoundColumn, fitting_sample
from coat_core.measures.file.fields import Field, Record
from coat_core.measures.sentences import MOST_REMEMBERED, MOST_TOKENS, model_named_in, sentence_model
from coat_core.measures.space import ColumnSpace, Space
from coat_core.measures.tfidf import Tfidf
from coat_core.parallel import Progress

_CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True, eq=False)
class TextColumn(CompoundColumn):
    """`tfidf` is None under a sentence model, which learns nothing from the rows and is loaded only when used."""

    tfidf: Tfidf | None = None

    kind = "text"
    content = "texts"
    comparisons: ClassVar = {
        "characters": "the runs of two to four characters that two texts share, with rare ones counting most",
        "words": "the words that two texts share, with rare ones counting most",
        "word-pairs": "the words and pairs of words that two texts share, with rare ones counting most",
    }
    gap_rule = "A missing text counts as an empty one."

    @classmethod
    def about(cls, comparison: str) -> str | None:
        if model := model_named_in(comparison):
            return f"how close two texts are in meaning, by the sentence model {model}"
        return super().about(comparison)

    @classmethod
    def fit(cls, name: Any, position: int, cells: pd.Series, comparison: str) -> Self:
        tfidf = None if model_named_in(comparison) else Tfidf.fit(comparison, texts_of(fitting_sample(cells)))
        return cls(name, position, int(cells.isna().sum()), comparison, tfidf)

    def space(self, cells: pd.Series) -> Space:
        if self.tfidf:
            return self.tfidf.space(texts_of(cells))
        return ColumnSpace.of_directions(sentence_model(self._model).embed(texts_of(cells)).T)

    def contents(self, cells: pd.Series) -> Iterator[bytes]:
        return (text.strip().encode() for text in texts_of(cells))

    @property
    def coordinate_count(self) -> int:
        return 0 if self.tfidf else sentence_model(self._model).width + 1

    def remarks(self, cells: pd.Series) -> list[str]:
        if self.tfidf or not (long := sum(len(text) > _CHARACTERS_A_TOKEN * MOST_TOKENS for text in texts_of(cells))):
            return []
        return [
            f"The sentence model reads only a text's first {MOST_TOKENS} words or parts of words, which cuts about "
            f"{counted(long, 'text')} in {self.name!r} short."
        ]

    def record(self) -> Record:
        if not self.tfidf:
            return {}
        return {"texts": self.tfidf.texts, "terms": list(self.tfidf.terms), "holders": self.tfidf.holders.tolist()}

    @classmethod
    def read(cls, name: Any, position: int, gaps: int, comparison: str, record: Field) -> Self:
        if model_named_in(comparison):
            return cls(name, position, gaps, comparison)
        texts, terms = record["texts"].whole(1), [term.text() for term in record["terms"].each()]
        if len(set(terms)) < len(terms):
            record["terms"].refuse("a list that holds each term once")
        holders = np.array([count.whole(1, texts) for count in record["holders"].each(len(terms))], np.int64)
        return cls(name, position, gaps, comparison, Tfidf(comparison, terms, holders, texts))

    @property
    def _model(self) -> str:
        return str(model_named_in(self.comparison))


def embed_ahead(X: pd.DataFrame, measure: str, progress: Progress | None = None) -> None:
    """Let a sentence measure's model read the text features now, with progress. It remembers them, unless too many."""
    columns = [X.iloc[:, position] for position, kind in compound_kinds(X).items() if kind == "text"]
    if len(columns) * len(X) <= MOST_REMEMBERED:
        sentence_model(str(model_named_in(measure))).embed(
            [text for each in columns for text in texts_of(each)], progress
        )


def texts_of(cells: pd.Series) -> list[str]:
    """Each cell as valid Unicode text, which is empty for a gap."""
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return ["" if missing else str(cell).encode(errors="replace").decode() for cell, missing in pairs]
