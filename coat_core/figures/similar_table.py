"""A query above its nearest cases, as an HTML table whose cells are coloured by their share of the distance."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd

from coat_core.analysis.similar.listing import case_numbers
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.figures.answers import weight_words
from coat_core.figures.style import cut_short
from coat_core.measures.words import shared_words
from coat_core.tables import Table
from coat_core.tables.display import cell_text, identifier_of

MOST_COLUMNS = 30
_LONGEST_TEXT, _LONGEST_LABEL = 600, 60
_APART, _CLOSER = "230 159 0", "86 180 233"
# Every colour is translucent, so the table suits a light and a dark page.
_STYLE = """<style>
.coat-similar { overflow-x: auto; font-size: 0.875rem; }
.coat-similar table { border-collapse: collapse; }
.coat-similar :is(th, td) { padding: 0.3rem 0.6rem; text-align: left; border-bottom: 1px solid #8a939e44; }
.coat-similar thead th { font-weight: 500; opacity: 0.75; white-space: nowrap; }
.coat-similar tbody :is(th, td) { white-space: nowrap; vertical-align: top; }
.coat-similar td.text { white-space: normal; min-width: 18rem; overflow-wrap: anywhere; }
.coat-similar .query { font-weight: 600; background: #8a939e22; }
.coat-similar small { opacity: 0.75; margin-left: 0.2rem; font-weight: 400; }
.coat-similar i { opacity: 0.6; }
.coat-similar mark { background: #009e7344; color: inherit; border-radius: 3px; }
.coat-similar .dot { display: inline-block; width: 0.6em; height: 0.6em; border-radius: 50%; margin-right: 0.4em; }
</style>"""


def similar_table(
    found: Retrieval,
    table: Table,
    query: pd.DataFrame,
    query_name: str,
    target: str | None,
    colours: Mapping[Any, str],
    other: Retrieval | None = None,
) -> str:
    """For one query, whose cells are the one row of `query`. With `other`, each case's rank under that measure too."""
    rows = found.measure.with_derived(found.cells_in(table.frame))
    query = found.measure.with_derived(query)
    shares = found.shares
    features = list(shares.abs().sum().sort_values(ascending=False, kind="stable").index[:MOST_COLUMNS])
    context = [name for name in dict.fromkeys([identifier_of(table), target]) if name in rows and name not in features]
    context += [name for name in rows if name in table.texts and name not in (*features, *context)][:1]
    own = {name: query[name].iloc[0] if name in query else None for name in (*context, *features)}

    def cell(name: Any, value: Any, share: float = 0.0, beside: Any = None) -> str:
        is_text = name in table.texts
        words = _marked(value, beside) if is_text and isinstance(value, str) else _spelled(value)
        if name == target and value in colours:
            words = f'<span class="dot" style="background:{colours[value]}"></span>{words}'
        if abs(share) < 0.005 or len(shares.columns) == 1:
            return f'<td class="{"text" * is_text}">{words}</td>'
        fill = f"rgb({_APART if share > 0 else _CLOSER} / {0.06 + 0.54 * min(abs(share), 1):.2f})"
        percent = f"{share:.0%}".replace("-", "−")
        return f'<td class="{"text" * is_text}" style="background:{fill}">{words} <small>{percent}</small></td>'

    figures = _figures(found, other)
    head = "".join(f'<th scope="col">{escape(str(name))}</th>' for name in ("Row", *context, *figures, *features))
    known = [cell(name, own[name]) if name in query else "<td></td>" for name in context]
    first = "".join([*known, "<td></td>" * len(figures), *(cell(name, own[name]) for name in features)])
    lines = [f'<tr class="query"><th scope="row">{escape(query_name)}</th>{first}</tr>']
    for place, number in enumerate(case_numbers(found.frame["case"])):
        values = {name: rows[name].iloc[place] for name in own}
        parts = [cell(name, values[name], beside=own[name]) for name in context]
        parts += [f"<td>{cells[place]}</td>" for cells in figures.values()]
        parts += [cell(name, values[name], shares[name].iloc[place], own[name]) for name in features]
        lines.append(f'<tr><th scope="row">{_spelled(number)}</th>{"".join(parts)}</tr>')
    body = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody></table>"
    return f'{_STYLE}<div class="coat-similar" tabindex="0" role="region" aria-label="Similar cases">{body}</div>'


def _figures(found: Retrieval, other: Retrieval | None) -> dict[str, list[str]]:
    """By heading, our own cells for each case, as HTML."""
    frame = found.frame
    figures = {}
    if "weight" in frame:
        figures["Weight"] = [f"<b>{weight_words(weight)}</b>" for weight in frame["weight"]]
    if around := found.surroundings():
        figures["Away"] = [_spelled(kilometre_words(each)) for each in around.frame["kilometres"]]
    figures["Distance"] = [f"{distance:.3g}" for distance in frame["distance"]]
    figures["Percentile"] = [f"{percentile:.0f}" for percentile in frame["percentile"]]
    if other is not None:
        ranks = dict(zip(other.frame["case"], other.frame["rank"], strict=True))
        figures["Other rank"] = [str(ranks.get(case, "<i>not listed</i>")) for case in frame["case"]]
    return figures


def kilometre_words(kilometres: float) -> str:
    return "" if pd.isna(kilometres) else f"{kilometres:,.{2 if kilometres < 10 else 0}f} km"


def _marked(text: str, other: Any) -> str:
    pieces = shared_words(cut_short(text, _LONGEST_TEXT), other if isinstance(other, str) else "")
    return "".join(f"<mark>{escape(piece)}</mark>" if shared else escape(piece) for piece, shared in pieces)


def _spelled(value: Any) -> str:
    return escape(cut_short(cell_text(value), _LONGEST_LABEL)) or "<i>unknown</i>"
