"""Cases that pruning chose are no fair sample. This is what their model must remember of the whole table."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from coat_core.arrays import Floats, Integers

_LEAST_POWER = 0.1  # Above 0, so that the likeliest class stays the likeliest.
_MOST_POWER = 4.0
_MOST_OFFSET = 8.0
_PULL = 1.0  # Toward leaving the chances as they are. It counts about as much as a few rows.


@dataclass(frozen=True)
class Calibration:
    """A class's chance is in proportion to its chance in the vote to the `power`, times e to its offset."""

    power: float = 1.0
    offsets: tuple[float, ...] = ()

    @classmethod
    def fit(cls, chances: Floats, codes: Integers, weights: Floats, with_offsets: bool) -> "Calibration":
        """The likeliest for some rows' `chances` and true `codes`. This is temperature scaling."""
        logs = np.log(np.maximum(chances, 1e-12))
        weights = weights / weights.mean()
        truths = np.eye(logs.shape[1])[codes]
        unchanged = np.append(1.0, np.zeros(logs.shape[1]))

        def loss_and_slopes(settings: Floats) -> tuple[float, Floats]:
            fitted = log_softmax(settings[0] * logs + settings[1:], axis=1)
            errors = weights[:, None] * (np.exp(fitted) - truths)
            moved = settings - unchanged
            loss = -weights @ (fitted * truths).sum(axis=1) + _PULL * moved @ moved / 2
            return loss, np.append((errors * logs).sum(), errors.sum(axis=0)) + _PULL * moved

        reach = _MOST_OFFSET if with_offsets else 0.0
        bounds = [(_LEAST_POWER, _MOST_POWER), *[(-reach, reach)] * logs.shape[1]]
        power, *offsets = minimize(loss_and_slopes, unchanged, jac=True, bounds=bounds).x.tolist()
        return cls(power, tuple(offsets))

    def to_the_power(self, power: float) -> "Calibration":
        """This one, followed by a power, which leaves the likeliest class the likeliest."""
        return Calibration(self.power * power, tuple(offset * power for offset in self.offsets))

    @property
    def class_weights(self) -> tuple[float, ...]:
        """Times these, the vote's own chances are in the order of the calibrated ones."""
        return tuple(np.exp((np.array(self.offsets) - max(self.offsets)) / self.power).clip(1e-12).tolist())

    def apply(self, chances: Floats) -> Floats:
        return np.asarray(softmax(self.power * np.log(np.maximum(chances, 1e-12)) + self.offsets, axis=-1))


@dataclass(frozen=True)
class Pruned:
    """`ranges` has the whole table's lowest and highest encoded value, by a column's position among the features.

    A vote on classes has a `calibration`, since the kept cases hold the classes in other shares than the table does.
    """

    ranges: dict[int, tuple[float, float]]
    calibration: Calibration | None
