"""A table of text as LaTeX that needs no package."""

import re

import pandas as pd

_COLUMNS_A_TABLE = 5
_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    # After the \\ that ends a row, a bare [ or * would be read as its argument.
    | {mark: "{" + mark + "}" for mark in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "Γ": r"$\Gamma$",
        "²": r"$^2$",
    }
)


def to_latex(cells: pd.DataFrame) -> str:
    """One tabular for each few columns, so that each fits a page. The index is the first column of each."""
    lines = []
    for first in range(0, cells.shape[1], _COLUMNS_A_TABLE):
        part = cells.iloc[:, first : first + _COLUMNS_A_TABLE]
        lines += [rf"\begin{{tabular}}{{l{'r' * part.shape[1]}}}", r"\hline", _row(["", *part.columns]), r"\hline"]
        lines += [*map(_row, part.itertuples()), r"\hline", r"\end{tabular}", ""]
    return "\n".join(lines)


def _row(cells: list[object] | tuple[object, ...]) -> str:
    return " & ".join(re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", str(cell)).translate(_ESCAPES) for cell in cells) + r" \\"
