"""HCBR beside CoAT, nearest neighbours and logistic regression, all given the same atoms and the same folds."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import Split
from coat_core.experiments.hcbr.study import Study
from coat_core.experiments.validation import best_guess, can_train, neighbours_predict, paper_predict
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

    def answer(split: Split) -> np.ndarray:
        model = study.fit(split.train)
        train, new = study.cases.take(split.train), X.iloc[split.test]
        answers = np.empty((len(new), len(RIVALS) + 2), object)
        answers[:, 0] = model.predict(new)
        answers[:, 1:] = best_guess(train.outcomes)
        if can_train(train.outcomes):
            codes = _rival_codes(model.incidence(train.X), train, model.incidence(new))
            answers[:, 1:-1] = outcome.levels[np.column_stack(codes)]
        return answers

    answers = study.in_order(study.in_folds(answer, progress))
    return pd.DataFrame(answers, X.index[study.tested], ["HCBR", *RIVALS, BASELINE])


def _rival_codes(atoms: sparse.csr_array, train: Cases, new_atoms: sparse.csr_array) -> list[np.ndarray]:
    known = train.outcomes
    within, to_new = jaccard_distances(atoms, atoms), jaccard_distances(new_atoms, atoms)
    calibrated = CoATClassifier("precomputed", outcome="class", class_weight=None)  # The rivals weigh no class either.
    units = train.structure.units
    calibrated.fit(within, known.codes, groups=units if units is not None and np.ptp(units) else None)
    coded = Outcome("class", known.codes, np.arange(len(known.levels)))
    measure = fit_measure("precomputed", cases := as_cases(within))
    space, queries = measure.space_of(cases), measure.space(to_new)
    return [
        calibrated.predict(to_new),
        paper_predict(space, coded, queries),
        neighbours_predict(space, coded, queries),
        LogisticRegression(max_iter=1000).fit(atoms, known.codes).predict(new_atoms),
    ]


def jaccard_distances(cases: sparse.csr_array, others: sparse.csr_array) -> Floats:
    """The share of two cases' atoms that only one of them holds. Two empty cases are at 0."""
    shared = (cases @ others.T).toarray()
    either = cases.sum(axis=1)[:, None] + others.sum(axis=1) - shared
    return (either - shared) / np.maximum(either, 1)
