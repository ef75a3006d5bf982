"""The library's calls on the current data. Each is remembered, and comes with the Python that makes the same call."""

from collections.abc import Callable
from typing import Any

import numpy as np

import coat_core
from coat_core.analysis.embedding import CaseMap, map_cases
from coat_core.cases.cases import Cases
from coat_core.parallel import Progress
from coat_core.ui.cache import Result, computed
from coat_core.ui.measures import Picked
from coat_core.ui.selection import Data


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
    written = f", measure={measure.code}" if measure else ""
    written += "".join(f", {name}={value!r}" for name, value in options.items())
    sample = f"cases = cc.sample_cases(cases, {most})\n" if most and len(data.cases) > most else ""
    arguments = f"cases.X, cases.y, outcome=cases.outcome{data.structure_code()}{written}"
    name = function.__name__
    imported = "" if name in coat_core.__all__ else f"from {function.__module__} import {name}\n"
    code = f"{imported}{sample}{variable} = {'' if imported else 'cc.'}{name}({arguments})"
    return computed(_call, function, data, most, measure, options, doing=doing), code


def _call(
    function: Callable[..., Result],
    data: Data,
    most: int | None,
    measure: Picked | None,
    options: dict[str, Any],
    progress: Progress,
) -> Result:
    cases = data.sample(most) if most else data.cases
    if measure:
        options = options | {"measure": measure.measure}
    return function(
        cases.X,
        cases.y,
        outcome=cases.outcome,
        groups=False if cases.groups is None else cases.groups,  # They are settled, so none may be noticed again.
        time=False if cases.time is None else cases.time,
        meanings=cases.meanings,
        progress=progress,
        **options,
    )


def map_of(data: Data, cases: Cases, measure: Picked) -> CaseMap:
    """The map of some of the data's cases."""

    def draw(data: Data, positions: np.ndarray, measure: Picked) -> CaseMap:
        return map_cases(data.cases.take(positions), measure.measure)

    return computed(draw, data, data.X.index.get_indexer(cases.X.index), measure, doing="Drawing the map")
