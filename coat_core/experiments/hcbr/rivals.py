"""HCBR beside CoAT, nearest neighbours and logistic regression, all given the same atoms and the same folds."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from coat_core.arrays import Floats
from coat_core.cases.cases import as_cases
from coat_core.cases.outcome import Outcome
from coat_core.experiments.hcbr.study import Study
from coat_core.experiments.validation import best_guess, can_train, neighbours_predict
from coat_core.inversions.counts import VOTERS
from coat_core.measures import fit_measure
from coat_core.model.estimators import CoATClassifier
from coat_core.parallel import Progress

# Distances between all pairs are held at once, so a study of rivals should keep to about this many rows.
MOST_RIVAL_ROWS = 2_000
RIVALS = ("CoAT, calibrated", "CoAT, paper's rule", f"{VOTERS}-NN", "Logistic regression")
BASELINE = "Commonest class"


def rival_answers(study: Study, progress: Progress | None = None) -> pd.DataFrame:
    """Each tested case's answer, a column a method. CoAT and k-NN use the Jaccard distance between sets of atoms."""
    X, outcome = study.cases.X, study.cases.outcomes
    answers = np.empty((len(X), len(RIVALS) + 2), object)
    for train, test in study.each_fold(progress):
        model, known = study.fit(train), outcome.take(train)
        answers[test, 0] = model.predict(X.iloc[test])
        answers[test, 1:] = best_guess(known)
        if can_train(known):
            codes = _rival_codes(model.incidence(X.iloc[train]), known, model.incidence(X.iloc[test]))
            answers[test, 1:-1] = outcome.levels[np.column_stack(codes)]
    return pd.DataFrame(answers, X.index, ["HCBR", *RIVALS, BASELINE]).iloc[study.tested]


def _rival_codes(atoms: sparse.csr_array, known: Outcome, new_atoms: sparse.csr_array) -> list[np.ndarray]:
    within, to_new = jaccard_distances(atoms, atoms), jaccard_distances(new_atoms, atoms)
    coat = [CoATClassifier("precomputed", rule=rule, outcome="class") for rule in ("calibrated", "paper")]
    coded = Outcome("class", known.codes, np.arange(len(known.levels)))
    measure = fit_measure("precomputed", cases := as_cases(within))
    return [
        *(model.fit(within, known.codes).predict(to_new) for model in coat),
        neighbours_predict(measure.space_of(cases), coded, measure.space(to_new)),
        LogisticRegression(max_iter=1000).fit(atoms, known.codes).predict(new_atoms),
    ]


def jaccard_distances(cases: sparse.csr_array, others: sparse.csr_array) -> Floats:
    """The share of two cases' atoms that only one of them holds. Two empty cases are at 0."""
    shared = (cases @ others.T).toarray()
    either = cases.sum(axis=1)[:, None] + others.sum(axis=1) - shared
    return (either - shared) / np.maximum(either, 1)
