"""Texts as sparse TF-IDF vectors, and the cosine distance between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from coat_core.arrays import Floats, Integers
from coat_core.jit import kernel
from coat_core.measures.space import Space
from coat_core.measures.words import fold, words_of

_GRAM_LENGTHS = (2, 3, 4)
_TERM_IDS = 1 << 62
_NOISE = 1e-12  # The cosine of a vector with itself misses 1 by less than this.
_NO_TERM = ""  # An empty text holds only this term, so it is at 0 from other empty texts and at 1 from the rest.


def _words_and_pairs(text: str) -> list[str]:
    words = words_of(text)
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def _character_grams(chunk: str) -> list[str]:
    padded = f" {chunk} "
    return [padded[start : start + length] for length in _GRAM_LENGTHS for start in range(len(padded) - length + 1)]


@dataclass(frozen=True)
class Analyser:
    """`split` cuts a text into tokens, and `expand` cuts each distinct token into terms, if it is not one itself."""

    split: Callable[[str], list[str]]
    expand: Callable[[str], list[str]] | None = None

    def count(self, texts: Sequence[str]) -> tuple[sparse.csr_array, np.ndarray]:
        """A texts × terms matrix of counts, and its terms."""
        counts, tokens = _count([self.split(text) for text in texts])
        if self.expand is None:
            return counts, tokens
        terms_of_tokens, terms = _count([self.expand(token) if token else [] for token in tokens])
        return counts @ terms_of_tokens, terms


# A saved measure names its analyser, so none of these can change without a new version of the measure file.
ANALYSERS = {
    "words": Analyser(words_of),
    "word-pairs": Analyser(_words_and_pairs),
    "characters": Analyser(lambda text: fold(text).split(), _character_grams),
}


@dataclass(frozen=True, eq=False)
class Tfidf:
    """`holders[i]` of the `texts` training texts hold `terms[i]`. Any other term counts as held by one text.

    A term that occurs c times in a text weighs (1 + ln c) · (1 + ln((1 + texts) / (1 + holders))). Terms of one text
    are not listed, so a new text is weighed as a training text is, and a saved measure holds no one-off word.
    """

    analyser: str
    terms: Sequence[str]
    holders: Integers
    texts: int

    @classmethod
    def fit(cls, analyser: str, texts: Sequence[str]) -> "Tfidf":
        counts, terms = ANALYSERS[analyser].count(texts)
        holders = np.bincount(counts.indices, minlength=len(terms))
        return cls(analyser, terms[holders > 1].tolist(), holders[holders > 1], len(texts))

    def space(self, texts: Sequence[str]) -> "SparseSpace":
        counts, terms = ANALYSERS[self.analyser].count(texts)
        ids = _term_ids(terms)
        holders = np.append(self.holders, 1)[self._listed.get_indexer(ids)]
        rarity = 1 + np.log((1 + self.texts) / (1 + holders))
        weights = (1 + np.log(counts.data)) * rarity[counts.indices]
        return SparseSpace.of(sparse.csr_array((weights, ids[counts.indices], counts.indptr), (len(texts), _TERM_IDS)))

    @cached_property
    def _listed(self) -> pd.Index:
        return pd.Index(_term_ids(np.array(self.terms, dtype=object)))


@dataclass(frozen=True, eq=False)
class SparseSpace(Space):
    """1 − cosine between the unit rows of `vectors`.

    Each row's terms are sorted, so a pair's products are added in one order, and d(x, y) = d(y, x) to the last bit.
    """

    vectors: sparse.csr_array

    @classmethod
    def of(cls, vectors: sparse.csr_array) -> Self:
        """From rows of any length above 0, which it changes in place."""
        vectors.sum_duplicates()
        lengths = np.sqrt(np.add.reduceat(vectors.data**2, vectors.indptr[:-1]))
        vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
        return cls(vectors)

    def __len__(self) -> int:
        return self.vectors.shape[0]

    def take(self, cases: Integers) -> Self:
        return replace(self, vectors=self.vectors[cases])

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        points = (self if source is None else source).vectors
        ids, by_term = self._inverted_index
        separations = np.zeros((len(anchors), len(self)))
        rows = points.indptr, points.indices, points.data
        _cosine_distances(np.asarray(anchors), rows, ids, (by_term.indptr, by_term.indices, by_term.data), separations)
        return separations

    @property
    def pair_seconds(self) -> float:
        holders = np.diff(self._inverted_index[1].indptr) / max(len(self), 1)
        return 1e-9 * (1 + float(holders @ holders))  # The sum is the mean number of terms that a pair shares.

    @cached_property
    def _inverted_index(self) -> tuple[Integers, sparse.csc_array]:
        """The ids of the terms that occur, in rising order, and a column of weights for each."""
        columns, ids = pd.factorize(self.vectors.indices, sort=True)
        narrow = sparse.csr_array((self.vectors.data, columns, self.vectors.indptr), shape=(len(self), len(ids)))
        return ids, narrow.tocsc()


_Compressed = tuple[Integers, Integers, Floats]


@kernel
def _cosine_distances(anchors: Integers, rows: _Compressed, ids: Integers, columns: _Compressed, out: Floats) -> None:
    (row_starts, row_terms, row_weights), (starts, cases, weights) = rows, columns
    for row, anchor in enumerate(anchors):
        cosines = out[row]
        for entry in range(row_starts[anchor], row_starts[anchor + 1]):
            column = np.searchsorted(ids, row_terms[entry])
            if column < len(ids) and ids[column] == row_terms[entry]:
                weight, span = row_weights[entry], slice(starts[column], starts[column + 1])
                holders, their_weights = cases[span], weights[span]
                for place in range(len(holders)):
                    cosines[np.uint64(holders[place])] += weight * their_weights[place]
        for case in range(len(cosines)):
            cosines[case] = 1 - cosines[case] if cosines[case] < 1 - _NOISE else 0.0


def _count(documents: list[list[str]]) -> tuple[sparse.csr_array, np.ndarray]:
    documents = [terms or [_NO_TERM] for terms in documents]
    numbers = {term: number for number, term in enumerate(dict.fromkeys(chain.from_iterable(documents)))}
    columns = np.fromiter(map(numbers.__getitem__, chain.from_iterable(documents)), np.int64)
    starts = np.cumsum([0, *map(len, documents)])
    counts = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(documents), len(numbers)))
    counts.sum_duplicates()
    return counts, np.array(list(numbers), dtype=object)


def _term_ids(terms: np.ndarray) -> Integers:
    """A term's id is its hash, so two new texts can share a term that no training text had."""
    return (pd.util.hash_array(terms, categorize=False) % np.uint64(_TERM_IDS)).astype(np.int64)
