"""How well a flat boundary, or a linear fit, explains the outcome. `points` are rows × columns of numbers."""

import numpy as np

from coat_core.analysis.hardness.features import NO_VARIANCE, class_means
from coat_core.analysis.hardness.interpolation import Between, between_classmates
from coat_core.arrays import Flags, Floats


def standard_scores(points: Floats) -> Floats:
    """Each column as z-scores. One that never varies is all 0."""
    shifted = points - points[0]  # A constant column is now exactly 0, which subtracting its mean would not ensure.
    shifted /= np.where((widest := np.abs(shifted).max(axis=0)) > 0, widest, 1.0)  # Squares cannot overflow now.
    shifted -= shifted.mean(axis=0)
    return np.asarray(shifted / np.where(widest > 0, shifted.std(axis=0), 1.0))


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


def principal_components(points: Floats) -> Floats:
    """Rows × components of the z-scores, the largest first, without those that hold only rounding error."""
    scores = standard_scores(points)
    wide = scores.shape[1] > len(scores)
    variances, axes = np.linalg.eigh(scores @ scores.T if wide else scores.T @ scores)
    kept = np.flatnonzero(variances > NO_VARIANCE * variances[-1])[::-1]
    return np.asarray(axes[:, kept] * np.sqrt(variances[kept]) if wide else scores @ axes[:, kept])


def straight_answers(train: Floats, targets: Floats, test: Floats, classes: bool) -> Floats:
    """Predict from principal components: by Fisher's linear discriminant for class codes, else by least squares.

    Both are shrunk a little, so that they work with more columns than rows, and with a column that gives the answer.
    """
    ridge = np.eye(train.shape[1]) * max(train.shape[1], 1)
    if not classes:
        centre, centred = train.mean(axis=0), train - train.mean(axis=0)
        return np.asarray(
            targets.mean() + (test - centre) @ np.linalg.solve(centred.T @ centred + ridge, targets @ centred)
        )
    present, codes, sizes = np.unique(targets, return_inverse=True, return_counts=True)
    means = class_means(train, codes)
    within = train - means[codes]
    weights = np.linalg.solve((within.T @ within + ridge) / len(train), means.T)
    return np.asarray(present[(test @ weights - (means.T * weights).sum(axis=0) / 2 + np.log(sizes)).argmax(axis=1)])
