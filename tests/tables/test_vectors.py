"""Vectors in a table's cells, and in NumPy's files."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

from coat_core import InputError, read_table
from coat_core.tables import read_vectors
from coat_core.tables.export import to_csv
from coat_core.tables.vectors import as_matrix

MATRIX = np.random.default_rng(0).normal(size=(6, 300)).round(3)


def framed(vectors):
    return pd.DataFrame({"e": list(vectors), "y": list("ababab")})


def saved(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


@pytest.mark.parametrize("width", [3, 300])
@pytest.mark.parametrize(
    "write",
    [
        lambda matrix: framed(matrix).to_parquet(),
        lambda matrix: framed(matrix).to_json(orient="records", lines=True).encode(),
        lambda matrix: framed(matrix).to_csv(index=False).encode(),
        lambda matrix: framed(matrix.tolist()).to_csv(index=False).encode(),
        lambda matrix: framed(map(list, matrix)).to_csv(index=False, sep="\t").encode(),
        lambda matrix: to_csv(read_table(framed(matrix).to_parquet()).written).encode(),
    ],
    ids=["Parquet", "JSON", "NumPy's print", "lists", "lists of NumPy's floats", "exported"],
)
def test_a_column_of_vectors_keeps_its_numbers(write, width):
    table = read_table(write(MATRIX[:, :width]))
    assert table.kinds == {"e": "vector", "y": "categorical"}
    np.testing.assert_array_equal(as_matrix(table.frame["e"]), MATRIX[:, :width])


@pytest.mark.parametrize("cells", [["a", "b"], ["1", "2"], [1], [0, 10]], ids=str)
def test_other_lists_are_no_vectors(cells):
    assert read_table(framed([cells] * 5 + [cells * 2]).to_parquet()).kinds["e"] == "categorical"


def test_a_faulty_vector_is_named_by_its_row():
    frame = framed([[0.5, 1, 2], [0.5, 1], None, [0.1, np.nan, 3], [1, 2, 3], [4, 5, 6]])
    table = read_table(frame.to_parquet())
    assert "2 numbers instead of 3 counts as missing: row 2" in table.notes[0] and "row 4" in table.notes[1]
    assert np.isnan(as_matrix(table.frame["e"])).all(axis=1).tolist() == [False, True, True, True, False, False]
    with pytest.raises(InputError, match="row 2, 'e' holds a vector of 2 numbers instead of 3"):
        as_matrix(frame["e"])
    with pytest.raises(InputError, match="row 4, 'e' holds a vector with a missing"):
        as_matrix(frame["e"][2:])


def test_vectors_that_numpy_cut_short_are_pointed_out():
    assert "cut short" in read_table(framed(np.tile(MATRIX, 4)).to_csv(index=False).encode()).notes[0]


def test_numpy_files():
    single = read_vectors(saved(np.save, MATRIX.astype(np.float32)), "glove.npy")["glove"]
    assert single.dtype == np.float32 and np.allclose(single, MATRIX)
    assert list(read_vectors(saved(np.savez, a=MATRIX, y=np.arange(6), b=MATRIX), "two.npz")) == ["two:a", "two:b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.save, MATRIX.astype(object)), "never loaded"),
        (saved(np.savez, a=MATRIX.astype(object)), "never loaded"),
        (pickle.dumps(MATRIX), "no .npy"),
        (saved(np.save, MATRIX)[:-9], "cut short"),
        (saved(np.save, MATRIX[0]), r"shape \(300,\)"),
        (saved(np.save, np.array([[1, 2], [np.nan, 3]])), "Row 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_numpy_files_are_refused_by_name(content, message):
    with pytest.raises(InputError, match=rf"'bad\.npy'.*{message}"):
        read_vectors(content, "bad.npy")
