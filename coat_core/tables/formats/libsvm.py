"""LIBSVM's sparse text, with lines such as `+1 3:0.5 7:2`, to a grid. scikit-learn reads it."""

import io
import re

import numpy as np
import pyarrow as pa

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid

_NUMBER = rb"[-+]?[\d.]++(?:[eE][-+]?\d++)?"
LIBSVM_START = (
    rb"(?:\s*+(?:#.*+|[-+\d.]++[ \t]*+\n))*+\s*+"  # Comments, and rows whose features are all 0, may come first.
    rb"(?!\S++(?:[ \t]++\d\d?:[0-5]\d)++[ \t]*+\n)"  # A line such as `1 10:30 11:45` holds times.
    rb"%b(?:,\d++)*+(?:[ \t]++(?:\d++|qid):%b)++[ \t]*+(?:#|\n|\Z)" % (_NUMBER, _NUMBER)
)


def read_libsvm(text: bytes, context: Context) -> Grid:
    from sklearn.datasets import load_svmlight_file  # It is slow to import, and most files do not need it.

    limits.check_shape(text.count(b"\n") - 1, 1)
    try:
        features, labels = load_svmlight_file(io.BytesIO(text), zero_based=True, multilabel=True)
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
    return Grid(columns, np.arange(1, len(labels) + 1), "row", names=names)
