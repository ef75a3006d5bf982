"""Hints on the features: a column that gives the outcome away, or a text that goes unused."""

from coat_core.analysis.data_checks import giveaways
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import UNCHOSEN_TEXT, feature_kind, ordinary_columns
from coat_core.cases.structure import Hint

_ROWS_TO_TELL_TEXT = 2_000


def feature_hints(cases: Cases) -> list[Hint]:
    hints = []
    ordinary = cases.X.loc[:, cases.X.columns.isin(ordinary_columns(cases.X))]
    if ordinary.size and (found := giveaways(ordinary, cases.outcomes, cases.target)):
        hints.append(Hint("giveaway", found.columns[0], found.message))

    roles = [part.name for part in (cases.groups, cases.time) if part is not None]
    for frame in (cases.X, cases.spare):
        for name, cells in () if frame is None else frame.head(_ROWS_TO_TELL_TEXT).items():
            if name not in roles and cells.dtype.kind in "OU" and feature_kind(cells) == UNCHOSEN_TEXT:
                message = f"{str(name)!r} holds text, which is not compared. As a feature, it may raise the score."
                hints.append(Hint("text", name, message))
    return hints
