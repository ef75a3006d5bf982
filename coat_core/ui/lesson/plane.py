"""The lesson's cases on the playground's canvas, and the edits that come back from it."""

import json
from typing import Any

import numpy as np
import pandas as pd

from coat_core.cases.outcome import FEWEST_CASES
from coat_core.experiments.lesson import MOST_CASES, has_numbers, lesson_cases
from coat_core.experiments.playground.drawing import CLASSES
from coat_core.figures.lesson import NAMED_COLOURS, level_colours
from coat_core.figures.style import PALETTE
from coat_core.measures.keys import order_keys
from coat_core.ui.lesson.cases import StepCases
from coat_core.ui.lesson.new_case import move_new_case, new_case
from coat_core.ui.links import steer
from coat_core.ui.playground.canvas import canvas


def show_plane(cases: StepCases, anchor: str, pair: list[int] | None) -> None:
    """`anchor` is a letter. A step that places a new case shows that, and the predictions, and no anchor."""
    shown = cases.shown
    drawing = as_drawing(shown) | {"anchor": shown.index.get_loc(anchor), "pair": pair}
    if cases.step.places_new_case:
        x, y = new_case()
        drawing |= {"anchor": None, "star": {"x": x, "y": y}, "regions": ["paper"]}

    def edited(edit: dict[str, Any]) -> None:
        if edit["step"] != cases.step_key:  # The step changed while the edit was on its way.
            return
        changed = lesson_cases(edit["cases"])
        if not changed.equals(shown):
            cases.keep(changed)
        if cases.step.places_new_case:
            move_new_case(edit["star"])
            return
        erased = len(changed) < len(shown)
        letter = changed.index[edit["anchor"]] if edit["anchor"] is not None else "A" if erased else anchor
        steer("case", letter)
        if erased or letter != anchor:  # The letters now mean other cases, or the pair was another anchor's.
            steer("intruder", None)
            steer("displaced", None)

    limits = {"fewestCases": FEWEST_CASES, "mostCases": MOST_CASES}
    canvas("lesson", {"step": cases.step_key, "drawing": json.dumps(drawing)} | limits, edited)


def as_drawing(cases: pd.DataFrame) -> dict[str, Any]:
    """The cases as the script takes them. Its classes are in sorted order, which decides a tie between predictions."""
    numeric = has_numbers(cases)
    names = sorted(set(cases["outcome"]), key=float if numeric else str)
    colours = level_colours(names, are_classes=not numeric)
    if not numeric:
        # The student may give a case a class that none has yet.
        unused = [name for name, colour in NAMED_COLOURS.items() if colour not in colours.values()]
        colours |= {name: NAMED_COLOURS[name] for name in unused[: max(len(CLASSES) - len(names), 0)]}
        names = sorted(colours)
    shapes = {name: 0 if numeric else PALETTE.index(colours[name]) % len(CLASSES) for name in names}
    return {
        "cases": [{"x": x, "y": y, "code": names.index(name)} for x, y, name in cases.itertuples(index=False)],
        "classes": [{"name": name, "colour": colours[name], "shape": shapes[name]} for name in names],
        "grades": _grades(names) if numeric else None,
        "axes": ["x", "y"],
        "regions": [],
        "stretch": 1,
        "angle": 0,
        "p": 2,
    }


def _grades(numbers: list[str]) -> list[list[int]]:
    """For each outcome, the rank of every outcome by its gap from that one."""
    values = np.array(numbers, dtype=float)
    gaps = order_keys(np.abs(values[:, None] - values))
    return [np.unique(row, return_inverse=True)[1].tolist() for row in gaps]
