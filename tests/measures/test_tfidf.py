from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from coat_core.measures.tfidf import ANALYSERS, Tfidf
from coat_core.measures.words import fold, shared_words, words_of

TEXTS = [
    "the cat sat on the mat",
    "The CAT sat on the mat",
    "the dog sat",
    "a dog, a dog and a cat!",
    "Собака спит на коврике",
    "собака лает",
    "猫在垫子上",
    "猫在睡觉",
    "बिल्ली सो रही है",
    "बिल्ली खा रही है",
    "แมวนอนบนเสื่อ",
    "\0 nul \0byte",
]


def terms_of(analyser, text):
    words, chunks = words_of(text), [f" {chunk} " for chunk in fold(text).split()]
    return {
        "words": words,
        "word-pairs": words + [" ".join(words[i : i + 2]) for i in range(len(words) - 1)],
        "characters": [c[i:j] for c in chunks for i in range(len(c)) for j in range(i + 2, min(i + 4, len(c)) + 1)],
    }[analyser]


def all_distances(space, source=None):
    return space.distances(np.arange(len(source or space)), source)


@pytest.mark.parametrize("analyser", ANALYSERS)
def test_distances_are_those_of_scikit_learn_and_exactly_symmetric(analyser):
    vectors = TfidfVectorizer(analyzer=lambda text: terms_of(analyser, text), sublinear_tf=True).fit_transform(TEXTS)
    found = all_distances(Tfidf.fit(analyser, TEXTS).space(TEXTS))
    np.testing.assert_allclose(found, 1 - (vectors @ vectors.T).toarray(), atol=1e-12)
    assert (found == found.T).all() and not found.diagonal().any() and found[0, 1] == 0


@pytest.mark.parametrize("analyser", ANALYSERS)
def test_a_text_is_placed_alike_in_any_batch(analyser):
    tfidf, picked = Tfidf.fit(analyser, TEXTS[:6]), np.array([9, 2, 2, 7])
    whole = tfidf.space(TEXTS)
    expected = all_distances(whole)
    assert (all_distances(whole, tfidf.space([TEXTS[i] for i in picked])) == expected[picked]).all()
    assert (all_distances(whole.take(picked)) == expected[np.ix_(picked, picked)]).all()
    assert expected[8, 9] < 1  # They share only terms that the training texts lack.


@pytest.mark.parametrize("analyser", ANALYSERS)
def test_empty_texts_match_only_each_other(analyser):
    texts = ["", "  ", "cat"]
    tfidf = Tfidf.fit(analyser, texts)
    assert all_distances(tfidf.space(texts)).tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    assert len(tfidf.space([])) == 0


def test_terms_of_one_text_are_not_kept():
    holders = Counter(word for text in TEXTS for word in set(words_of(text)))
    assert set(Tfidf.fit("words", TEXTS).terms) == {word for word in holders if holders[word] > 1}


def test_words_keep_their_marks_and_shared_ones_are_found_in_place():
    assert words_of("बिल्ली है, 猫在 l’Été") == ["बिल्ली", "है", "猫", "在", "l'été"]
    assert shared_words("The cat's mat.", "a MAT, the") == [
        ("The", True),
        (" cat's ", False),
        ("mat", True),
        (".", False),
    ]
