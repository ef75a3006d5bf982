"""The opening view: a few cases that can be edited, and followed by hand."""

import pandas as pd
import streamlit as st

from coat_core.errors import InputError, counted, listed
from coat_core.experiments.hcbr.example import (
    EXAMPLE,
    EXAMPLE_QUERY,
    MOST_PASSES,
    Walkthrough,
    read_atoms,
    read_example,
    walk_through,
)
from coat_core.figures.hcbr.hypergraph import hypergraph_figure
from coat_core.hcbr import HCBRExplanation
from coat_core.ui.hcbr.shared import contributions_table, verdict
from coat_core.ui.layout import chart, controls, show_python
from coat_core.ui.links import linked, linked_words, set_linked_words, steer, wrong_in_link
from coat_core.ui.text import alert, aside, finding, say

_LONGEST_TEXT = 120


def show_example() -> None:
    top = st.container()
    drawing, side = st.columns([5, 3], gap="medium")
    with side, controls("hcbr-example"):
        about = "Atoms, with spaces between them. Try one that no training case holds."
        typed = linked(st.text_input, "New case", key="query", value=EXAMPLE_QUERY, max_chars=_LONGEST_TEXT, help=about)
        cases, labels = _edit_cases()
    walk = walk_through(cases, labels, passes=MOST_PASSES)
    query = read_atoms(typed)
    with drawing:
        picture = st.container()
        step = _choose_step(walk)
        model = walk.model_after(step)
        with picture:
            chart(hypergraph_figure(walk, step, query), "hcbr-hypergraph", config={"displayModeBar": False})
    explanation = model.explain(query)
    with top:
        finding(verdict(explanation, "the new case"))
        say(
            "HCBR needs no distance. A case is a set of atoms, here the words of an e-mail, drawn as a line. Atoms "
            "that always occur together form a block, a grey band. Each block has a strength μ for each class, and a "
            "new case goes to the class that its blocks support most."
        )
    _show_support(explanation)
    aside("Hypergraph case-based reasoning (HCBR) is Alexandre Quemy's method (2018).")
    show_python(
        "from coat_core.experiments.hcbr import walk_through\n\n"
        f"cases = [set(atoms.split()) for atoms in {[' '.join(sorted(case)) for case in cases]!r}]\n"
        f"model = walk_through(cases, {labels!r}, passes={MOST_PASSES}).model_after({step})\n"
        "print(model.blocks(), model.strengths())\n"
        f"print(model.explain(set({sorted(query)!r})).supports)"
    )


def _edit_cases() -> tuple[list[set[str]], list[str]]:
    """The edited example or, while an edit is unfinished, the last good one. It is kept in the address as `cases`."""
    state = st.session_state
    if "_hcbr_cases" not in state:
        state["_hcbr_cases"], state["_hcbr_edition"] = _from_address(), 0
    key = f"hcbr-editor:{state['_hcbr_edition']}"
    if key not in state:  # The editor forgets its edits when it leaves the screen.
        state["_hcbr_start"] = state["_hcbr_cases"]
    columns = {
        "atoms": st.column_config.TextColumn("Training cases (edit them)", max_chars=_LONGEST_TEXT),
        "class": st.column_config.TextColumn("Class", max_chars=20),
    }
    edited = st.data_editor(state["_hcbr_start"], key=key, num_rows="dynamic", hide_index=True, column_config=columns)
    try:
        read_example(edited)
        state["_hcbr_cases"] = edited.dropna().reset_index(drop=True)
    except InputError as refusal:
        alert(f"{refusal} The last good example is still shown.", "warning")
    kept = state["_hcbr_cases"]
    changed = kept.to_numpy().tolist() != EXAMPLE.to_numpy().tolist()
    for key, column in (("cases", "atoms"), ("classes", "class")):
        set_linked_words(key, kept[column].tolist() * changed)
    if changed:
        st.button("Back to the first example", on_click=_restore, type="tertiary", icon=":material/undo:")
    return read_example(kept)


def _from_address() -> pd.DataFrame:
    atoms, classes = linked_words("cases"), linked_words("classes")
    if not atoms:
        return EXAMPLE
    try:
        given = pd.DataFrame({"atoms": atoms, "class": classes})
        read_example(given)
    except ValueError:
        wrong_in_link("cases", ", ".join(atoms))
        return EXAMPLE
    return given


def _restore() -> None:
    st.session_state["_hcbr_cases"] = EXAMPLE
    st.session_state["_hcbr_edition"] += 1


def _choose_step(walk: Walkthrough) -> int:
    """Training stops after its first pass without a mistake."""
    clean = walk.steps.groupby("pass")["right"].all()
    last = len(walk.cases) * int(clean.idxmax() if clean.any() else MOST_PASSES)
    if st.session_state.get("trained", 0) > last:
        st.session_state["trained"] = last
    with st.container(horizontal=True, vertical_alignment="center"):
        place = st.container(width="content")
        step: int = linked(st.slider, "Steps of training", key="trained", min_value=0, max_value=last, value=0)
    place.button("Train on the next case", on_click=steer, args=("trained", step + 1), disabled=step == last)
    say(_describe_step(walk, step, converged=step == last and bool(clean.any())))
    return step


def _describe_step(walk: Walkthrough, step: int, converged: bool) -> str:
    if step == 0:
        return "No training yet: a block is strong for a class when it is large and many cases of that class hold it."
    seen = walk.steps.iloc[step - 1]
    start = f"Pass {seen['pass']}, case {seen['case'] + 1}: the supports say {seen['answer']!r}"
    if not seen["right"]:
        return f"{start}, but it is {seen['class']!r}. Each of its blocks moves strength to {seen['class']!r}."
    end = " A whole pass had no mistake, so training is over." if converged else ""
    return f"{start}, which is right, so nothing changes.{end}"


def _show_support(explanation: HCBRExplanation) -> None:
    st.subheader("The new case's support", anchor=False)
    rule = "Each block counts by w, the share of the case's known atoms that lie in it. A support is the sum of w·μ."
    if unknown := explanation.unknown:
        rule += (
            f" {counted(len(unknown), 'atom is', 'atoms are')} in no training case, and left out: {listed(unknown)}."
        )
    say(rule)
    contributions_table(explanation)
