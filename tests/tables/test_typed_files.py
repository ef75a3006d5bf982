"""A typed file has already said what it holds."""

import io

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from coat_core import read_table

CODES = ["250.1", "250.10", "042", "42", "1", "1.0"]
GRADES = ["low", "mid", "high", "top"]


def parquet(frame):
    file = io.BytesIO()
    frame.to_parquet(file) if isinstance(frame, pd.DataFrame) else frame.write_parquet(file)
    return file.getvalue()


def statistical(suffix, frame, folder, **options):
    getattr(pyreadstat, f"write_{suffix}")(frame, folder / "data", **options)
    return read_table(folder / "data")


def test_text_stays_text_unless_the_user_says_otherwise(tmp_path):
    frame = pd.DataFrame({"code": CODES * 2, "day": ["2024-01-31", "2024-02-01"] * 6})
    arff = "@relation r\n@attribute code string\n@attribute day string\n@data\n" + frame.to_csv(
        header=False, index=False
    )
    for table in (read_table(parquet(frame)), statistical("sav", frame, tmp_path), read_table(arff.encode())):
        assert table.frame["code"].tolist() == CODES * 2 and table.kinds == {"code": "categorical", "day": "date"}
        assert "stores the digits in 'code' as text" in " ".join(table.notes)
    assert read_table(parquet(frame), kinds={"code": "numeric"}).frame["code"][2] == 42


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"grade": pd.Categorical(["top", "low", None, "high"], GRADES, ordered=True)}),
        pl.DataFrame({"grade": pl.Series(["top", "low", None, "high"], dtype=pl.Enum(GRADES))}),
    ],
    ids=["pandas", "polars"],
)
def test_an_order_survives_parquet_and_new_rows(frame):
    table = read_table(parquet(frame))
    new = read_table(b"grade\nMID\n", like=table).frame["grade"]
    assert table.frame["grade"].dtype == new.dtype == pd.CategoricalDtype(GRADES, ordered=True) and new[0] == "mid"


def test_ordered_numbers_in_parquet_are_in_the_order_of_their_size():
    column = read_table(parquet(pd.DataFrame({"size": pd.Categorical([10, 2, 9], ordered=True)}))).frame["size"]
    assert column.cat.ordered and list(column.cat.categories) == ["2", "9", "10"]


def test_an_ordinal_scale_has_every_step_but_no_missing_code(tmp_path):
    options = {
        "variable_value_labels": {"grade": {**dict(enumerate(GRADES, 1)), 9: "refused"}},
        "variable_measure": {"grade": "ordinal"},
        "missing_ranges": {"grade": [9]},
    }
    column = statistical("sav", pd.DataFrame({"grade": [4.0, 2, 9, 3]}), tmp_path, **options).frame["grade"]
    assert column.dtype == pd.CategoricalDtype(GRADES, ordered=True) and column.isna().sum() == 1


@pytest.mark.parametrize(
    ("suffix", "stored"),
    [
        ("dta", {"%tdDD/NN/CCYY": 23192, "%tcHH:MM": 23192 * 864e5, "%tm": 762, "%-tq": 254, "%th": 127}),
        ("xport", {"WORDDATE18.": 23192, "YYQ6.": 23192, "DTDATE9.": 23192 * 86400, "E8601DT19.": 23192 * 86400}),
        ("sav", {"MOYR8": 13907548800, "QYR8": 13907548800, "ADATE10": 13907548800}),
    ],
)
def test_a_dates_format_says_what_its_number_counts(suffix, stored, tmp_path):
    frame = pd.DataFrame({f"V{at}": [float(number), 0, None] for at, number in enumerate(stored.values())})
    table = statistical(suffix, frame, tmp_path, variable_format=dict(zip(frame, stored, strict=True)))
    assert set(table.kinds.values()) == {"date"} and (table.frame.iloc[0] == pd.Timestamp("2023-07-01")).all()


def test_weeks_years_and_durations(tmp_path):
    frame = pd.DataFrame({"week": [52.0 * 63 + 2, 0], "year": [2023.0, 1999]})
    row = statistical("dta", frame, tmp_path, variable_format={"week": "%tw", "year": "%ty"}).frame.iloc[0]
    assert row.tolist() == [pd.Timestamp("2023-01-15"), pd.Timestamp("2023-01-01")]
    waits = statistical("sav", pd.DataFrame({"wait": [131_400.0, 900]}), tmp_path, variable_format={"wait": "TIME8"})
    assert waits.frame["wait"].tolist() == [36.5, 0.25]


@pytest.mark.parametrize("rows", ["1,a,{2.5}\n2,b\n", "{0 1}, {2.5}\n{0 2, 1 b}\n"], ids=["dense", "sparse"])
def test_the_weights_of_arff_rows_are_noted(rows):
    table = read_table(f"@relation r\n@attribute x real\n@attribute y {{a,b}}\n@data\n{rows}".encode())
    assert table.frame.to_numpy().tolist() == [[1, "a"], [2, "b"]] and "weights (line 5)" in " ".join(table.notes)


def test_a_nominal_that_names_each_row_is_an_identifier():
    names = [f"plant{n}" for n in range(25)]
    text = f"@relation r\n@attribute plant {{{','.join(names)}}}\n@attribute x real\n@data\n"
    table = read_table((text + "".join(f"{name},{len(name)}\n" for name in names)).encode())
    assert table.kinds["plant"] == "identifier"
