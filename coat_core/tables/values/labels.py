"""A column of text to labels, identifiers or free text, and which spellings in it are the same label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables.kinds import ROWS_TO_JUDGE, words_kind
from coat_core.tables.notes import quoted, some
from coat_core.tables.values.cells import Cells, Column
from coat_core.tables.values.gaps import MISSING_LABELS, na_is_a_code

_SUM = re.compile(r"(?i)(?:grand |(?P<of>.+?) )?(?:sub-? ?)?total:?")
_YES = {"yes", "y", "true", "t", "1", "oui", "ja", "si", "sí", "sim", "wahr", "vrai", "verdadero", "да"}
_NO = {"no", "n", "false", "f", "0", "non", "nein", "nee", "não", "falsch", "faux", "falso", "нет"}
_TICKS = _YES | {"x", "✓", "✔", "☑", "√", "•", "checked", "on"}
UNTICKED = "(blank)"
_EVERYDAY_INITIALS = {"m", "f", "y", "n", "t", "no", "ok", "ja", "si"}


def read_labels(cells: Cells) -> Column:
    plan = cells.plan
    if (known := _all_known(cells)) is not None:
        return Column(known, "categorical")
    gaps = cells.among(_missing_labels(cells))
    cells.note_gaps(gaps)
    present = _normalized(cells.distinct.filter(~gaps) if gaps.any() else cells.distinct)
    counts = cells.counts[~gaps]
    kind = plan.kind or words_kind(cells.name, present[:200].to_pylist(), len(present), int(counts.sum()))
    if (
        plan.declared
        and kind == "categorical"
        and not plan.ordered
        and len(present) == len(cells.text) >= ROWS_TO_JUDGE
    ):
        kind = "identifier"  # No two rows share a category.
    positions = np.where(gaps, -1, np.cumsum(~gaps) - 1)
    if kind in ("identifier", "text"):
        if plan.labels and not plan.declared and cells.context.options.merge_labels is not False:
            names = present.to_pylist()
            merges = _matched_spellings(names, set(plan.labels))
            _note_merges(cells, merges)
            present = pa.array([merges.get(name, name) for name in names], pa.string())
        text = present.take(pa.array(positions[cells.codes], mask=gaps[cells.codes]))
        return Column(pd.Series(text, dtype="str", name=cells.name), kind)
    labels = present.to_pylist()
    tally = Counter[str]()
    for label, count in zip(labels, counts.tolist(), strict=True):
        tally[label] += count
    # A spreadsheet labels the subtotal of the rows of North "North Total".
    if sums := [match[0] for match in map(_SUM.fullmatch, labels) if match and (match["of"] or match[0]) in tally]:
        cells.note(f"Rows labelled {some(sums)} in ", " may be sums of other rows. They were kept.")
    merges = _merges(cells, tally)
    labels = [merges.get(label, label) for label in labels]
    gap_label = _label_of_gaps(cells, labels, gaps)
    if gap_label:
        labels.append(gap_label)
    categories = _categories(cells, labels)
    code_of = {label: code for code, label in enumerate(categories)}
    # A gap has the position -1, and so takes the last of these codes.
    codes = np.array([code_of[label] for label in labels] + ([] if gap_label else [-1]))[positions]
    codes = codes.astype(np.min_scalar_type(-len(categories) - 1))  # pandas would narrow them later, in every row.
    values = pd.Categorical.from_codes(codes.take(cells.codes), pd.Index(categories, dtype="str"), plan.ordered)
    is_guessed = plan.kind is None or plan.declared
    if is_guessed:
        kind = "categorical" if len(set(labels)) > 1 else "constant"
    return Column(pd.Series(values, name=cells.name, copy=False), kind)


def _all_known(cells: Cells) -> pd.Categorical | None:
    """The quick way, for new rows that hold nothing but the training table's labels."""
    if cells.plan.dtype is None or cells.also_missing:
        return None
    codes = pc.index_in(cells.text, pa.array(cells.plan.labels, pa.string()))
    return None if codes.null_count else pd.Categorical.from_codes(codes.to_numpy(), dtype=cells.plan.dtype)


def _categories(cells: Cells, labels: list[str]) -> list[str]:
    """New rows keep all of the training table's labels, and a scale keeps all of its steps. Other labels follow."""
    plan = cells.plan
    known = plan.labels or []
    if plan.ordered:
        known = [label for label in known if label not in cells.also_missing]
    elif plan.declared:
        known = sorted(set(known) & set(labels))
    return list(dict.fromkeys([*known, *sorted(labels)]))


def _label_of_gaps(cells: Cells, labels: list[str], gaps: np.ndarray) -> str | None:
    """In a column that is either ticked or blank, a blank is an answer and not a gap."""
    plan = cells.plan
    if plan.labels is not None and not plan.declared:
        return UNTICKED if UNTICKED in plan.labels else None
    if len(set(labels)) != 1 or not gaps.any() or UNTICKED in cells.also_missing or len(plan.labels or []) > 1:
        return None
    blanks = int(cells.counts[gaps].sum())
    ticks = len(cells.text) - blanks
    # A survey ticks a box by repeating its words. One remark, or a constant with a few holes, is no such box.
    repeats_words = ticks > 1 and blanks >= max(2, len(cells.text) / 20) and cells.among({"", UNTICKED})[gaps].all()
    if fold(labels[0]) not in _TICKS and not repeats_words:
        return None
    cells.note("Each row is ticked or blank in ", f", so a blank is the label {UNTICKED!r}.", "blank_is_missing")
    return UNTICKED


