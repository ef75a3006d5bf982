"""Views of where the support comes from: the strongest blocks, and one row taken apart."""

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.errors import listed
from coat_core.experiments.hcbr.study import strongest_blocks
from coat_core.figures.hcbr.supports import block_name, strongest_figure, waterfall_figure
from coat_core.ui.cache import computed
from coat_core.ui.hcbr.abstention import answers_given
from coat_core.ui.hcbr.shared import Subject, contributions_table, start_view, verdict, with_row_numbers
from coat_core.ui.layout import chart, controls
from coat_core.ui.links import linked
from coat_core.ui.text import alert, aside, say

_BARS = 18


def commonest_share(answers: pd.DataFrame) -> float:
    return float(answers["class"].value_counts(normalize=True).iloc[0])


def show_blocks() -> None:
    subject = start_view()
    answers = subject.answers[answers_given(subject.answers)]
    right, commonest = answers["right"].mean(), commonest_share(answers)
    subject.conclude(
        f"HCBR gets {subject.cases.target!r} right for {right:.1%} of the rows that it did not train on; always "
        f"guessing the commonest class gets {commonest:.1%}.",
        "In a table, an atom is a column's value or range, and a block is the atoms that always occur together. "
        "A block's strength μ is its share of all the evidence for a class. These favour each class most.",
    )
    if right <= commonest:
        alert("HCBR does no better than that guess here, so read little into its blocks.", "warning")
    draw_strongest(subject)


def draw_strongest(subject: Subject) -> None:
    """The strongest blocks of a model trained on the whole study, then the view's notes."""
    most = max(_BARS // subject.study.cases.y.nunique(), 2)

    def train(subject: Subject, most: int) -> tuple[pd.DataFrame, list[str]]:
        model = subject.study.fit()
        return strongest_blocks(model, most), model.notes_

    blocks, notes = computed(train, subject, most, doing="Training")
    for note in notes:
        alert(note, "warning")
    if blocks.empty:
        say("No block favours one class over the others.")
    else:
        table = blocks.assign(atoms=blocks["atoms"].map(block_name))
        chart(strongest_figure(blocks, subject.classes), "hcbr-blocks", table)
        aside("Training changes the blocks that take part in wrong answers. Choose 0 passes to see them untrained.")
    subject.finish(f"print(hcbr.strongest_blocks(study.fit(), {most}))")


def show_row() -> None:
    subject = start_view()
    study, answers = subject.study, subject.answers
    given, place = answers_given(answers), choose_row(subject, "row")
    position = int(study.tested[place])
    explanation = computed(lambda subject, at: subject.study.explain(at), subject, position, doing="Explaining")
    row, name = answers.iloc[place], f"row {answers.index[place] + 1:,}"
    truth = "That is right." if row["right"] else f"That is wrong: it is {str(row['class'])!r}."
    unsure = f"HCBR abstains on {name}, being too unsure. Its supports lean to {str(row['answer'])!r}."
    subject.conclude(
        f"{verdict(explanation, name) if given[place] else unsure} {truth}",
        "Each bar is a block's weight w in this row, times the gap between its strengths μ for the best two "
        "classes. The bars add up to the margin. The model did not train on this row.",
    )
    if not explanation.blocks.empty:
        chart(waterfall_figure(explanation, subject.classes), "hcbr-waterfall")
        contributions_table(explanation)
    if explanation.unknown:
        say(f"Never seen in training, and counted for no class: {listed(explanation.unknown)}.")
    if not explanation.similar.empty:
        st.subheader("The training rows that share most with it", anchor=False)
        similar = explanation.similar.assign(atoms=explanation.similar["atoms"].map(", ".join)).drop(columns="size")
        names = {"label": "Class", "shared": "Atoms shared", "atoms": "Which"}
        st.dataframe(with_row_numbers(similar.astype({"label": str}).rename(columns=names)))
    subject.finish(f"explanation = study.explain({position})\nprint(explanation.blocks)")


def choose_row(subject: Subject, key: str) -> int:
    """Let the visitor pick one of the answered rows by its number, and return its place among them."""
    numbers, wrong = np.asarray(subject.answers.index) + 1, ~subject.answers["right"].to_numpy()
    with controls(f"hcbr-{key}", horizontal=True, vertical_alignment="bottom", gap="medium"):
        box, switch = st.container(width=130), st.container(width="content")
    with switch:
        only_wrong = linked(st.toggle, f"Only the {wrong.sum():,} wrong answers", key="wrong", disabled=not wrong.any())
    with box:
        options = numbers[wrong] if only_wrong and wrong.any() else numbers
        number = linked(st.selectbox, "Row", key=key, scope=subject.cases_scope, options=options.tolist())
    return int(np.flatnonzero(numbers == number)[0])
