"""A column of dates or periods, which are compared as numbers of days."""

from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.quantities import as_days, as_numbers
from coat_core.errors import listed
from coat_core.measures.columns.numeric import NumericColumn


class DateColumn(NumericColumn):
    kind = "date"
    content = "dates"
    unit_name = "days"

    def _numbers(self, cells: pd.Series) -> Floats:
        return as_numbers(as_days(cells))

    def ticks(self, encoded: Floats) -> dict[float, str]:
        days = np.linspace(encoded.min(), encoded.max(), 4)
        unit = "D" if np.ptp(days) > 4 else "m"
        moments = np.datetime_as_string((days * 86_400).astype("datetime64[s]").astype(f"datetime64[{unit}]"))
        return dict(zip(days.tolist(), moments.tolist(), strict=True))

    def spelled(self, encoded: float) -> str:
        moment = np.datetime64(round(encoded * 86_400), "s")
        return str(np.datetime_as_string(moment, "D" if encoded % 1 == 0 else "m")).replace("T", " ")

    @classmethod
    def remark(cls, names: list[Any]) -> str:
        return f"Dates in {listed(names)} are compared as numbers of days."
