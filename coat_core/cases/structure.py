"""Groups and time: which cases may vouch for which. This is ours, not the papers'."""

from dataclasses import dataclass, replace

import numpy as np

from coat_core.arrays import Flags, Integers


@dataclass(frozen=True, eq=False)
class Structure:
    """Each case's group as a code from 0, and its moment as a rank from 0. Either is None if the user gave none.

    A case never vouches for another of its own group, and with time it vouches only for strictly later cases.
    The names are those of the user's columns, or empty.
    """

    groups: Integers | None = None
    time: Integers | None = None
    group_name: str = ""
    time_name: str = ""

    def __bool__(self) -> bool:
        return self.groups is not None or self.time is not None

    def take(self, cases: Integers) -> "Structure":
        groups, time = (None if part is None else part[cases] for part in (self.groups, self.time))
        return replace(self, groups=groups, time=time)

    def allows(self, anchors: Integers, source: "Structure | None" = None) -> Flags:
        """Anchors × cases: whether the case may vouch for the anchor. Without groups or time, a single True.

        The anchors are positions in this structure, or in `source`: other rows taken from the same one.
        """
        source = self if source is None else source
        allowed = np.ones((1, 1), bool)
        if self.groups is not None and source.groups is not None:
            allowed = allowed & (source.groups[anchors, None] != self.groups)
        if self.time is not None and source.time is not None:
            allowed = allowed & (source.time[anchors, None] > self.time)
        return allowed
