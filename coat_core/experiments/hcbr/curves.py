"""Held-out accuracy against how often HCBR answers, how long it trains and how much it trains on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.splits import Split
from coat_core.experiments.hcbr.study import Study
from coat_core.hcbr.rules import clears_thresholds
from coat_core.parallel import Progress

PASSES = (0, 1, 2, 3, 5, 10, 20, 30)
_SIZES = 7
_FEWEST_ROWS = 10
_QUANTILES = np.linspace(0.025, 0.95, 38)


def accuracy_by_coverage(answers: pd.DataFrame) -> pd.DataFrame:
    """Raise one `setting` to each `threshold`: the share of the cases still answered, and the accuracy on those.

    `answers` come from `held_out_answers`. min_share and min_support are rule R2's; a threshold on the margin is ours.
    """
    rows = []
    for setting, values in _confidence(answers).items():
        for threshold in np.unique([0, *np.quantile(values, _QUANTILES)]):
            if (kept := answered(answers, setting, threshold)).any():
                rows.append((setting, threshold, kept.mean(), answers["right"][kept].mean()))
    return pd.DataFrame(rows, columns=["setting", "threshold", "coverage", "accuracy"])


def answered(answers: pd.DataFrame, setting: str, threshold: float) -> Flags:
    """Which of the `held_out_answers` HCBR still gives, with this setting at this threshold."""
    support, margin = answers["support"].to_numpy(), answers["margin"].to_numpy()
    limits = (0, threshold) if setting == "min_share" else (threshold, 0)
    sure = margin > threshold if setting == "margin" else clears_thresholds(support, margin, *limits)
    return np.asarray(sure | answers["remembered"].to_numpy())


def _confidence(answers: pd.DataFrame) -> dict[str, Floats]:
    support, margin = answers["support"].to_numpy(), answers["margin"].to_numpy()
    both = 2 * support - margin
    share = np.divide(support, both, out=np.full(len(both), 0.5), where=both > 0)
    return {"min_share": share.clip(0, 1), "min_support": support.clip(0), "margin": margin}


def accuracy_by_passes(study: Study, passes: Sequence[int] = PASSES, progress: Progress | None = None) -> pd.DataFrame:
    """Accuracy on `held_out` and on `training` rows after each number of passes, with the memory off."""

    def score_passes(split: Split) -> pd.DataFrame:
        train, test = split
        atoms, labels = _atoms(study, train), study.labels
        rows = []
        for count in passes:
            model = clone(study.model).set_params(passes=count, memory=False).fit(atoms[train], labels[train])
            right = model.predict(atoms) == labels
            rows.append((count, len(test), right[test].mean(), right[train].mean()))
        return pd.DataFrame(rows, columns=["passes", "tested", "held_out", "training"])

    return _over_folds(study.in_folds(score_passes, progress), "passes")


def accuracy_by_size(study: Study, progress: Progress | None = None) -> pd.DataFrame:
    """Accuracy on `held_out` rows after training on growing random parts of each fold's training `rows`.

    The bins are those of the fold's whole training part.
    """
    most = min(len(train) for train, _ in study.folds)
    sizes = np.unique(np.geomspace(min(_FEWEST_ROWS, most), most, _SIZES).round().astype(int))

    def score_sizes(split: Split) -> pd.DataFrame:
        train, test = split
        atoms = _atoms(study, train)
        shuffled = np.random.default_rng([study.seed, test[0]]).permutation(train)
        filled = np.diff(atoms.indptr) > 0
        shuffled = np.roll(shuffled, -filled[shuffled].argmax())  # Empty cases alone cannot be trained on.
        rows = []
        for size in sizes:
            part = np.sort(shuffled[:size])
            answers = clone(study.model).fit(atoms[part], study.labels[part]).predict(atoms[test])
            rows.append((size, len(test), np.mean(answers == study.labels[test])))
        return pd.DataFrame(rows, columns=["rows", "tested", "held_out"])

    return _over_folds(study.in_folds(score_sizes, progress), "rows")


def _atoms(study: Study, train: Integers) -> sparse.csr_array:
    """Every row's atoms, as a fold reads them. Reading a wide table takes far longer than training on it."""
    return study.fit(train).incidence(study.cases.X)


def _over_folds(by_fold: list[pd.DataFrame], by: str) -> pd.DataFrame:
    """Weigh the folds by their size, and add the `deviation` of held-out accuracy among them."""
    scores = pd.concat(by_fold, ignore_index=True)
    groups = scores.groupby(by)
    weights = scores["tested"] / groups["tested"].transform("sum")
    means = scores.drop(columns=[by, "tested"]).mul(weights, axis=0).groupby(scores[by]).sum()
    return means.assign(deviation=groups["held_out"].std()).reset_index()
