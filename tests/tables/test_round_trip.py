"""Random tables, written in random dialects, come back with the same values."""

import csv
import io
from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from coat_core import read_table
from coat_core.tables import values
from coat_core.tables.export import to_csv
from coat_core.tables.formats import delimited

NAMES = ["size", "body mass", "höhe", "a,b", "p;q", 'the "best"', "rate (%)", "it's", "x|y"]
LABELS = ["red", "dark blue", "café", "a, b", "x;y", 'say "hi"', "it's", "none", "+", "two\nlines", "p|q", "<b>"]
ODD_LINES = [b"", b"\n", b"1\n", b"1,2;3\t4|5,6;7\t8|9,,,,;;;;x\n", b'"open\n', b'"a\nremark"\n']
ROUNDS = settings(max_examples=50, derandomize=True, deadline=None, database=None)


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(6, 40))
    makers = {
        "whole": lambda: rng.integers(-50, 900, rows),
        "decimal": lambda: (rng.normal(size=rows) * 10.0 ** rng.integers(0, 6)).round(2),
        "label": lambda: rng.choice(rng.choice(LABELS, 3, replace=False), rows),
        "date": lambda: pd.Timestamp("2020-01-13") + pd.to_timedelta([0, *rng.integers(0, 900, rows - 1)], "D"),
    }
    kinds = ["decimal", *draw(st.lists(st.sampled_from(list(makers)), min_size=1, max_size=6))]
    frame = pd.DataFrame(dict(zip(rng.permutation(NAMES), (makers[kind]() for kind in kinds), strict=False)))
    gaps = rng.random(frame.shape) < draw(st.sampled_from([0, 0.1]))
    gaps[0], gaps[:, 0] = False, False
    return frame.mask(gaps).iloc[:, rng.permutation(len(kinds))]


@st.composite
def files(draw):
    frame = draw(tables())
    pick = lambda *choices: draw(st.sampled_from(choices))  # noqa: E731
    separator, gap = pick(",", ";", "\t", "|"), pick("", "NA", "?", "NULL")
    thousands, decimal = pick(("", "."), (",", "."), ("", ","), (".", ","), (" ", ","))
    date_format = pick("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y")

    def spelled(cell):
        if pd.isna(cell):
            return gap
        if isinstance(cell, float):
            return f"{cell:,.2f}".translate({ord(","): thousands, ord("."): decimal})
        return cell.strftime(date_format) if isinstance(cell, pd.Timestamp) else str(cell)

    text, line_end = io.StringIO(), pick("\n", "\r\n")
    text.write(pick("", "", f"A title{line_end}{line_end}", f"# a comment, with a comma{line_end}"))
    writer = csv.writer(
        text, delimiter=separator, lineterminator=line_end, quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    writer.writerows([frame.columns, *([spelled(cell) for cell in row] for row in frame.astype(object).to_numpy())])
    return frame, text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16"))


def cells(frame):
    return [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


@ROUNDS
@given(files())
def test_random_dialects(case):
    frame, content = case
    assert cells(read_table(content).frame) == cells(frame)


@ROUNDS
@given(files(), st.sampled_from(ODD_LINES), st.integers(3, 6))
def test_arrow_and_threads_read_as_plain_python_does(case, odd_line, position):
    lines = case[1].splitlines(keepends=True)
    content = b"".join([*lines[:position], odd_line * (b"\0" not in case[1]), *lines[position:]])
    slow = read_table(content, ragged="skip")
    with (
        patch.multiple(delimited, ARROW_FROM_BYTES=0, ROWS_WORTH_THREADS=0),
        patch.object(values, "ROWS_WORTH_THREADS", 0),
    ):
        fast = read_table(content, ragged="skip")
    assert cells(fast.frame) == cells(slow.frame) and fast.notes == slow.notes


def test_a_large_file_keeps_the_quotes_around_a_part_of_a_cell():
    table = read_table(b"n,who\n" + b"1,Ann Lee\n2,Bo Wu\n" * 20_000 + b'3,"Big" Joe\n4,Bo Wu\n')
    assert table.frame["who"].iloc[-2] == '"Big" Joe'


FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "'=quoted", "=a\r=b"]


def test_exported_cells_never_start_a_formula():
    frame = pd.DataFrame({"=name": FORMULAS, "kind": pd.Categorical(FORMULAS)}, index=pd.Index(FORMULAS, name="@at"))
    rows = list(csv.reader(io.StringIO(to_csv(frame, index=True), newline="")))
    assert len(rows) == len(FORMULAS) + 1
    assert all(cell.startswith("'") for row in rows for cell in row if cell != "kind")


def test_numbers_and_bare_signs_are_exported_as_they_are():
    frame = pd.DataFrame({"x": [-1.5, 2.0], "sign": ["+", "-"], "mixed": [-3, "-4"], -1: [True, False]})
    assert to_csv(frame) == "x,sign,mixed,-1\n-1.5,+,-3,True\n2.0,-,-4,False\n"


def test_an_export_is_read_back():
    labels = [*FORMULAS[:5], "'=quoted", "'tis", "+", "-", "\x1b[31mred", "![x](y)"]
    frame = pd.DataFrame({"=name": labels, "-x": np.arange(len(labels)) - 2.5})
    assert cells(read_table(to_csv(frame).encode()).frame) == cells(frame)
