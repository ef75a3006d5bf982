"""LIBSVM's sparse text, with lines such as `+1 3:0.5 7:2`, to a grid. scikit-learn reads it."""

import io
import re

import numpy as np
import pyarrow as pa

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Plan

_NUMBER = rb"[-+]?[\d.]++(?:[eE][-+]?\d++)?"
LIBSVM_START = (
    rb"(?:\s*+(?:#.*+|[-+\d.]++[ \t]*+\n))*+\s*+"  # Comments, and rows whose features are all 0, may come first.
    rb"%b(?:,\d++)*+(?:[ \t]++(?:\d++|qid):%b)++[ \t]*+(?:#|\n|\Z)" % (_NUMBER, _NUMBER)
)
_CLOCK = re.compile(rb"(?:[01]?\d|2[0-4]):[0-5]\d")
_BYTES_JUDGED = 20_000


def is_libsvm(text: bytes) -> bool:
    """Lines such as `1 10:30 11:45` may hold times. Those are as many in each line, and their hours change."""
    lines = text[: text.find(b"\n", _BYTES_JUDGED) + 1 or None].split(b"\n")
    rows = [cells[1:] for line in lines if (cells := line.partition(b"#")[0].split())]
    if len(set(map(len, rows))) > 1 or not all(_CLOCK.fullmatch(cell) for row in rows for cell in row):
        return True
    features = {tuple(cell.partition(b":")[0] for cell in row) for row in rows}
    return len(features) == 1 and features.pop()[:1] in ((b"0",), (b"1",))


def read_libsvm(text: bytes, context: Context) -> Grid:
    from sklearn.datasets import load_svmlight_file  # It is slow to import, and most files do not need it.

    limits.check_shape(text.count(b"\n") - 1, 1)
    try:
        features, labels, queries = load_svmlight_file(
            io.BytesIO(text), zero_based=True, multilabel=True, query_id=True
        )
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"Each line of a LIBSVM file should look like '1 3:0.5 7:2', but one does not: {error}"
        ) from None
    # Features count from 1 unless the file has a feature 0. New rows may never mention the training table's last ones.
    trained_on = map(str, context.like.columns if context.like else [])
    known = [int(name[1:]) for name in trained_on if re.fullmatch("x[0-9]{1,9}", name)]
    first, last = min([features.indices.min(initial=1), *known]), max([features.shape[1] - 1, *known])
    limits.check_shape(len(labels), last - first + 2)
    features.resize(len(labels), last + 1)
    context.notes.add("The features are named x1, x2 and so on, and one that a line leaves out is 0.")
    columns = [pa.array(values) for values in features.T.toarray(order="C")[first:]]
    columns.append(pa.array([",".join(f"{label:.15g}" for label in row) for row in labels], pa.string()))
    names = [*(f"x{number}" for number in range(first, last + 1)), "label"]
    rows = np.arange(1, len(labels) + 1)
    if len(queries) == len(labels):
        context.notes.add("The column 'qid' holds each row's query. It is no feature, but can serve as the group.")
        return Grid([pa.array(queries), *columns], rows, "row", names=["qid", *names], declared={0: Plan("identifier")})
    if len(queries):
        context.notes.add("Left out the qid, as only some of the lines have one.")
    return Grid(columns, rows, "row", names=names)
