"""The seven scores of the HCBR slides."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import matthews_corrcoef, multilabel_confusion_matrix

from coat_core.errors import unknown_name

SCORES = {
    "Accuracy": "the share of all cases answered rightly",
    "Recall": "the share of the positive cases that are found",
    "Specificity": "the share of the negative cases that are answered negative",
    "Precision": "the share of the positive answers that are right",
    "Negative predictive value": "the share of the negative answers that are right",
    "F1": "the harmonic mean of precision and recall",
    "Matthews": "the correlation of answers and truth, from −1 to 1, where guessing scores 0",
}


def seven_scores(truth: Any, answers: Any, *, positive: Any = None) -> pd.Series:
    """Score answers with one class as the `positive` one or, given none, as the mean over each class in that role.

    Accuracy and Matthews always cover all classes. A share of nothing, such as the precision of no answers, is 0.
    """
    both = np.concatenate([np.asarray(truth, dtype=object), np.asarray(answers, dtype=object)])
    codes, classes = pd.factorize(both)
    true, answered = np.split(codes, 2)
    (passed_over, false_alarms), (misses, hits) = multilabel_confusion_matrix(true, answered).transpose(1, 2, 0)
    shares = [
        (hits, hits + misses),
        (passed_over, passed_over + false_alarms),
        (hits, hits + false_alarms),
        (passed_over, passed_over + misses),
        (2 * hits, 2 * hits + misses + false_alarms),
    ]
    if positive is not None and positive not in classes.tolist():
        raise unknown_name("class", positive, classes)
    chosen = hits + misses > 0 if positive is None else classes == positive
    by_class = [np.mean((part / np.maximum(whole, 1))[chosen]) for part, whole in shares]
    matthews = matthews_corrcoef(true, answered) if len(classes) > 1 else 0.0
    return pd.Series([hits.sum() / len(true), *by_class, matthews], index=list(SCORES))


def score_table(truth: Any, answers: pd.DataFrame, *, positive: Any = None) -> pd.DataFrame:
    """The seven scores, a row for each method's column of answers."""
    return pd.DataFrame({method: seven_scores(truth, given, positive=positive) for method, given in answers.items()}).T
