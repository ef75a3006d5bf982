"""HCBR as a scikit-learn classifier."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from coat_core.errors import InputError, counted, listed, unknown_name
from coat_core.hcbr.atoms import DEFAULT_BINS, Atoms, Encoded
from coat_core.hcbr.case_forms import as_frame
from coat_core.hcbr.column_atoms import Bins
from coat_core.hcbr.explanation import HCBRExplanation, Reason, describe_blocks, explain_case
from coat_core.hcbr.hypergraph import Hypergraph
from coat_core.hcbr.labels import merged_classes, read_labels
from coat_core.hcbr.memory import Memory
from coat_core.hcbr.rules import Contest, with_fallbacks
from coat_core.hcbr.settings import check_settings
from coat_core.hcbr.task import Task

_HARMFUL_LOSS = 0.02  # Training is reported as harmful when it loses this much accuracy on its own cases.


class HCBRClassifier(ClassifierMixin, BaseEstimator):
    """Classify a case by the support that its atoms give to each class (Quemy's hypergraph case-based reasoning).

    `X` is a table (an atom is `column=value`; a gap gives none), a list of sets, a list of texts (atoms are words) or
    a sparse matrix (atoms are a row's non-zero columns). `y` is a label a case, or a 0/1 matrix for several labels.

    Parameters
    ----------
    passes : times that training goes through the cases; 0 keeps the first strengths.
    bins : quantile bins a column of numbers or dates, or the edges themselves, or None for raw values. A mapping sets
        this column by column.
    memory : answer a query identical to training cases with their commonest label.
    shuffle, random_state : train in a seeded random order. Cases grouped by class train badly without it.
    text_columns : the columns to read word by word; None finds them.
    paths : let blocks up to this many steps from a case add to its support. The weights are ours.
    min_atoms, min_support, min_share : rule R2's δ, η and η̄: the known atoms, the support, and the share of the best
        two supports that the winner needs. The last two may map classes to values.
    fallback : the answer when R2 is not met, such as "abstain", or a mapping from winners to answers. None keeps the
        winner, which makes R2 the same as R1.

    Attributes
    ----------
    classes_ : the classes in order or, with several labels a case, the labels' names.
    notes_ : what was assumed about the training cases, in plain sentences.

    Examples
    --------
    >>> model = cc.HCBRClassifier().fit(["cheap pills", "cheap loans", "lunch today"], ["spam", "spam", "ham"])
    >>> model.predict(["cheap watches"]).tolist()
    ['spam']
    """

    def __init__(
        self,
        passes: int = 1,
        bins: Bins | Mapping[Hashable, Bins] = DEFAULT_BINS,
        memory: bool = False,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        *,
        text_columns: Sequence[Hashable] | None = None,
        paths: int = 0,
        min_atoms: int = 1,
        min_support: float | Mapping[Any, float] = 0.0,
        min_share: float | Mapping[Any, float] = 0.0,
        fallback: Any = None,
    ) -> None:
        self.passes = passes
        self.bins = bins
        self.memory = memory
        self.shuffle = shuffle
        self.random_state = random_state
        self.text_columns = text_columns
        self.paths = paths
        self.min_atoms = min_atoms
        self.min_support = min_support
        self.min_share = min_share
        self.fallback = fallback

    def fit(self, X: Any, y: Any) -> Self:
        """Build the hypergraph, compute the strengths and train them."""
        return self._start(X, y, None)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Fully online: add cases, split the blocks that they partly cover, and compute and train the strengths anew.

        New atoms and new classes are welcome. The first call fixes the bin edges and how each column is read.
        """
        if not hasattr(self, "classes_"):
            return self._start(X, y, classes)
        check_settings(self.get_params())
        names, labels = self._read_like_training(y, len(as_frame(X, self._atoms.form)[1]))
        old = self._labels
        if labels.ndim == 1:
            names, old, labels = merged_classes(self.classes_, old, names, labels)
        new = self._atoms.learn(X)
        self._index: pd.Index = _continued(self._index, new.index)
        return self._learn(self._graph.with_cases(new.known), names, np.concatenate([old, labels]))

    def add_atoms(self, X: Any, rows: Sequence[int] | None = None) -> Self:
        """Fully online: give more atoms to the training cases at the positions `rows`, or to all of them in order.

        `X` has one entry for each of those cases. A table may fill gaps in known columns, or bring new columns.
        """
        check_is_fitted(self)
        n_cases, given = len(self._index), len(as_frame(X, self._atoms.form)[1])
        positions = np.arange(n_cases) if rows is None else np.asarray(rows)
        if positions.shape != (given,):
            raise InputError(
                f"Got atoms for {counted(given, 'case')}, not {positions.size:,}: give a position in rows for each."
            )
        if positions.dtype.kind not in "iu" or positions.min() < 0 or positions.max() >= n_cases:
            raise InputError(f"rows must be positions of training cases, from 0 to {n_cases - 1:,}.")
        extra = self._atoms.learn(X, any_columns=True)
        return self._learn(self._graph.with_atoms(positions, extra.known), self.classes_, self._labels)

    def update(self, X: Any, y: Any) -> np.ndarray:
        """Semi-online: predict each case in turn by rule R1, then correct the strengths if that was wrong.

        Return those predictions. The cases do not join the hypergraph or the memory, and paths play no part in them.
        """
        cases = self._encode(X)
        names, labels = self._read_like_training(y, len(cases.index))
        if labels.ndim == 1:
            places = pd.Index(self.classes_).get_indexer(names)
            if (places < 0).any():
                raise InputError(f"update cannot add the new class {listed(names[places < 0])}: use partial_fit.")
            labels = places[labels]
        weights, order, answers = self._graph.project(cases.known), np.arange(len(labels)), []
        for task, truth in zip(self._tasks, labels.reshape(len(labels), -1).T, strict=True):
            answers.append(task.classes[task.trained.train(weights, np.ascontiguousarray(truth, np.intp), order)])
        self._updates: int = self._updates + len(labels)
        self._spread_along_paths()
        return self._stacked(answers)

    def predict(self, X: Any) -> np.ndarray:
        """Answer from the memory if it is on and knows the case, and else by rule R2."""
        cases = self._encode(X)
        weights = self._graph.project(cases.known)
        return self._stacked([self._answer(task, cases, weights)[0] for task in self._tasks])

    def supports(self, X: Any) -> np.ndarray:
        """s_l(x), as queries × classes_; with several labels, queries × labels × (against, for). Not probabilities."""
        weights = self._project(X)
        return self._stacked([weights @ task.strengths.mu for task in self._tasks])

    def decision_function(self, X: Any) -> np.ndarray:
        """s = s₁ − s₀ for two classes and for each label; for more classes, each one's lead over the best other.

        Unlike differences of `supports`, these keep their digits after long training. The memory and R2 play no part.
        """
        weights = self._project(X)
        leads = [Contest.between_classes(task.strengths, weights).leads for task in self._tasks]
        return self._stacked([lead[:, 1] if lead.shape[1] == 2 else lead for lead in leads])

    def explain(self, X: Any, *, label: Hashable = None, similar: int = 5) -> HCBRExplanation:
        """Take apart the answer for one case: a row of a table, a set or a text. With several labels, name one."""
        check_is_fitted(self)
        if isinstance(X, pd.Series) and self._atoms.form == "table":
            X = X.to_dict()
        case = self._encode([X] if isinstance(X, str | set | frozenset | dict) else X)
        if len(case.index) != 1:
            raise InputError(
                f"explain takes one case, not {len(case.index):,}: pass X.iloc[[row]] or X[row : row + 1]."
            )
        task = self._task(label)
        answers, recalled, fell_back = self._answer(task, case, self._graph.project(case.known))
        reason: Reason = "memory" if recalled[0] else "fallback" if fell_back[0] else "support"
        return explain_case(case, self._atoms, self._graph, task, (answers[0], reason), self._index, max(similar, 0))

    def blocks(self, *, label: Hashable = None) -> pd.DataFrame:
        """A row a block: its `atoms`, the training `cases` that hold it, the class it `favours` and by what `lead`."""
        task = self._task(label)
        return describe_blocks(self._atoms, self._graph, task)

    def strengths(self, *, label: Hashable = None) -> pd.DataFrame:
        """μ as predictions use it: the rows of `blocks`, and a column a class."""
        task = self._task(label)
        return pd.DataFrame(task.strengths.mu, columns=task.classes).rename_axis("block")

    def incidence(self, X: Any) -> sparse.csr_array:
        """The 0/1 matrix of cases × known atoms, to give another model the same atoms."""
        return self._encode(X).known.astype(float)

    def notes_on(self, X: Any) -> list[str]:
        """Say what new cases hold that the model cannot use: unseen values, or no known atom at all."""
        cases = self._encode(X)
        first = "no label" if self._labels.ndim == 2 else f"the first class, {str(self.classes_[0])!r}"
        return cases.notes(first if self.fallback is None else "the fallback")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.classifier_tags.multi_label = True
        # scikit-learn scores on two columns. There w = 1/2, so one mistake sets a block's gap to 0 for good.
        tags.classifier_tags.poor_score = self.passes != 0
        return tags

    def _start(self, X: Any, y: Any, classes: Any) -> Self:
        check_settings(self.get_params())
        atoms = Atoms(X, self.bins, self.text_columns)
        cases = atoms.learn(X)
        names, labels = read_labels(y, len(cases.index))
        if atoms.count == 0:
            raise InputError("Every training case is empty: give cases that hold at least one value, word or atom.")
        if classes is not None and labels.ndim == 1:
            names, labels, _ = merged_classes(names, labels, np.asarray(classes), np.empty(0, int))
        self._atoms, self._index, self._updates = atoms, cases.index, 0
        return self._learn(Hypergraph.build(cases.known), names, labels)

    def _learn(self, graph: Hypergraph, names: np.ndarray, labels: np.ndarray) -> Self:
        self._graph, self.classes_, self._labels = graph, names, labels
        self._record_columns()
        weights, sizes = graph.project(graph.cases), graph.sizes
        classes = names if labels.ndim == 1 else np.array([0, 1])
        self._tasks = [Task.untrained(weights, sizes, classes, column) for column in labels.reshape(len(labels), -1).T]
        order = np.arange(len(labels))
        if self.shuffle:
            check_random_state(self.random_state).shuffle(order)
        accuracies = np.mean([task.train(weights, order, self.passes) for task in self._tasks], axis=0)
        self._spread_along_paths()
        self._memory = Memory(graph.cases) if self.memory else None
        for task in self._tasks:
            task.votes = self._memory.count_labels(task.labels, len(classes)) if self._memory else None
        self.notes_ = self._atoms.all_notes() + self._training_notes(*accuracies)
        self._updates = 0
        return self

    def _training_notes(self, before: float, after: float) -> list[str]:
        """`before` and `after` are the accuracies on the training cases."""
        notes, classes = [], self._tasks[0].classes
        if empty := int(np.sum(np.diff(self._graph.cases.indptr) == 0)):
            notes.append(f"{counted(empty, 'training case is', 'training cases are')} empty, and of no use to HCBR.")
        if len(classes) == 1:
            notes.append(f"Every training case is of the class {str(classes[0])!r}, so that is always the answer.")
        if after < before - _HARMFUL_LOSS:
            notes.append(
                f"Training lowered the accuracy on the training cases from {before:.0%} to {after:.0%}. "
                "HCBR's training need not converge: try 0 passes."
            )
        if self._updates:
            notes.append(
                f"The strengths were computed anew, without the {counted(self._updates, 'case')} given to update. "
                "Pass those to partial_fit to keep them."
            )
        return notes

    def _spread_along_paths(self) -> None:
        if self.paths:
            weights = self._graph.project(self._graph.cases)
            for task in self._tasks:
                task.strengths = task.trained.along_paths(weights, self.paths)

    def _record_columns(self) -> None:
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if self._atoms.form in ("table", "sparse"):
            self.n_features_in_ = self._atoms.width
        if all(isinstance(name, str) for name in self._atoms.names):
            self.feature_names_in_ = np.array(self._atoms.names, dtype=object)

    def _read_like_training(self, y: Any, n_cases: int) -> tuple[np.ndarray, np.ndarray]:
        names, labels = read_labels(y, n_cases)
        if labels.shape[1:] != self._labels.shape[1:]:
            raise InputError(f"y must have {counted(len(self._tasks), 'column')}, as in training.")
        if labels.ndim == 1:
            return names, labels
        places = pd.Index(names).get_indexer(self.classes_)
        return self.classes_, labels[:, places] if (places >= 0).all() else labels

    def _encode(self, X: Any) -> Encoded:
        check_is_fitted(self)
        return self._atoms.encode(X)

    def _project(self, X: Any) -> sparse.csr_array:
        cases = self._encode(X)
        return self._graph.project(cases.known)

    def _task(self, label: Hashable) -> Task:
        check_is_fitted(self)
        if self._labels.ndim == 1:
            return self._tasks[0]
        if label not in (names := self.classes_.tolist()):
            raise unknown_name("label", label, names)
        return self._tasks[names.index(label)]

    def _stacked(self, per_task: list[np.ndarray]) -> np.ndarray:
        return per_task[0] if self._labels.ndim == 1 else np.stack(per_task, axis=1)

    def _answer(
        self, task: Task, cases: Encoded, weights: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the answers, which of them came from the memory, and which from R2's fallback."""
        codes = task.strengths.winners(weights)
        fell_back = cases.n_known < self.min_atoms
        if self.fallback is not None:
            check_settings(self.get_params())
            contest = Contest.between_classes(task.strengths, weights)
            fell_back |= ~contest.meets_r2(task.classes, self.min_support, self.min_share)
        recalled = np.zeros(len(codes), bool)
        if self._memory:
            groups = self._memory.find(cases.known)
            recalled = (groups >= 0) & (cases.n_known > 0) & ~cases.has_unknown
            codes[recalled] = task.recall(groups[recalled], codes[recalled])
            fell_back &= ~recalled
        return with_fallbacks(task.classes, self.fallback)[codes + fell_back * len(task.classes)], recalled, fell_back


def _continued(index: pd.Index, new: pd.Index) -> pd.Index:
    """Name added cases by their own index, or by their position where that would repeat a name."""
    return pd.RangeIndex(len(index) + len(new)) if new.isin(index).any() else index.append(new)
