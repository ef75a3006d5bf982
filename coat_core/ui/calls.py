"""The library's calls on the current data. Each is remembered, and comes with the Python that makes the same call."""

from collections.abc import Callable
from typing import Any

import coat_core
from coat_core.analysis.embedding import CaseMap, map_cases
from coat_core.cases.cases import Cases
from coat_core.ui.cache import Result, Scope, remember
from coat_core.ui.measures import Picked, own_measures
from coat_core.ui.selection import Data


def scope_under(data: Data, measure: Picked) -> Scope:
    """The scope of a result that depends on the measure. Under the visitor's own, it stays in their session."""
    return data.scope.narrowed(measure.key, private=measure.name in own_measures())


def analyse(
    data: Data,
    variable: str,
    function: Callable[..., Result],
    doing: str,
    *,
    most: int | None = None,
    measure: Picked | None = None,
    **options: Any,
) -> tuple[Result, str]:
    """Call one of the library's functions of X and y, on at `most` so many cases.

    Return its result, and Python that follows `data.code` and leaves the same result in `variable`.
    """
    cases, scope = data.sample(most) if most else data.cases, scope_under(data, measure) if measure else data.scope
    written = "".join(f", {name}={value!r}" for name, value in options.items())
    if measure:
        options, written = options | {"measure": measure.measure}, f", measure={measure.code}{written}"
    options |= {"outcome": cases.outcome, "groups": cases.groups, "time": cases.time}
    sample = f"cases = cc.sample_cases(cases, {most})\n" * (cases is not data.cases)
    arguments = f"cases.X, cases.y, outcome=cases.outcome{data.structure_code()}{written}"
    name = function.__name__
    imported = "" if name in coat_core.__all__ else f"from {function.__module__} import {name}\n"
    code = f"{imported}{sample}{variable} = {'' if imported else 'cc.'}{name}({arguments})"
    return remember(scope, code, lambda progress: function(cases.X, cases.y, progress=progress, **options), doing), code


def map_of(data: Data, cases: Cases, measure: Picked) -> CaseMap:
    """The map of some of the data's cases."""
    key = ("map", cases.rows.tobytes())
    return remember(scope_under(data, measure), key, lambda _: map_cases(cases, measure.measure), "Drawing the map")
