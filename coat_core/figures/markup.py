"""The pieces of a self-contained HTML page. Every function here takes plain text, and escapes it."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from coat_core.figures.script import plotly_script

# The browser itself refuses any request, whatever a chart or a cell might ask for.
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_MOST_UNSCROLLED = 25
_FONT = {"family": "system-ui, sans-serif", "size": 13, "color": "#1f2933"}
_DRAW = """
for (const source of document.querySelectorAll("figure > script")) {
  const {data, layout} = JSON.parse(source.textContent);
  const config = {responsive: true, displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]]};
  Plotly.newPlot(source.previousElementSibling, data, layout, config);
}
"""


def document(title: str, body: Iterable[str]) -> str:
    """`body` is markup from this module's functions."""
    style = (Path(__file__).parent / "report.css").read_text(encoding="utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>{style}</style>\n</head>\n<body>\n<main>\n"
        + "\n".join(body)
        + f"\n</main>\n<script>{plotly_script()}</script>\n<script>{_DRAW}</script>\n</body>\n</html>\n"
    )


def text(words: str, style: str = "", tag: str = "p") -> str:
    return f'<{tag} class="{style}">{escape(words)}</{tag}>' if words else ""


def bullets(items: Iterable[str]) -> str:
    lines = "".join(text(item, tag="li") for item in dict.fromkeys(items))
    return f"<ul>{lines}</ul>" if lines else ""


def section(name: str, title: str, parts: Iterable[str]) -> str:
    return f'<section id="{name}">{text(title, tag="h2")}\n' + "\n".join(parts) + "</section>"


def summary(lines: Iterable[tuple[str, str, str]]) -> str:
    """Each line is a section's name, a word for it and its finding."""
    items = (f'<dt><a href="#{name}">{escape(word)}</a></dt>{text(finding, tag="dd")}' for name, word, finding in lines)
    return f'<dl class="summary">{"".join(items)}</dl>'


def table(frame: pd.DataFrame, numbers: Iterable[str] = (), most: int = 100) -> str:
    """The first rows of a frame. The columns named in `numbers` are aligned to the right."""
    right = set(numbers)
    styles = ["number" if name in right else "" for name in frame.columns]

    def line(cells: Iterable[object], tag: str) -> str:
        pairs = zip(cells, styles, strict=True)
        return (
            "<tr>" + "".join(f'<{tag} class="{style}">{escape(str(cell))}</{tag}>' for cell, style in pairs) + "</tr>"
        )

    rows = "\n".join(line(cells, "td") for cells in frame.head(most).itertuples(index=False))
    long = len(frame) > _MOST_UNSCROLLED
    cut = f"Scroll the table for {f'the first {most:,} of' if len(frame) > most else 'all'} {len(frame):,}." * long
    head = line(frame.columns, "th")
    whole = f"<table><thead>{head}</thead><tbody>{rows}</tbody></table>"
    return f'<div class="scroll{" long" * long}">{whole}</div>{text(cut, "aside")}'


def chart(figure: go.Figure, caption: str) -> str:
    figure = go.Figure(figure)
    figure.layout.template = "plotly_white"  # Inside the dashboard, the default template has no real colours.
    drawing = figure.update_layout(font=_FONT).to_json().replace("<", "\\u003c")  # No label can end the script.
    holder = f'<div style="height:{int(figure.layout.height)}px"></div>'
    script = f'<script type="application/json">{drawing}</script>'
    return f"<figure>{holder}{script}{text(caption, 'aside', 'figcaption')}</figure>"
