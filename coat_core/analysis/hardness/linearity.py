"""How well a flat boundary, or a linear fit, explains the outcome. `points` are rows × columns of numbers."""

import numpy as np

from coat_core.analysis.hardness.features import class_means, standard_scores
from coat_core.analysis.hardness.interpolation import Between, between_classmates
from coat_core.arrays import Flags, Floats


def pair_linearity(points: Floats, second: Flags, rng: np.random.Generator) -> dict[str, float]:
    """L1 to L3 for the rows of two classes, of which `second` marks one."""
    from sklearn.svm import LinearSVC  # Slow to import, and most starts never need it.

    scores = standard_scores(points)
    decisions = LinearSVC(dual=False).fit(scores, second).decision_function(scores)
    wrong = (decisions > 0) != second
    error = np.abs(decisions[wrong]).sum() / len(points)
    between = between_classmates(second.astype(np.int64), rng)
    return {
        "L1": float(error / (1 + error)),
        "L2": float(wrong.mean()),
        "L3": float(np.mean((between.of(decisions) > 0) != second)),
    }


def linear_fit_errors(components: Floats, targets: Floats, between: Between) -> dict[str, float]:
    """rL1 to rL3. `components` are the rows' principal components: centred, and at right angles to each other."""
    residuals = targets - targets.mean() - components @ (targets @ components / (components**2).sum(axis=0))
    return {
        "rL1": float(np.abs(residuals).mean()),
        "rL2": float(np.mean(residuals**2)),
        "rL3": float(np.mean(between.of(residuals) ** 2)),
    }


def straight_answers(train: Floats, targets: Floats, test: Floats, classes: bool, balanced: bool = False) -> Floats:
    """Predict from principal components: by Fisher's linear discriminant for class codes, else by least squares.

    Both are shrunk a little, so that they work with more columns than rows, and with a column that gives the answer.
    If `balanced`, all classes are taken to be equally likely.
    """
    ridge = np.eye(train.shape[1]) * max(train.shape[1], 1)
    if not classes:
        centre, centred = train.mean(axis=0), train - train.mean(axis=0)
        slopes = np.linalg.solve(centred.T @ centred + ridge, targets @ centred)
        return np.asarray(targets.mean() + (test - centre) @ slopes)
    present, codes, sizes = np.unique(targets, return_inverse=True, return_counts=True)
    means = class_means(train, codes)
    within = train - means[codes]
    weights = np.linalg.solve((within.T @ within + ridge) / len(train), means.T)
    priors = 0.0 if balanced else np.log(sizes)
    return np.asarray(present[(test @ weights - (means.T * weights).sum(axis=0) / 2 + priors).argmax(axis=1)])
