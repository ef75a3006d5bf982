"""The workspace's edits to rows, applied to its data: the corrections made on Diagnose."""

from dataclasses import replace

from coat_core.analysis.diagnosis.cleaning import Cleaning
from coat_core.ui import state
from coat_core.ui.cache import scope_of
from coat_core.ui.selection import Data


def current_corrections() -> Cleaning:
    """They belong to the rows and the outcome, so they outlast a change of features or of measure."""
    workspace = state.workspace()
    return workspace.corrections.get(workspace.rows_and_outcome, Cleaning())


def set_corrections(corrections: Cleaning) -> None:
    workspace = state.workspace()
    workspace.corrections[workspace.rows_and_outcome] = corrections


def corrections_code(corrections: Cleaning) -> str:
    """A Python expression for the corrections."""
    excluded, relabelled = corrections.net()
    plain = {row: new.item() if hasattr(new, "item") else new for row, new in relabelled.items()}
    return "cc.Cleaning()" + f".exclude({excluded!r})" * bool(excluded) + f".relabel({plain!r})" * bool(plain)


def corrected(data: Data, corrections: Cleaning) -> Data:
    """The data without its excluded cases, and with its new outcomes. The table keeps every row, under its number."""
    if not corrections.steps:
        return data
    key = scope_of(corrections).key
    frame = Cleaning().relabel(corrections.net()[1]).apply(data.table.frame, data.target)
    cells = {name: written for name, written in data.table.cells.items() if name != data.target}
    table = replace(data.table, frame=frame, cells=cells)
    source = replace(data.source, table=table, scope=data.source.scope.narrowed(data.target, key, private=True))
    code = f"{data.code}\ncases = {corrections_code(corrections)}.edited(cases)"
    scope = data.scope.narrowed(key, private=True)
    return replace(data, source=source, cases=corrections.edited(data.cases), scope=scope, code=code)
