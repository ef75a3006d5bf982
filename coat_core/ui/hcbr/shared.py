"""What several views of the HCBR page need: settings, a cached study, and the parts of an explanation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.cases.cases import Cases
from coat_core.experiments.hcbr.study import MOST_ROWS, Study, held_out_answers, plan_study
from coat_core.hcbr import HCBRClassifier, HCBRExplanation
from coat_core.parallel import Progress
from coat_core.ui.cache import Scope, computed, scope_of
from coat_core.ui.hcbr.abstention import abstention_switch
from coat_core.ui.layout import controls, show_python
from coat_core.ui.links import linked
from coat_core.ui.selection import Data
from coat_core.ui.state import current_data
from coat_core.ui.text import aside, finding, say, show_notes

Result = TypeVar("Result")

# Wide tables get fewer rows, so that a view takes about as long on any table.
_MOST_CELLS, _FEWEST_ROWS = 300_000, 500
_MOST_CLASS_COLUMNS = 6
_NARROW: dict[str, Any] = {"width": 130}


@dataclass(frozen=True, eq=False)
class Subject:
    """Cases and the settings to study them with. `code` defines `cases`, and `top` is the place for the finding."""

    cases: Cases
    settings: dict[str, Any]
    cases_scope: Scope
    code: str
    most: int
    top: DeltaGenerator

    @property
    def scope(self) -> Scope:
        return scope_of([self.cases_scope, self.settings, self.most])

    def studied(self, function: Callable[..., Result], *arguments: Any, doing: str) -> Result:
        """The result of one of the experiments, which take the study first and report their progress."""

        def call(subject: Subject, function: Callable[..., Result], arguments: Any, progress: Progress) -> Result:
            return function(subject.study, *arguments, progress=progress)

        return computed(call, self, function, arguments, doing=doing)

    @cached_property
    def study(self) -> Study:
        def plan(subject: Subject) -> Study:
            return plan_study(subject.cases, HCBRClassifier(**subject.settings), most=subject.most)

        return computed(plan, self, doing="Preparing the rows")

    @cached_property
    def answers(self) -> pd.DataFrame:
        return self.studied(held_out_answers, doing="Testing on held-out rows")

    def conclude(self, sentence: str, *explanation: str) -> None:
        """Give the view's finding. A sample, or an outcome cut into ranges, is said in full view below it."""
        with self.top:
            finding(sentence)
            if explanation:
                say(*explanation)
            if changes := self.study.cases.notes[len(self.cases.notes) :]:
                aside(" ".join(changes))

    def finish(self, calls: str) -> None:
        """End a view with its notes and its Python."""
        show_notes(self.study.cases.notes)
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        show_python(
            f"from coat_core.experiments import hcbr\n{self.code}\n"
            f"study = hcbr.plan_study(cases, cc.HCBRClassifier({settings}), most={self.most})\n{calls}"
        )

    @property
    def classes(self) -> list[Any]:
        """The classes that set the colours: the whole table's, unless the study made its own."""
        own = self.study.cases.y.unique().tolist()
        whole = computed(lambda subject: subject.cases.y.unique().tolist()[:5_000], self, doing="Listing the classes")
        return whole if set(own) <= set(whole) else own


def start_view(most: int = MOST_ROWS, abstains: bool = True) -> Subject:
    """Leave a place for the finding on the current table, and draw the model's settings below it."""
    top, data = st.container(), current_data()
    fold = controls("hcbr-settings").expander("Change the model's settings", icon=":material/tune:")
    with fold.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        settings: dict[str, Any] = {"passes": choose_passes("passes", 1)}
        about = "Each column of numbers is cut into this many ranges of equally many rows."
        choices = ["2", "3", "5", "10", "20", "none"]
        bins = linked(st.selectbox, "Bins a column", key="bins", options=choices, index=2, help=about, **_NARROW)
        settings["bins"] = None if bins == "none" else int(bins)
        about = "Blocks up to this many steps from a row add to its support. The weights are ours; it rarely helps."
        settings["paths"] = linked(st.selectbox, "Paths", key="paths", options=[0, 1, 2], help=about, **_NARROW)
        about = "A row with exactly the atoms of some training rows takes their commonest class."
        settings["memory"] = linked(st.toggle, "Exact-case memory", key="memory", help=about)
        if abstains:
            abstention_switch()
    settings["text_columns"] = [name for name in data.cases.X if name in data.table.texts]
    rows = min(most, max(_MOST_CELLS // data.cases.X.shape[1], _FEWEST_ROWS))
    return Subject(data.cases, settings, data.scope, data.code, rows, top)


def choose_passes(key: str, default: int) -> int:
    options = [0, 1, 2, 3, 5, 10, 20, 30]
    about = "How often training goes through the rows, correcting the strengths after each wrong answer."
    index = options.index(default)
    return int(linked(st.selectbox, "Passes", key=key, options=options, index=index, help=about, **_NARROW))


def verdict(explanation: HCBRExplanation, subject: str) -> str:
    """The answer and its reason, in one sentence."""
    labels = explanation.prediction, explanation.winner, explanation.runner_up
    answer, winner, runner_up = (repr(str(label)) for label in labels)
    if explanation.blocks.empty:
        unseen = f"No atom of {subject} was seen in training"
        return f"{unseen}, so every support is 0 and the first class, {answer}, is given."
    answers = f"HCBR answers {answer} for {subject}"
    if explanation.reason == "memory":
        return f"{answers}, from training rows with just its atoms; the supports say {winner}."
    if explanation.margin == 0:
        return f"The supports of {subject} are tied, so HCBR answers the first of the tied classes, {answer}."
    best, second = (f"{explanation.supports.loc[label]:.3g}" for label in labels[1:])
    if explanation.margin < 1e-12:
        return f"{answers}, but its support is all but tied with that of {runner_up}."
    if best == second:
        return f"{answers}: its support is {explanation.margin:.2g} above that of {runner_up}."
    return f"{answers}, with a support of {best} against {second} for {runner_up}."


def contributions_table(explanation: HCBRExplanation) -> None:
    """Each block's w and w·μ, above their sums. With many classes, only the best supported ones."""
    shown = explanation.supports.nlargest(_MOST_CLASS_COLUMNS).index
    table = explanation.contributions[shown].rename(columns=lambda label: f"w·μ for {label}")
    table.insert(0, "Weight w", explanation.blocks["weight"])
    table = pd.concat([table, table.sum().to_frame().T])
    table.insert(0, "The case's atoms, by block", [*map(", ".join, explanation.blocks["atoms"]), "Support (the sum)"])
    numbers = {name: st.column_config.NumberColumn(format="%.4g") for name in table.columns[1:]}
    st.dataframe(table, hide_index=True, column_config=numbers)


def least_sure_first(answers: pd.DataFrame, by: str, data: Data) -> pd.DataFrame:
    """For a download: the answers with their row numbers and identifiers, rising in one column."""
    numbered = answers.assign(Row=answers.index + 1)[["Row", *answers]]
    return data.identified(numbered.sort_values(by, kind="stable"))


def with_row_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(pd.Index(np.asarray(frame.index) + 1, name="Row"))
