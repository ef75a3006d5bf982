"""One row's answer as a page to print. It has no script and fetches nothing."""

import os
from html import escape
from typing import Any

import pandas as pd

from coat_core.analysis.advice.wording import capitalised
from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.retrieval import Retrieval, chance_words, estimate_words, outcome_words, row_name
from coat_core.errors import InputError, counted
from coat_core.figures.answers import likeliest, weight_words
from coat_core.figures.similar_table import kilometre_words
from coat_core.figures.style import cut_short
from coat_core.files import write_file
from coat_core.tables.display import cell_text

_CASES_A_GRID = 5  # With the row itself, so many fit across a sheet of A4.
_MOST_COLUMNS = 24  # So many lines fit on the first sheet.
_LONGEST_CELL = 200
_NOTABLE_SHARE = 0.15
_STYLE = """
@page { margin: 14mm; }
body { font: 14px/1.45 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 52rem; margin: 2rem auto;
  padding: 0 1rem; print-color-adjust: exact; }
h1 { font-size: 1.1rem; font-weight: 500; margin: 0; color: #52606d; }
h2 { font-size: 1.05rem; margin: 1.4rem 0 0.2rem; break-after: avoid; }
p { margin: 0.35rem 0; }
h1, p, td, th { overflow-wrap: anywhere; }
.answer { font-size: 2.1rem; font-weight: 650; line-height: 1.2; margin: 0.1rem 0; }
.warning { border-left: 4px solid #e69f00; background: #fdf3dd; padding: 0.4rem 0.7rem; }
table { border-collapse: collapse; width: 100%; table-layout: fixed; margin: 0.6rem 0; font-size: 0.86rem; }
th, td { text-align: left; vertical-align: top; padding: 0.18rem 0.45rem; }
tr { break-inside: avoid; }
tbody th { font-weight: 400; color: #52606d; }
.grid :is(th, td) { border-bottom: 1px solid #dde1e6; }
.grid col:first-child { width: 21%; }
.grid col:nth-child(2) { background: #eef1f4; }
.grid .lead :is(th, td) { font-weight: 650; color: inherit; }
.differs { background: #fbe7b8; }
.chances { max-width: 30rem; }
.bar { height: 0.8rem; margin-top: 0.2rem; background: #0072b2; border-radius: 2px; }
footer { margin-top: 1.2rem; font-size: 0.8rem; color: #52606d; }
@media print { body { margin: 0; padding: 0; font-size: 12px; } }
"""


def write_answer(
    model: Any, row: Any, path: str | os.PathLike[str], *, k: int = 5, level: float = 0.9, title: str = ""
) -> None:
    """Write one row's answer, how sure it is, and its similar cases, as one HTML file that prints well.

    The file shows those cases' cells and identifiers, so give it only to someone who may see them.

    Parameters
    ----------
    model : CoATClassifier, CoATRegressor, Advice or CaseFinder
    row : dict, series or data frame
        One new row.
    path : path
    k : int
        The number of cases that are shown. It does not change the answer.
    level : float
        How often the range, or the plausible classes, should hold the truth.
    title : str, optional

    Examples
    --------
    >>> iris = cc.load_dataset("iris").frame
    >>> model = cc.CoATClassifier("gower").fit(iris.iloc[1:, :4], iris["species"][1:])
    >>> cc.write_answer(model, iris.head(1), "answer.html")
    """
    finder = model if isinstance(model, CaseFinder) else CaseFinder.from_model(model)
    write_file(path, answer_sheet(finder.retrieve(row, k, level=level), title))


def answer_sheet(found: Retrieval, title: str = "") -> str:
    if len(found.queries) != 1:
        raise InputError(f"An answer sheet is about one row, and there are {len(found.queries):,}. Pass one of them.")
    subject = row_name(found.queries.index[0]) if found.are_cases else "this row"
    if not title:
        what = f"Predicted {found.target or 'outcome'} for" if found.answer else "The cases most like"
        title = f"{what} {subject}"
    body = [
        f"<h1>{escape(title)}</h1>",
        _answer(found),
        _paragraph(found.answers["warning"].iloc[0], "warning"),
        "<h2>The similar cases</h2>",
        _paragraph(found.vote_words),
        *_grids(found, capitalised(subject)),
        f"<footer>{_paragraph(_method(found))}</footer>",
    ]
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>{''.join(body)}</body></html>"
    )


