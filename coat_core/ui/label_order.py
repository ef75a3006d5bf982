"""The order in which labels probably run, for a visitor to confirm."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

Label = TypeVar("Label")

_SCALES = (
    "none, very low, low, lower, medium, med, mid, middle, moderate, normal, higher, high, very high, urgent, critical",
    "very bad, very poor, bad, poor, fair, average, ok, good, very good, great, excellent",
    "none, mild, moderate, severe, very severe, critical",
    "tiny, xs, s, small, m, medium, l, large, big, xl, huge, xxl",
    "never, rarely, seldom, sometimes, often, usually, always",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    "very negative, negative, neutral, positive, very positive",
    "no, maybe, yes",
)


def in_likely_order(labels: Iterable[Label]) -> list[Label]:
    """Along a well-known scale if it has them all. Otherwise by their spelling, with '5-9' before '10-14'."""
    words = {label: re.sub(r"[\s_-]+", " ", str(label)).strip().casefold() for label in labels}
    for scale in (steps.split(", ") for steps in _SCALES):
        if set(words.values()) <= set(scale):
            return sorted(words, key=lambda label: scale.index(words[label]))
    return sorted(words, key=_with_numbers_by_value)


def _with_numbers_by_value(label: Any) -> list[Any]:
    parts = re.split(r"([0-9]{1,15})", str(label).casefold())
    return [[int(part) if place % 2 else part for place, part in enumerate(parts)], str(label)]