def _normalized(cells: pa.Array) -> pa.Array:
    """Make text that looks the same equal: no-break spaces become spaces, and accents join their letters."""
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    return pa.array(
        [unicodedata.normalize("NFC", cell).replace("\xa0", " ") for cell in cells.to_pylist()], pa.string()
    )


def _missing_labels(cells: Cells) -> set[str]:
    known = cells.plan.labels
    missing = MISSING_LABELS - cells.not_missing - set(known or [])
    undecided = "NA" in missing - cells.also_missing and known is None and cells.among({"NA"}).any()
    if undecided and na_is_a_code(cells.name, cells.distinct[:1000].to_pylist()):
        cells.note("Kept 'NA' as a label in ", ", where it stands among other codes.", "missing")
        missing = missing - {"NA"}
    return missing | cells.also_missing | {""}


def _merges(cells: Cells, counts: dict[str, int]) -> dict[str, str]:
    plan = cells.plan
    if cells.context.options.merge_labels is False:
        merges = {}
    elif plan.labels is None:
        # Text that was stored as text keeps 1 and 1.0 apart.
        spellings = {label: count for label, count in counts.items() if not (plan.declared and label[0].isdigit())}
        merges = _merged_spellings(spellings)
    else:
        merges = _matched_spellings(counts, set(plan.labels))
    _note_merges(cells, merges)
    if plan.labels is not None and (new := sorted(set(counts) - set(merges) - set(plan.labels))):
        known_from = "declared" if plan.declared else "in the training table"
        placed = " They come last in its order." if plan.ordered else ""
        cells.note("In ", f", these labels were not {known_from}: {some(new)}.{placed}")
    return merges


def _note_merges(cells: Cells, merges: dict[str, str]) -> None:
    if merges:
        pairs = [f"{quoted(rare)} as {quoted(usual)}" for rare, usual in list(merges.items())[:6]]
        cells.note("In ", f", read {', '.join(pairs)}{' and more' * (len(merges) > 6)}.", "merge_labels")


def fold(label: str) -> str:
    """A label without its case, spacing, final full stop and choice of Unicode form."""
    plain = label if label.isascii() else unicodedata.normalize("NFKC", label)
    plain = " ".join(plain.casefold().split())
    if whole := re.fullmatch(r"(-?\d+)\.0+", plain):
        return whole[1]
    return plain.removesuffix(".") if len(plain) > 2 and not plain.endswith("..") else plain


def is_yes_no(labels: Collection[str]) -> bool:
    """Whether these are spellings of yes and no, perhaps beside an answer or two such as 'maybe'."""
    if len(labels) > 40:
        return False
    folded = {fold(label) for label in labels}
    answers, others = folded & (_YES | _NO), folded - _YES - _NO
    if len(others) > 2 or any(len(other) < 3 or not other[0].isalpha() for other in others):
        return False
    # Bare letters other than y and n are codes: f, n, t and y may be flat, none, tapering and yellow.
    return any(len(answer) > 1 for answer in answers) or ({"y", "n"} <= answers and not answers & {"t", "f"})


def as_bit(label: str) -> str:
    """Spell yes as 1 and no as 0. Any other label stays as it is."""
    return {"yes": "1", "no": "0"}.get(_key(label, yes_no=True), label)


def _merged_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each rarer spelling of a label to its commonest one."""
    yes_no = is_yes_no(counts)
    groups: dict[str, list[str]] = {}
    for label in counts:
        groups.setdefault(_key(label, yes_no), []).append(label)
    merges = {}
    for key, spellings in groups.items():
        if len(spellings) == 1:
            continue
        usual = max(spellings, key=lambda label: (counts[label], label != label.upper(), label[:1].isupper()))
        for label in spellings:
            if label != usual and (yes_no or not _case_is_the_code(key, counts[label], counts[usual], groups)):
                merges[label] = usual
    return merges


def _case_is_the_code(key: str, count: int, usual_count: int, keys: Collection[str]) -> bool:
    """AA, Aa and aa are three genotypes: short codes that are all in common use stay apart."""
    if len(key) > 2 or not key.isascii() or not key.isalpha() or key in _EVERYDAY_INITIALS:
        return False
    return count > max(2, usual_count / 4) and (len(set(key)) == 1 == len(keys) or (len(keys) > 12 and len(key) == 1))


def _matched_spellings(labels: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Map new rows' spellings to the labels of the training table."""
    if not (labels := [label for label in labels if label not in known]):
        return {}
    yes_no = (0 < len(known) <= 2 and {fold(label) for label in known} <= _YES | _NO) or is_yes_no(known)
    by_key = {_key(label, yes_no): label for label in known}
    keys = {label: _key(label, yes_no) for label in labels}
    return {label: by_key[key] for label, key in keys.items() if key in by_key}


def _key(label: str, yes_no: bool) -> str:
    folded = fold(label)
    return folded if not yes_no else "yes" if folded in _YES else "no" if folded in _NO else folded
