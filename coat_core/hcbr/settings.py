"""Refusing settings that make no sense, before any work starts."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from coat_core.errors import InputError


def check_settings(settings: Mapping[str, Any]) -> None:
    for name in ("passes", "paths", "min_atoms"):
        if not _whole(settings[name], least=0):
            raise InputError(f"{name} must be a whole number from 0 up, not {settings[name]!r}.")
    for bins in _values(settings["bins"]):
        if not (bins is None or _whole(bins, least=2) or (np.ndim(bins) == 1 and len(bins) > 0)):
            raise InputError(f"bins must be a whole number from 2 up, a list of edges or None, not {bins!r}.")
    for support in _values(settings["min_support"]):
        if not (isinstance(support, Real) and float(support) >= 0):
            raise InputError(f"min_support must be a number from 0 up, not {support!r}.")
    for share in _values(settings["min_share"]):
        if not (isinstance(share, Real) and 0 <= float(share) <= 1):
            raise InputError(f"min_share must be a number from 0 to 1, not {share!r}.")
    if settings["text_columns"] is not None and not isinstance(settings["text_columns"], list | tuple):
        raise InputError(f"text_columns must be a list of columns or None, not {settings['text_columns']!r}.")


def _whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and int(value) >= least


def _values(setting: Any) -> list[Any]:
    return list(setting.values()) if isinstance(setting, Mapping) else [setting]
