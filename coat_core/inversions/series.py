"""Count many small case bases that have the same classes, such as one sample at several scales."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from coat_core.cases.outcome import Outcome
from coat_core.inversions.class_kernel import comparable_classes
from coat_core.inversions.counts import AnchorCounts
from coat_core.inversions.job import count_range, new_job
from coat_core.inversions.tally import HORIZON, tally_seconds
from coat_core.measures import Space
from coat_core.parallel import map_ranges


def count_series(spaces: Iterator[Space], classes: Outcome) -> AnchorCounts:
    """Each space's totals over all anchors. At a hundred cases, `tally` takes longer to prepare than to count."""
    first, size = next(spaces), len(classes)
    job, seconds = new_job(first, classes, HORIZON), tally_seconds(first, classes, size)
    parts = [
        counts
        for space in chain([first], spaces)
        for counts, _ in map_ranges(count_range, replace(job, space=space.take(job.order)), size, seconds)
    ]
    totals = AnchorCounts._make(np.concatenate(part).reshape(-1, size).sum(axis=1) for part in zip(*parts, strict=True))
    totals.comparable[:] = comparable_classes(job.cases, 0, size)[0].sum()
    return totals
