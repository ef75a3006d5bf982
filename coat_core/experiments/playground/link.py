"""A drawing as the parameters of a link. The playground's link.js reads and writes the same ones.

The parameter `drawing` is the format's version, the number of cases and the cases, joined by dots. A case is three
bytes of URL-safe Base64: x and y in hundredths, in ten bits each, and then the class, in four.
"""

import base64
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlencode

from coat_core.errors import InputError, unknown_name
from coat_core.experiments.playground.challenges import CHALLENGES
from coat_core.experiments.playground.drawing import MOST_CASES, Drawing
from coat_core.experiments.playground.presets import PRESETS

Words = Mapping[str, list[str]]
"""The values of each parameter."""

_VERSION = 1
_SHOWN_CHARACTERS = 40


def read_link(link: str) -> Drawing:
    """The drawing in a playground's address, or in the part of it after ? or #. A wrong part is refused."""
    drawing, faults = from_words(parse_qs(re.split("[?#]", link)[-1]))
    if faults:
        raise InputError(f"Part of this link is not valid. {' '.join(faults)}")
    return drawing


def write_link(drawing: Drawing) -> str:
    """The part of the playground's address that follows the question mark."""
    return urlencode(to_words(drawing), doseq=True)


def to_words(drawing: Drawing) -> Words:
    """Parameters at their defaults are left out."""
    plain = Drawing(())
    words = {"challenge": [drawing.challenge] if drawing.challenge else []}
    for key in ("stretch", "angle", "p"):
        if getattr(drawing, key) != getattr(plain, key):
            words[key] = [f"{getattr(drawing, key):.12g}"]
    for key in ("regions", "classes", "axes"):
        if getattr(drawing, key) != getattr(plain, key):
            words[key] = list(getattr(drawing, key))
    if drawing.anchor is not None:
        words["anchor"] = [str(drawing.anchor + 1)]
    if drawing.private:
        words["private"] = ["true"]
    return words | {"drawing": [_packed(drawing)]}


def from_words(words: Words) -> tuple[Drawing, list[str]]:
    """The drawing, and a sentence on each wrong parameter, whose default is used."""
    drawing, faults = next(iter(PRESETS.values())), []
    for key, read in _READERS.items():
        if values := words.get(key):
            try:
                drawing = read(drawing, values)
            except InputError as refusal:
                given = ", ".join(values)
                shown = given if len(given) <= _SHOWN_CHARACTERS else given[:_SHOWN_CHARACTERS] + "…"
                faults.append(f"{key}={shown}: {refusal}")
    return drawing, faults


def _packed(drawing: Drawing) -> str:
    numbers = (round(100 * x) << 14 | round(100 * y) << 4 | code for x, y, code in drawing.cases)
    packed = base64.urlsafe_b64encode(b"".join(number.to_bytes(3) for number in numbers)).decode()
    return f"{_VERSION}.{len(drawing.cases)}.{packed}"


def _unpacked(text: str) -> tuple[tuple[float, float, int], ...]:
    if not (parts := re.fullmatch(rf"{_VERSION}\.(\d{{1,9}})\.([\w-]*)", text, re.ASCII)):
        raise InputError("This is not a drawing that the playground wrote.")
    size, packed = int(parts[1]), parts[2]
    if max(size, len(packed) // 4) > MOST_CASES:
        raise InputError(f"It is too long, as the playground takes up to {MOST_CASES} cases.")
    if len(packed) != 4 * size:
        raise InputError("It was cut short or changed. Ask for the whole link.")
    numbers = (int.from_bytes(base64.urlsafe_b64decode(packed[at : at + 4])) for at in range(0, len(packed), 4))
    return tuple(((number >> 14) / 100, (number >> 4 & 1023) / 100, number & 15) for number in numbers)


def _named(what: str, known: Mapping[str, Any], values: list[str]) -> Any:
    if values[-1] not in known:
        raise unknown_name(what, values[-1][:_SHOWN_CHARACTERS], known)
    return known[values[-1]]


def _number(values: list[str], kind: type = float) -> Any:
    with suppress(ValueError):
        return kind(values[-1])
    raise InputError("It must be a whole number." if kind is int else "It must be a number.")


# In the order in which they apply: first those that choose the cases, and then those that change how they are seen.
_READERS: dict[str, Callable[[Drawing, list[str]], Drawing]] = {
    "start": lambda _, values: _named("preset", PRESETS, values),
    "challenge": lambda _, values: _named("challenge", CHALLENGES, values).start.changed(challenge=values[-1]),
    "drawing": lambda drawing, values: Drawing(_unpacked(values[-1]), challenge=drawing.challenge),
    "stretch": lambda drawing, values: drawing.changed(stretch=_number(values)),
    "angle": lambda drawing, values: drawing.changed(angle=_number(values)),
    "p": lambda drawing, values: drawing.changed(p=_number(values)),
    "anchor": lambda drawing, values: drawing.changed(anchor=_number(values, int) - 1),
    "regions": lambda drawing, values: drawing.changed(regions=tuple(dict.fromkeys(values))),
    "classes": lambda drawing, values: drawing.changed(classes=tuple(values)),
    "axes": lambda drawing, values: drawing.changed(axes=tuple(values)),
    "private": lambda drawing, values: drawing.changed(private=values[-1] == "true"),
}
PARAMETERS = tuple(_READERS)