def _answer(found: Retrieval) -> str:
    if (answer := found.answer) is None:
        return _paragraph(found.headline)
    if "low" in answer:
        estimate, low, high = estimate_words(answer["suggested"], answer["low"], answer["high"])
        return _paragraph(estimate, "answer") + _paragraph(f"The range is {low} to {high}. {found.confidence_words}")
    lines = [
        f'<tr><th scope="row">{_text(label)}</th><td>{chance_words(chance)}</td>'
        f'<td colspan="3"><div class="bar" style="width:{chance:.1%}"></div></td></tr>'
        for label, chance in likeliest(answer).items()
    ]
    chances = f'<table class="chances" aria-label="Chances"><tbody>{"".join(lines)}</tbody></table>'
    return _paragraph(cell_text(answer["suggested"]), "answer") + chances + _paragraph(found.confidence_words)


def _grids(found: Retrieval, subject: str) -> list[str]:
    """The row beside its cases, a column each. A cell is shaded if it makes much of its case's distance."""
    frame, shares = found.frame, found.shares
    query, cases = (found.measure.with_derived(rows) for rows in (found.queries, found.cases))
    compared = shares.abs().sum().sort_values(ascending=False, kind="stable").index[:_MOST_COLUMNS]

    # Each line has its name, its style, the row's own cell, and a cell for each case.
    lines: list[tuple[Any, str, str, list[str]]] = []
    if "outcome" in frame:
        outcomes = frame["outcome"]
        if outcomes.dtype.kind == "f":
            outcomes = outcomes.map(outcome_words, na_action="ignore")
        lines.append((found.target or "Outcome", "lead", "", list(map(_cell, outcomes))))
    if "weight" in frame:
        lines.append(("Weight in the vote", "lead", "", [_cell(weight_words(each)) for each in frame["weight"]]))
    if around := found.surroundings():
        lines.append(("Away", "", "", [_cell(kilometre_words(each)) for each in around.frame["kilometres"]]))
    for name in (name for name in compared if name in cases and name in query):
        differs = (shares[name] >= _NOTABLE_SHARE) & (shares.shape[1] > 1)
        lines.append((name, "", _text(query[name].iloc[0]), list(map(_cell, cases[name], differs))))

    names = [capitalised(row_name(label)) for label in frame["case"]] if found.names is None else found.names.tolist()
    grids = []
    for start in range(0, len(frame), _CASES_A_GRID):
        part = slice(start, start + _CASES_A_GRID)
        head = "".join(f'<th scope="col">{_text(name)}</th>' for name in (subject, *names[part]))
        body = "".join(
            f'<tr class="{style}"><th scope="row">{_text(name)}</th><td>{own}</td>{"".join(cells[part])}</tr>'
            for name, style, own, cells in lines
        )
        grids.append(
            f'<table class="grid"><col><col><thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>'
        )
    return grids


def _method(found: Retrieval) -> str:
    columns = found.shares.shape[1]
    sentences = ["Shaded cells are where a case differs most from the row."] if columns > 1 else []
    if columns > _MOST_COLUMNS:
        sentences.append(f"Of the {columns:,} compared columns, the {_MOST_COLUMNS} that differ most are shown.")
    if predictor := found.predictor:
        sentences.append(f"The answer is a vote of the most similar of {counted(len(predictor.cases), 'past case')}.")
        sentences.append(predictor.promise_words)
    return " ".join(filter(None, [*sentences, *found.notes, "Made with CoAT Explorer."]))


def _cell(value: Any, differs: bool = False) -> str:
    return f'<td class="differs">{_text(value)}</td>' if differs else f"<td>{_text(value)}</td>"


def _text(value: Any) -> str:
    return "<i>unknown</i>" if pd.isna(value) is True else escape(cut_short(cell_text(value), _LONGEST_CELL))


def _paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>' if text else ""
