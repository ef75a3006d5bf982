"""Exact copies of rows, as after oversampling. A copy among the training rows gives the answer away."""

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.measures.row_hashes import row_hashes
from coat_core.noticing.probe import Probe
from coat_core.voting.vote import FIVE_NEIGHBOURS, Vote

_LEAST_COPIED = 0.05  # As a share of the rows. Fewer cannot move a score by the five points that a probe looks for.
_TIMES_CHANCE = 2.0
_MANY_COPIED = 0.4  # From this share on, another row's three copies would outvote a row's own two, and hide the leak.


def with_copies(cases: Cases, probe: Probe) -> Cases:
    """If copies flatter the score, mark them, with a note.

    With a few coarse columns, equal rows are natural, and new rows will have them too. Shuffling each column by itself
    shows how many to expect.
    """
    codes = probe.measure.row_codes(probe.cases.X)
    if codes is None:
        return cases
    copied = _share_copied(codes)
    by_chance = _share_copied(np.random.default_rng(0).permuted(codes, axis=1))
    if copied < max(_LEAST_COPIED, _TIMES_CHANCE * by_chance):
        return cases

    copies = pd.Series(pd.factorize(row_hashes(np.asarray(probe.measure.row_codes(cases.X))))[0])
    probed = copies.to_numpy()[probe.positions]
    vote = Vote(1) if copied > _MANY_COPIED else FIVE_NEIGHBOURS
    fall = probe.fall(probe.space, probed[probe.anchors, None] == probed, vote)
    if not fall:
        return cases
    note = (
        f"{copies.duplicated().sum():,} of {len(cases):,} rows are exact copies of others, as after oversampling or a "
        f"repeated export. {fall.sentence} So a row and its copies never vouch for each other."
    )
    return cases.changed(copies=copies, notes=[*cases.notes, note])


def _share_copied(codes: Floats) -> float:
    return float(pd.Series(row_hashes(codes)).duplicated().mean())
