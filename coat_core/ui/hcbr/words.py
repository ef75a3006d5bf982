"""Classifying a text column by its words, with each word lit by its part in the answer."""

import html
from functools import cache
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.errors import InputError
from coat_core.figures.style import MUTED, class_colours
from coat_core.hcbr import HCBRExplanation
from coat_core.tables import Table
from coat_core.tables.messages import generated_messages
from coat_core.ui.cache import GENERATED, computed, digest
from coat_core.ui.choices import Choices
from coat_core.ui.hcbr.shared import Subject, choose_passes, contributions_table, verdict
from coat_core.ui.hcbr.supports import choose_row, commonest_share, draw_strongest
from coat_core.ui.layout import controls, hide_subject
from coat_core.ui.links import linked
from coat_core.ui.selection import Source, select
from coat_core.ui.state import current_choices, current_source
from coat_core.ui.text import alert, aside, say

_GENERATED = "Generated help-desk messages"
_IMPORT = f"from {generated_messages.__module__} import generated_messages\n"
_PASSES = 5
_MOST_CHARACTERS, _FEWEST_TEXTS, _MOST_TEXTS = 1_500_000, 300, 5_000


def show_words() -> None:
    hide_subject()
    subject = _choose_texts(current_source(), top=st.container())
    study, answers, column = subject.study, subject.answers, subject.cases.X.columns[0]
    lit = st.container()
    place = choose_row(subject, "message")
    position = int(study.tested[place])
    cell = study.cases.X[column].iloc[position]
    original = "" if pd.isna(cell) else str(cell)
    with controls("hcbr-text"):
        text = st.text_area("Change the text, or write your own", original, key=f"hcbr-text:{digest(original)}")
    fold = next(number for number, (_, test) in enumerate(study.folds) if position in test)
    model = computed(lambda of, fold: of.study.fit(of.study.folds[fold][0]), subject, fold, doing="Training")
    explanation = model.explain({column: text})
    subject.conclude(
        f"From its words alone, HCBR gets {study.cases.y.name!r} right for {answers['right'].mean():.1%} of the "
        "texts that it did not train on."
    )
    with subject.top:
        if answers["right"].mean() <= (commonest := commonest_share(answers)):
            guess = f"Always guessing the commonest class gets {commonest:.1%}"
            alert(f"{guess}. HCBR does no better, so read little into the words that it favours.", "warning")
        if subject.code.startswith(_IMPORT):
            aside("These messages are generated from templates. Upload a table with a text column to use your own.")
    with lit:
        truth = f" Its true class is {str(answers['class'].iloc[place])!r}." if text == original else ""
        say(verdict(explanation, "this text") + truth)
        st.html(highlighted(explanation, text, column, subject.classes))
        aside(
            "The deeper the colour, the larger the word's part in the margin. Dotted words were not seen in training."
        )
    with st.expander("Each word's support", icon=":material/table:"):
        contributions_table(explanation)
    st.subheader("The words that favour each class most", anchor=False)
    draw_strongest(subject)


def highlighted(explanation: HCBRExplanation, text: str, column: str, classes: list[Any]) -> str:
    """HTML in which a word has the colour of the class that it favours. The runner-up's words are underlined too."""
    colours, pieces = class_colours(classes), explanation.highlight(text, column)
    largest = pieces["lead"].abs().max() if pieces["lead"].any() else 1.0

    def lit(piece: str, lead: float, depth: float) -> str:
        colour = colours.get(explanation.winner if lead > 0 else explanation.runner_up, MUTED)
        line = f";border-bottom:2px solid {colour}" if lead < 0 else ""
        style = f"background:{colour}{round(depth * 150):02x}{line}"
        return f'<span class="coat-lit" style="{style}">{html.escape(piece)}</span>'

    def word(piece: str, kind: str, lead: float) -> str:
        if kind == "unknown":
            return f'<span class="coat-unseen">{html.escape(piece)}</span>'
        return lit(piece, lead, abs(lead) / largest) if lead else html.escape(piece)

    spans = "".join(word(*piece) for piece in pieces.itertuples(index=False))
    key = lit(f"toward {explanation.winner}", 1, 0.8) + " " + lit(f"toward {explanation.runner_up}", -1, 0.8)
    return f'<div class="coat-words">{spans}</div><small>{key}</small>'


def _choose_texts(source: Source, top: DeltaGenerator) -> Subject:
    """Any column of strings can be read as text. The table's own free text comes first, and else the generated one."""
    table = source.table
    free = table.texts
    worded = computed(lambda source: _worded_columns(source.table), source, doing="Looking for text")
    with controls("hcbr-texts", horizontal=True, gap="medium"):
        options = [*free, _GENERATED, *worded]
        column = linked(st.selectbox, "Text", key="text", scope=source.scope, options=options, width=280)
        if column == _GENERATED:
            column, source = "message", _generated_source()
            choices = Choices("topic")
        else:
            target, own = _choose_target(source, column), current_choices()
            group, time = (None if name in (target, column) else name for name in (own.group, own.time))
            choices = Choices(target, group=group, time=time)
        settings = {"passes": choose_passes("text_passes", _PASSES), "text_columns": [column]}
    table = source.table
    choices = choices.with_features(add=[column], leave_out=table.frame.columns.drop(column))
    texts = computed(select, source, choices, doing="Reading the texts")
    length = max(float(table.frame[column].head(1_000).astype(str).str.len().fillna(0).mean()), 1)
    most = int(min(max(_MOST_CHARACTERS / length, _FEWEST_TEXTS), _MOST_TEXTS))
    return Subject(texts.cases, settings, texts.scope, _IMPORT * (source.scope is GENERATED) + texts.code, most, top)


@cache
def _generated_source() -> Source:
    table = Table(generated_messages(), {"message": "text", "topic": "categorical"})
    return Source(table, GENERATED, f"cc.Table(generated_messages(), {table.kinds!r})", _GENERATED)


def _worded_columns(table: Table) -> list[str]:
    """Columns that were not taken for free text, though most of their cells hold several words."""
    labels = [name for name, kind in table.kinds.items() if kind in ("categorical", "identifier")]
    return [name for name in labels if table.frame[name].dropna().head(200).astype(str).str.contains(" ").mean() > 0.5]


def _choose_target(source: Source, column: str) -> str:
    names = [name for name, kind in source.table.kinds.items() if kind in ("categorical", "numeric") and name != column]
    if not names:
        raise InputError(f"The table needs a column of classes beside the text {column!r}.")
    guess = current_choices().target
    scope = source.scope.narrowed(column)
    index = names.index(guess) if guess in names else len(names) - 1
    return str(linked(st.selectbox, "Classify by", key="by", scope=scope, options=names, index=index, width=200))
