"""A column of free text, compared by the cosine between TF-IDF vectors or between a sentence model's vectors."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.kinds import compound_kinds, with_any_texts
from coat_core.errors import counted
from coat_core.fields import Field, Record
from coat_core.measures.columns.base import Column, checksums, fitting_sample
from coat_core.measures.sentences import MOST_REMEMBERED, is_ready, model_named_in, sentence_model
from coat_core.measures.space import ColumnSpace, Space
from coat_core.measures.tfidf import Tfidf
from coat_core.parallel import Progress


@dataclass(frozen=True, eq=False)
class TextColumn(Column):
    """`tfidf` is None under a sentence model, which learns nothing from the rows."""

    tfidf: Tfidf | None = None
    revision: str = ""
    """That of the sentence model, if it was on the machine when the column was fitted."""

    kind = "text"
    content = "texts"
    compound = True
    descriptions: ClassVar = {
        "characters": "the runs of two to four characters that two texts share, with rare ones counting most",
        "words": "the words that two texts share, with rare ones counting most",
        "word-pairs": "the words and pairs of words that two texts share, with rare ones counting most",
    }
    comparisons: ClassVar = dict.fromkeys(descriptions)
    gap_rule = "A missing text counts as an empty one."

    @property
    def file_version(self) -> int:  # type: ignore[override]
        return 3 if self.revision else 2

    @classmethod
    def about(cls, measure: str) -> str | None:
        if model := model_named_in(measure):
            return f"how close two texts are in meaning, by the sentence model {model}"
        return super().about(measure)

    @classmethod
    def choosing(cls, frame: pd.DataFrame) -> pd.DataFrame:
        return with_any_texts(frame)

    def fit(self, cells: pd.Series) -> Self:
        if self._model:
            return replace(self, revision=sentence_model(self._model).revision if is_ready(self._model) else "")
        return replace(self, tfidf=Tfidf.fit(self.comparison, texts_of(fitting_sample(cells))))

    def encode(self, cells: pd.Series) -> Floats:
        return checksums(text.strip().encode() for text in texts_of(cells))

    def space(self, cells: pd.Series) -> Space:
        if self.tfidf:
            return self.tfidf.space(texts_of(cells))
        return ColumnSpace.of_directions(sentence_model(self._model).embed(texts_of(cells)).T)

    @property
    def coordinate_names(self) -> list[str]:
        width = 0 if self.tfidf else sentence_model(self._model).width + 1
        return [f"{self.name} {number + 1}" for number in range(width)]

    def remarks_on(self, cells: pd.Series) -> list[str]:
        if self.tfidf or not is_ready(self._model):
            return []
        model = sentence_model(self._model)
        remarks = []
        if self.revision not in ("", model.revision):
            remarks.append(
                f"This measure was made with revision {self.revision} of the sentence model {self._model!r}, but this "
                f"machine has revision {model.revision}. Distances between texts may differ, so check its score again."
            )
        if model.assumes_mean:
            remarks.append(f"The model {self._model!r} does not say how to pool its tokens, so their mean is taken.")
        if long := model.count_cut_short(texts_of(cells)):
            remarks.append(
                f"The sentence model reads only a text's first {model.settings.most_tokens} words or parts of words, "
                f"which cuts {counted(long, 'text')} in {self.name!r} short."
            )
        return remarks

    def record(self) -> Record:
        if not self.tfidf:
            return {"revision": self.revision} if self.revision else {}
        return {"texts": self.tfidf.texts, "terms": list(self.tfidf.terms), "holders": self.tfidf.holders.tolist()}

    def read(self, record: Field) -> Self:
        if self._model:
            revision = record.get("revision")
            return replace(self, revision=revision.text() if revision else "")
        texts, terms = record["texts"].whole(1), record["terms"].distinct_texts(or_empty=True)
        holders = np.array([count.whole(1, texts) for count in record["holders"].each(len(terms))], np.int64)
        return replace(self, tfidf=Tfidf(self.comparison, terms, holders, texts))

    @property
    def _model(self) -> str:
        return model_named_in(self.comparison) or ""


def embed_ahead(X: pd.DataFrame, measure: str, progress: Progress | None = None) -> object:
    """Let a sentence measure's model read the text features now, with progress, unless they are too many.

    It remembers them for at least as long as the caller holds the result.
    """
    columns = [X.iloc[:, position] for position, kind in compound_kinds(X).items() if kind == "text"]
    if len(columns) * len(X) > MOST_REMEMBERED:
        return None
    texts = [text for column in columns for text in texts_of(column)]
    return sentence_model(str(model_named_in(measure))).read_ahead(texts, progress)


def texts_of(cells: pd.Series) -> list[str]:
    """Each cell as valid Unicode text, which is empty for a gap."""
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return ["" if missing else str(cell).encode(errors="replace").decode() for cell, missing in pairs]
