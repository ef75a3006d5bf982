"""A column whose rows belong together, as a patient's visits do."""

from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import feature_kind
from coat_core.cases.labels import factorize
from coat_core.cases.structure import Hint, group_stems
from coat_core.noticing.probe import Fall, Probe, excess
from coat_core.tables.kinds import name_words, names_an_identifier

# A column of a few values, such as a car's cylinders, is an ordinary feature unless its name says otherwise.
_FEWEST_NAMED_GROUPS = 3
_FEWEST_LABELS = 8
_FEWEST_NUMBERS = 20
_MOST_CHECKED = 3  # Each check is a search, and a true group is among the most shared columns.
_LEAST_EXCESS = 0.4
_UNIT_WORDS = {
    *("patient", "subject", "participant", "person", "speaker", "customer", "client", "user"),
    *("site", "hospital", "school", "store", "batch", "session", "device"),
}


def with_groups(cases: Cases, probe: Probe, columns: dict[Any, pd.Series]) -> Cases:
    """Make the clearest of the table's `columns` the groups, if any is clear."""
    shared = []
    for name, cells in columns.items():
        probed = cells.iloc[probe.positions]
        if not _may_group(probed):
            continue
        codes = _group_codes(probed)
        share, chance = _sharing(codes, probe.anchors, probe.neighbours)
        if excess(share, chance) >= _LEAST_EXCESS and not _renames_outcome(codes, probe):
            shared.append((share / chance, name, codes))

    doubts = []
    for _, name, codes in sorted(shared, key=lambda found: -found[0])[:_MOST_CHECKED]:
        if not (evidence := _evidence(name, codes, probe)):
            continue
        stems = group_stems(columns[name])
        subject = repr(str(name)) if stems is None else f"{str(name)!r}, without its last number,"
        # A few labels, such as a storm's status, may simply be a telling feature.
        if _names_a_unit(name) or (evidence.is_large and codes.max() + 1 >= _FEWEST_NUMBERS):
            message = (
                f"{subject} looks like a group: {evidence.sentence} So rows of one group never vouch for each other. "
                "If new rows will come from these same groups, say that there are no groups."
            )
            hint = Hint("groups", name, message, applied=True)
            return cases.changed(groups=columns[name] if stems is None else stems, hints=(*cases.hints, hint))
        message = (
            f"{subject} may be a group: {evidence.sentence} If new rows will come from new groups, make it the group."
        )
        doubts.append(Hint("groups", name, message))
    return cases.changed(doubts=(*cases.doubts, doubts[0])) if doubts else cases


def _evidence(name: Any, codes: Integers, probe: Probe) -> Fall | None:
    space = probe.space
    neighbours = probe.neighbours
    if name in probe.measure.columns and not _names_a_unit(name):
        # Rows that share an ordinary feature are near because of it. Those of a group are near without it too.
        if not (others := [column for column in probe.measure.columns if column != name]):
            return None
        space = probe.measure.keeping(probe.cases, others)
        neighbours = probe.nearest_in(space)
    share, chance = _sharing(codes, probe.anchors, neighbours)
    if excess(share, chance) < _LEAST_EXCESS:
        return None
    fall = probe.fall(space, codes[probe.anchors, None] == codes)
    sentence = f"{share:.0%} of the rows share it with their nearest neighbour."
    return fall and fall._replace(sentence=f"{sentence} {fall.sentence}")


def _may_group(cells: pd.Series) -> bool:
    kind = feature_kind(cells)
    if kind not in ("numeric", "categorical", "identifier"):
        return False
    if kind == "numeric" and (cells.dtype.kind not in "iuf" or np.modf(cells.to_numpy(float, na_value=0))[0].any()):
        return False
    if _names_a_unit(cells.name):
        fewest = _FEWEST_NAMED_GROUPS
    else:
        fewest = _FEWEST_NUMBERS if kind == "numeric" else _FEWEST_LABELS
    return len(factorize(cells)[1]) >= fewest


def _names_a_unit(name: Any) -> bool:
    return names_an_identifier(name) or not _UNIT_WORDS.isdisjoint(name_words(name)[-1:])


def _group_codes(cells: pd.Series) -> Integers:
    """A row with a gap is a group of its own."""
    stems = group_stems(cells)
    codes, labels = factorize(cells if stems is None else stems)
    return np.where(codes < 0, len(labels) + np.arange(len(codes)), codes)


def _renames_outcome(codes: Integers, probe: Probe) -> bool:
    """Such a column is a leak, which `data_warnings` reports."""
    outcome = probe.cases.outcomes
    pairs = np.unique(codes * len(outcome.levels) + outcome.codes)
    return outcome.has_classes and len(pairs) <= int(np.count_nonzero(outcome.sizes))


def _sharing(codes: Integers, anchors: Integers, neighbours: Integers) -> tuple[float, float]:
    """How often an anchor's nearest neighbour is of its group, and how often a random other row would be."""
    share = np.mean((codes[anchors] == codes[neighbours]) & (neighbours >= 0))
    chance = np.mean(np.bincount(codes)[codes[anchors]] - 1) / (len(codes) - 1)
    return float(share), float(chance)
