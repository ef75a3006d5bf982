"""The place of the last step's new case, which is `x` and `y` in the address."""

from contextlib import suppress

from coat_core.experiments.lesson import SIDE
from coat_core.ui.links import linked_words, set_linked_words, wrong_in_link

_START = {"x": 7.5, "y": 9.5}


def new_case() -> list[float]:
    return [_coordinate(key) for key in _START]


def move_new_case(place: dict[str, float]) -> None:
    for key, start in _START.items():
        set_linked_words(key, [] if place[key] == start else [f"{place[key]:.12g}"])


def _coordinate(key: str) -> float:
    for word in linked_words(key)[-1:]:
        with suppress(ValueError):
            if 0 <= float(word) <= SIDE:
                return float(word)
        wrong_in_link(key, word)
        set_linked_words(key, [])
    return _START[key]
