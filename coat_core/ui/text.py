"""Words on a page. Everything here shows users' text literally; most Streamlit elements would read it as Markdown."""

import html
import re
from collections.abc import Iterable
from typing import Literal

import streamlit as st

from coat_core.errors import counted


def finding(sentence: str) -> None:
    """The page's result, in one plain sentence."""
    _paragraph(sentence, "coat-finding")


def say(*sentences: str) -> None:
    """Plain paragraphs."""
    st.html("".join(f'<p class="coat-text">{html.escape(sentence)}</p>' for sentence in sentences) or "<p></p>")


def aside(sentence: str) -> None:
    """Small print, like `st.caption`."""
    _paragraph(sentence, "coat-aside")


def figure_heading(number: str, title: str, detail: str) -> None:
    """A large number beside a chart's title and one line of small print."""
    number, title, detail = map(html.escape, (number, title, detail))
    words = f'<div><p class="coat-title">{title}</p><p class="coat-aside">{detail}</p></div>'
    st.html(f'<div class="coat-heading"><p class="coat-number">{number}</p>{words}</div>')


def alert(message: str, level: Literal["error", "warning", "info"] = "error") -> None:
    st.html(f'<p class="coat-alert coat-{level}" role="alert">{html.escape(message)}</p>')


def show_notes(notes: Iterable[str], about: str = "on this result") -> None:
    if notes := list(dict.fromkeys(notes)):
        with st.expander(f"{counted(len(notes), 'note')} {about}", icon=":material/info:"):
            say(*notes)


def in_markdown(text: object) -> str:
    """A user's text for a label, tab, radio option or help text: a code span, the one literal form in Markdown."""
    # Streamlit swaps this icon prefix even inside code, so a word joiner breaks it up.
    flat = " ".join(str(text).splitlines()).replace(":material/", ":\u2060material/") or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}"


def _paragraph(text: str, style: str) -> None:
    st.html(f'<p class="{style}">{html.escape(text)}</p>')
