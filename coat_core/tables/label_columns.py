"""A column of text to labels, identifiers or free text."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables import marks
from coat_core.tables.cells import Cells, Column, Plan, note_marks
from coat_core.tables.export import unguarded
from coat_core.tables.grid import flags
from coat_core.tables.kinds import words_kind
from coat_core.tables.labels import matched_spellings, merged_spellings
from coat_core.tables.notes import quoted, some

_SUM = re.compile(r"(?i)(?:grand |sub-? ?)?total:?")


def as_labels(cells: Cells, plan: Plan) -> Column:
    gaps = cells.among(_label_marks(cells, plan))
    note_marks(cells, gaps)
    present = cells.distinct.filter(~gaps)
    guarded = flags(pc.starts_with(present, "'")).any()
    if guarded and (bare := [unguarded(cell) for cell in present.to_pylist()]) != present.to_pylist():
        cells.note("Took off the apostrophe that keeps a spreadsheet from running cells of ", " as formulas.")
        present = pa.array(bare, pa.string())
    counts = cells.counts[~gaps]
    kind = plan.kind or words_kind(cells.name, present[:200].to_pylist(), len(present), int(counts.sum()))
    codes = np.where(gaps, -1, np.cumsum(~gaps) - 1)
    if kind in ("identifier", "text"):
        text = present.take(pa.array(codes[cells.codes], mask=gaps[cells.codes]))
        return Column(pd.Series(text, dtype="str", name=cells.name), kind)
    labels = [unicodedata.normalize("NFC", label) for label in present.to_pylist()]
    tally = Counter[str]()
    for label, count in zip(labels, counts.tolist(), strict=True):
        tally[label] += count
    if sums := [label for label in labels if _SUM.fullmatch(label)]:
        cells.note(f"Rows labelled {some(sums)} in ", " may be sums of other rows. They were kept.")
    merges = _merges(cells, tally, plan)
    labels = [merges.get(label, label) for label in labels]
    categories = pd.Index(list(dict.fromkeys([*sorted(plan.labels or []), *sorted(labels)])), dtype="str")
    codes = np.append(categories.get_indexer(pd.Index(labels, dtype="str")), -1)[codes]
    series = pd.Series(pd.Categorical.from_codes(codes[cells.codes], categories), name=cells.name)
    if plan.declared:
        series = series.cat.remove_unused_categories()
    alone = len(series.cat.categories) <= 1 and (plan.kind is None or plan.declared)
    return Column(series, "constant" if alone else kind)


def _label_marks(cells: Cells, plan: Plan) -> set[str]:
    missing = marks.IN_LABELS - cells.kept_marks - set(plan.labels or [])
    undecided = "NA" in missing - cells.extra_marks and plan.labels is None and cells.among({"NA"}).any()
    if undecided and marks.na_is_a_code(cells.name, cells.distinct[:1000].to_pylist()):
        cells.note("Kept 'NA' as a label in ", ", where it stands among other codes.", "missing")
        missing = missing - {"NA"}
    return missing | cells.extra_marks | {""}


def _merges(cells: Cells, counts: dict[str, int], plan: Plan) -> dict[str, str]:
    if cells.context.options.merge_labels is False:
        merges = {}
    elif plan.labels is None:
        merges = merged_spellings(counts)
    else:
        merges = matched_spellings(counts, set(plan.labels))
    if merges:
        pairs = [f"{quoted(rare)} as {quoted(usual)}" for rare, usual in list(merges.items())[:6]]
        cells.note("In ", f", read {', '.join(pairs)}{' and more' * (len(merges) > 6)}.", "merge_labels")
    if plan.labels is not None and (new := sorted(set(counts) - set(merges) - set(plan.labels))):
        cells.note(
            "In ", f", these labels were not {'declared' if plan.declared else 'in the training table'}: {some(new)}."
        )
    return merges
