"""Numbers, dates, labels and gaps in their many spellings, and what kind each column is."""

from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from coat_core import Cleaning, InputError, Table, read_table, select_cases
from coat_core.tables import as_table
from coat_core.tables.export import to_csv
from coat_core.tables.kinds import column_kind

NAN = np.nan


def read(cells, name="value", separator=",", **options):
    frame = pd.DataFrame({"other": np.arange(len(cells)) % 3, name: cells})
    table = read_table(frame.to_csv(index=False, sep=separator).encode(), **options)
    return table.frame[name], table.kinds[name], " ".join(table.notes)


@pytest.mark.parametrize(
    ("cells", "values", "noted"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6], ""),
        (["1.234,5", "12", "2.000"], [1234.5, 12, 2000], "Decimal commas"),
        (["1 234,5", "1\u202f000", "7"], [1234.5, 1000, 7], ""),
        (["1'234.5", "12,34,567", "7"], [1234.5, 1234567, 7], ""),
        (["1,234", "2,500", "12"], [1234, 2500, 12], "1,234 was read as over a thousand"),
        (["1 year", "2 years", "10 Years"], [1, 2, 10], "'year'"),
        (["1,234", "0,500", "12"], [1.234, 0.5, 12], "Decimal commas"),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25], "Both decimal"),
        (["$1,200.50", "-$3", "($4.00)", "$ (5)"], [1200.5, -3, -4, -5], "'$'"),
        (["$1,200.50", " $-   ", "$ -"], [1200.5, 0, 0], "'$'"),
        (["433 sq ft", "1,200 sq ft", "90 sq ft"], [433, 1200, 90], "'sq ft'"),
        (["12,50 €", "3 €", "−4 €"], [12.5, 3, -4], "'€'"),
        (["12%", "3.5 %", "100%"], [12, 3.5, 100], "without scaling"),
        (["12 kg", "3kg", "7.5 kg"], [12, 3, 7.5], "'kg'"),
        (["(12)", "5-", "−3", "+4", "１２"], [-12, -5, -3, 4, 12], ""),
        (["1e3", "2,5E-1", "3"], [1000, 0.25, 3], ""),
        (["1", " ", "n/a", "-", "None", "#DIV/0!", "2"], [1, NAN, NAN, NAN, NAN, NAN, 2], "'#DIV/0!' as missing"),
        (["1", "inf", "-Infinity", "2"], [1, NAN, NAN, 2], "Infinite values in 'value' count as missing (lines 3, 4)"),
        (["1", "2", "oops", "4"], [1, 2, NAN, 4], "'oops' in line 4"),
        (["30", "41", "33g", "45"], [30, 41, 33, 45], "'g'"),
        (["3000", "4100", "3 kg", "4500"], [3000, 4100, NAN, 4500], "'3 kg' in line 4"),
        (["€95.5M", "565K", "€0", "€1.1bn"], [95.5e6, 565e3, 0, 1.1e9], "'€95.5M' is 95,500,000"),
        (["950", "1.2k", "3m", "2B"], [950, 1200, 3e6, 2e9], "Multiplied out"),
        (["₹45 Lakh", "₹1.2 Cr", "₹80 L", "₹2 crores"], [4.5e6, 1.2e7, 8e6, 2e7], "Multiplied out"),
        (["1,5 Mio. €", "300 Tsd. €", "900 €"], [1.5e6, 3e5, 900], "Multiplied out"),
        (["1.2M views", "30K views", "12 views"], [1.2e6, 3e4, 12], "'view'"),
        (["12m", "3.5m", "40m"], [12, 3.5, 40], "Took 'm' off"),
        (["800m", "1.5km", "400 m"], [800, 1500, 400], "'1.5km' is 1,500"),
        (["290 g", "1.1 KG", "670g", "2 Kgs"], [290, 1100, 670, 2000], "to the unit 'gram'"),
        (["500 ml", "1.5L", "330ml"], [500, 1500, 330], "Converted"),
        (["512 GB", "1TB", "256GB"], [512, 1000, 256], "Converted"),
        (["20°C", "212°F", "5°C"], [20, 100, 5], "Converted"),
        (["900 sq ft", "1 acre", "1,200 sqft"], [900, 43560.17424, 1200], "Converted"),
        (["2h 30m", "45m", "5h", "1d 2h", "1h15"], [2.5, 0.75, 5, 26, 1.25], "to the unit 'hour'"),
        (["1 hr 30 min", "2 hrs", "PT1H15M"], [1.5, 2, 1.25], "Converted"),
        (["2y 6m", "3m", "1y"], [2.5, 0.25, 1], "Converted"),
        (["5'6\"", "6'", "5' 3''", "5′9″", "5 ft 6 in"], [5.5, 6, 5.25, 5.75, 5.5], "Converted"),
        (["11st 7lb", "10st 0lb", "12 st"], [11.5, 10, 12], "Converted"),
        (["$12/hr", "$30/hr", "$9.50 / hr"], [12, 30, 9.5], "'$/hr'"),
        (["10,000+", "500+", "0", "1M+"], [1e4, 500, 0, 1e6], "limit itself"),
        (["10+ years", "< 1 year", *(f"{n} years" for n in range(2, 8))], [10, 1, *range(2, 8)], "limit itself"),
        (["007", "012", "100"], [7, 12, 100], "start with a zero"),
        (["6:30", "18:00:00", "1:15 PM"], [6.5, 18, 13.25], "as hours"),
        (["0:00", "23:30", "25:15"], [0, 23.5, 25.25], "as hours"),
        (["36:30:00", "120:00:00", "2 days 01:15:00"], [36.5, 120, 49.25], "as hours"),
        (["CHF 12.–", "CHF 1'200.--", "CHF 5.20", "CHF -3.-"], [12, 1200, 5.2, -3], "'CHF'"),
        (["1.299,- €", "49,90 €", "5,00- €"], [1299, 49.9, -5], "'€'"),
        (["1,200円", "300円", "-5円"], [1200, 300, -5], "'円'"),
        (["1:20:47", "49:32", "1:07:19"], [4847, 2972, 4039], "as seconds"),
        (["3:45", "12:10", "1:02:03"], [225, 730, 3723], "as seconds"),
        (["1:31.5", "59.25", "58.5", "2:00"], [91.5, 59.25, 58.5, 120], "as seconds"),
        (["9:30", "10:15:36", "14:45:36"], [9.5, 10.26, 14.76], "as hours"),
        (["49:30", "51:15", "38:00"], [49.5, 51.25, 38], "as hours"),
        (["0.7", "<0.05", "< 0.05", ">90"], [0.7, 0.05, 0.05, 90], "limit itself: '<0.05', '< 0.05', '>90' in lines 3"),
        (["<0,5", "<0,5", "≤0,5", "0,75"], [0.5, 0.5, 0.5, 0.75], "limit itself"),
        (["1,2", "1,4", "1,6"], [1.2, 1.4, 1.6], "Decimal commas"),
        (["1,5", "2,5", "3,5", "4"], [1.5, 2.5, 3.5, 4], "Decimal commas"),
        (["'-1'", "'1'", "'1'"], [-1, 1, 1], ""),
        (["1", ".a", "3", ".b"], [1, NAN, 3, NAN], "'.a' as missing"),
    ],
)
def test_numbers(cells, values, noted):
    column, kind, notes = read(cells)
    np.testing.assert_allclose(column, values, rtol=1e-10)
    assert kind == "numeric" and noted in notes


def test_a_doubtful_number_follows_the_other_columns_or_the_option():
    assert read_table(b"a;b\n1.200;2,5\n3.400;1,25\n").frame["a"].tolist() == [1200, 3400]
    assert read_table(b"a;b\n1.200;2.5\n3.400;1.25\n").frame["a"].tolist() == [1.2, 3.4]
    assert read(["1,234", "2,500"], decimal=",")[0].tolist() == [1.234, 2.5]
    assert read(["1.234", "2.500"], decimal=",")[0].tolist() == [1234, 2500]
    column, _, notes = read(["1.234", "2.500"], separator=";")
    assert column.tolist() == [1.234, 2.5] and "give the decimal mark" in notes


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/2024", "2/3/2024"],
        ["31.01.24", "03.02.24"],
        ["2024/1/31", "2024/02/03"],
        ["31 Jan 2024", "3-Feb-24"],
        ["Wednesday, January 31st, 2024", "Feb. 3, 2024"],
        ["31. Januar 2024", "3 février 2024"],
        ["2024-01-31T01:00:00+01:00", "2024-02-03T00:00:00Z"],
        ["1/31/2024 12:00 AM", "2/3/2024 0:00"],
        ["2024/01/31 1:00:00 AM GMT+1", "2024/02/03 5:30:00 AM GMT+5:30"],
        ["2024-01-30 19:00:00 EST", "2024-02-03 01:00 CET"],
        ["2024-01-31 09:00 Asia/Tokyo", "2024-02-03T01:00:00+01:00[Europe/Paris]"],
        ["Tue Jan 30 16:00:00 PST 2024", "Sat Feb 03 2024 01:00:00 GMT+0100 (Central European Time)"],
        ["31JAN2024:00:00:00", "03FEB24:00:00:00.000"],
        ["31/Jan/2024:01:00:00 +0100", "03FEB2024"],
        ["45322", "45325"],
        ["20240131", "20240203"],
        ["2024013100", "2024020224"],
        ["202401310000", "202402030000"],
        ["20240131000000", "20240203000000"],
        ["20240131T000000", "20240203T0100+0100"],
        ["1706659200", "1706918400"],
    ],
)
def test_dates(cells):
    column, kind, _ = read(cells, name="date")
    assert kind == "date" and column.tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-03")]


def test_zones_are_named_in_the_notes():
    column, _, notes = read(["2024-01-31 12:00 CST", "2024-02-03 12:00 IST"])
    assert column.dt.hour.tolist() == [18, 12] and "CST as UTC-6" in notes and "'IST' were taken as written" in notes


def test_new_times_keep_the_training_tables_unit():
    training = read_table(b"finish,club\n1:20:47,a\n49:32,b\n1:07:19,a\n")
    assert read_table(b"finish\n50:00\n", like=training).frame["finish"].tolist() == [3000]


def test_a_doubtful_order_of_dates_is_noted_and_can_be_set():
    cells = ["01/02/2024", "03/04/2024"]
    assert "fit both orders" in read(cells)[2]
    assert read(cells, day_first=True)[0].dt.month.tolist() == [2, 4]
    assert read(cells, day_first=False)[0].dt.month.tolist() == [1, 3]


@pytest.mark.parametrize(
    "cells",
    [
        ["none", "some", "None of them"],
        ["NA", "FR", "DE"],
        ["Na", "K", "Cl"],
        ["+", "-", "+"],
        ["10-14", "15-19", "5-9"],
        ["1.2.10", "1.3.0", "2.0.1"],
        ["1st", "2nd", "3rd"],
        ["50:50", "60:40", "80:20"],
        ["1,-2", "3,-4", "5,-6"],
        ["3A", "4A", "5A"],
        ["2", "3", "4", "5more"] * 5,
        ["1", "2", "more"] * 5,
        ["$5", "€5", "£7", "€6"],
        ["f", "n", "t"],
        ["f", "n", "t", "y", "t"],
        ["n", "t", "y", "t"],
        ["1,2", "3", "1,3,4", "2"],
        ["1,2", "3", "2,4", "1,3"],
        ["1,2", "1", "2"],
        ["1", "2", "3", ">3"] * 5,
        ["<30", ">30", "<30"],
        ["0", "1", "2", "3+"] * 5,
        ["1", "2", "3 more", "2"] * 5,
        ["<=50K", ">50K", "<=50K"],
        ["$20k", "$30k", "$35k", "$50k+"],
        ["12A", "12B", "14K", "3C", "7F"],
        ["2 rooms", "3 beds", "1 bath"],
        ["AA", "Aa", "aa"] * 5,
        ["May", "June", "July"],
        ["0x1F", "0x20", "0x21"],
    ],
)
def test_labels_stay_as_written(cells):
    column, kind, _ = read(cells)
    assert kind == "categorical" and column.tolist() == cells


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Red", "red ", " RED", "Red", "blue"], ["Red"] * 4 + ["blue"]),
        (["Yes", "Y", "true", "Yes", "No", "No", "0", "n"], ["Yes"] * 4 + ["No"] * 4),
        (["M", "M", "m", "F", "F", "f"], ["M"] * 3 + ["F"] * 3),
        (["caf\xe9", "caf\xe9", "CAFE\u0301", "tea"], ["caf\xe9"] * 3 + ["tea"]),
        ([">50K", ">50K", ">50K.", "<=50K"], [">50K"] * 3 + ["<=50K"]),
    ],
)
def test_spellings_of_one_label_are_merged_with_a_note(cells, labels):
    column, _, notes = read(cells)
    assert column.tolist() == labels and "merge labels" in notes
    assert read(cells, merge_labels=False)[0].tolist() == [normalize("NFC", cell.strip()) for cell in cells]


def test_missing_marks_can_be_added_and_taken_back():
    assert read(["YES", "NO", "NA"])[0].isna().tolist() == [False, False, True]
    assert read(["red", "blue", "NA"], not_missing=["NA"])[0].tolist() == ["red", "blue", "NA"]
    assert read(["FR", "DE", "NA"], missing=["NA"])[0].isna().tolist() == [False, False, True]
    assert read(["5", "0.0", "7"], missing_in={"value": [0]})[0].isna().tolist() == [False, True, False]
    assert read(["5", "?", "7", "8"], not_missing=["?"])[0].tolist() == ["5", "?", "7", "8"]


@pytest.mark.parametrize(
    ("values", "missing", "doubtful"),
    [
        ([3, 5, 8, -999, 4], [-999], None),
        ([3, 5, 8, 9999, 4, -99.9], [9999, -99.9], None),
        ([900, 1500, 30, 44, 700, 1200, -200, -200], [-200], None),
        ([1, 2, 5, 3, -9, -8, -9], [-9, -8], None),
        ([1, 2, 5, 3, 99, 88, 99], [99, 88], None),
        ([1990, 2004, 2011, -1, -1], [-1], None),
        ([0, 14, 200, 35, 90, 7, -1, -1], [], -1),
        ([0, 0, 2174, 41310, 99999, 99999], [], 99999),
        ([0, 14, 200, 35, 90, 7, -100, -100], [], -100),
        ([3, 5, 8, 99, 4], [], 99),
        ([49, 99, 199, 29, 999, 999], [], 999),
        ([-150, -200, 30, 44, -90], [], None),
        ([-999, -1200, 310, -999], [], None),
        ([97, 98, 99, 95], [], None),
        ([-1, 0, 1, -1, -1, 1], [], None),
        ([-1, 1, 2, -1, -1, 1, 2], [], None),
    ],
)
def test_a_code_far_outside_is_missing_and_a_doubtful_one_is_pointed_out(values, missing, doubtful):
    content = pd.DataFrame({"x": values}).to_csv(index=False).encode()
    table = read_table(content)
    assert table.frame["x"].dropna().tolist() == [value for value in values if value not in missing]
    assert table.sentinels.get("x") == doubtful and len(table.notes) == len(missing) + (doubtful is not None)
    assert read_table(content, not_missing=missing).frame["x"].tolist() == values


def test_new_rows_have_the_training_tables_codes_units_and_century():
    training = read_table(
        b"age,mass,trip,built\n31,290 g,50m,Sep-63\n999,1 kg,1h 5m,Jan-99\n45,670 g,20m,May-04\n52,5 g,5m,May-04\n"
    )
    new = read_table(b"age,mass,trip,built\n999,2 kg,2h,Mar-31\n-99,3 oz,0:30,Mar-31\n", like=training).frame
    assert new["age"].isna().all() and new["mass"].round().tolist() == [2000, 85] and new["built"][0].year == 1931
    assert read_table({"trip": "2h"}, like=training).frame["trip"][0] == 120
    assert read_table({"trip": "1:30"}, like=training).frame["trip"][0] == 90
    assert read_table({"age": 9999}, like=training).frame["age"][0] == 9999


def test_a_month_and_a_short_year_are_a_date_in_the_nearer_century():
    assert read(["Sep-63", "Jan-99", "Dec-04"])[0].dt.strftime("%Y-%m").tolist() == ["1963-09", "1999-01", "2004-12"]
    assert read(["Sep-25", "Jan-28", "Dec-34"])[0].dt.year.tolist() == [2025, 2028, 2034]
    assert "taken as the year" in read(["Sep-12", "Jan-14"])[2]


def test_stamps_are_dates_under_any_name_but_an_identifiers():
    stamps = [f"201701{day:02}0030" for day in range(1, 13)]
    assert read(stamps, "start")[0].iloc[-1] == pd.Timestamp("2017-01-12 00:30")
    assert read(["201809", "201810"], "period")[1] == "date" and read([201809, 350_000], "time")[1] == "numeric"
    assert read(stamps, "game_id")[1] == "identifier"
    assert read([20_000_000 + 137_119 * n for n in range(12)], "revenue")[1] == "numeric"


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("PassengerId", range(30), "identifier"),
        ("id", [5, 9, 2], "identifier"),
        ("class_id", [1, 2, 3] * 10, "numeric"),
        ("Supplier_Num", [410_007 + 13_001 * (n % 25) for n in range(50)], "identifier"),
        ("batch no", range(7, 700, 23), "identifier"),
        ("comments_num", [round(1.4**n) + n for n in range(30)], "numeric"),
        ("education-num", [1, 9, 13, 16] * 9, "numeric"),
        ("paid", range(30), "numeric"),
        ("income", range(30_000, 90_000, 2000), "numeric"),
        ("zip", ["02134", "10001", "02134"], "categorical"),
        ("card", [f"123456789012345678{n:02}" for n in range(30)], "identifier"),
        ("code", [f"A-{n}" for n in range(30)], "identifier"),
        ("review", [f"it was the {n}th best thing I ever bought" for n in range(8)], "text"),
        ("year", [2012] * 5, "constant"),
        ("remark", [""] * 5, "constant"),
    ],
)
def test_kinds(name, cells, kind):
    assert read(list(cells), name)[1] == kind


def test_names_that_look_the_same_are_equal():
    assert read(["Zoe\u0308\xa0Li", "Zo\xeb Li"], kinds={"value": "identifier"})[0].tolist() == ["Zo\xeb Li"] * 2


def test_kinds_can_be_set():
    assert read(["01", "2", "2"], kinds={"value": "categorical"})[0].tolist() == ["01", "2", "2"]
    assert read([5, 9, 2], "id", kinds={"id": "numeric"})[1] == "numeric"
    assert read(["1", "a", "b"], kinds={"value": "numeric"})[0].count() == 1


def test_kinds_of_a_frame_from_python():
    assert column_kind(pd.Series(np.arange(50.0), name="id")) == "numeric"
    assert column_kind(pd.Series(np.arange(50), name=0)) == "numeric"
    assert column_kind(pd.Series([f"c{n}" for n in range(50)], dtype="category", name="id")) == "categorical"
    assert column_kind(pd.Series(["red", "green", "blue"])) == "categorical"
    assert column_kind(pd.Series([True, False, None])) == "categorical"
    assert column_kind(pd.Series([1, 2.5, None], dtype=object)) == "numeric"
    assert column_kind(pd.Series([[1], [2], [1]])) == "categorical"


TRAINING = (
    "when;price;country;grade;label\n"
    + "31/01/2024;1,5;NA;1;Yes\n02/03/2024;-999;FR;2;No\n05/03/2024;2,25;DE;x;No\n" * 3
)


@pytest.mark.parametrize(
    "new",
    [
        'when,price,country,grade\n01/02/2024,"1,250",NA,1\n',
        "Grade\tCOUNTRY\tprice\twhen\n1.0\tNA\t1,250\t01/02/2024\n",
        "01/02/2024;1,250;NA;1\n",
        "01/02/2024;1,250;NA;1;yes\n",
    ],
)
def test_new_rows_are_read_like_the_training_file(new):
    table = read_table(new.encode(), like=read_table(TRAINING.encode()))
    row = table.frame.loc[0, ["when", "price", "country", "grade"]]
    assert row.tolist() == [pd.Timestamp("2024-02-01"), 1.25, "NA", "1"]
    assert table.kinds["price"] == "numeric" and table.kinds["grade"] == "categorical"


def test_new_rows_inherit_marks_and_report_what_is_new():
    training = read_table(TRAINING.encode(), missing=[-999])
    table = read_table(b"price,country,label\n-999,IT,y\n,fr,FALSE\n", like=training)
    assert table.frame["price"].isna().all() and table.frame["price"].dtype == float
    assert table.frame[["country", "label"]].to_numpy().tolist() == [["IT", "Yes"], ["FR", "No"]]
    assert "not in the training table: 'IT'" in " ".join(table.notes)
    with pytest.raises(InputError, match="'price' should hold numbers"):
        read_table(b"price,country\ncheap,FR\n", like=training)


def test_new_rows_get_the_label_types_of_a_table_made_in_python():
    frame = pd.DataFrame({"grade": pd.Categorical([1, 2]), "sold": [True, False]})
    table = read_table(b"grade,sold\n2,yes\n", like=Table(frame, dict.fromkeys(frame, "categorical")))
    assert table.frame.iloc[0].tolist() == [2, True]


def test_new_rows_without_a_header_may_lack_a_first_column():
    training = read_table(b"a,1.5,red\nb,2.5,blue\na,3.5,red\nb,1.0,red\n")
    assert list(read_table(b"2.0,red\n", like=training).frame.columns) == ["column_2", "column_3"]


@pytest.mark.parametrize("tick", ["Excel", "x", "1", "Yes"])
def test_a_column_that_is_ticked_or_blank_has_two_labels(tick):
    column, kind, notes = read([tick, "", tick, ""])
    assert kind == "categorical" and column.tolist() == [tick, "(blank)"] * 2 and "ticked or blank" in notes
    assert read([tick, "", tick, ""], missing=["(blank)"])[1] == "constant"
    training = read_table(f"n,box\n1,{tick}\n2,\n3,{tick}\n4,\n".encode())
    assert read_table(b"n,box\n7,\n", like=training).frame["box"].tolist() == ["(blank)"]


def test_a_constant_with_gaps_is_no_box_to_tick():
    for cells in (["2012", "", "2012", ""], ["late", "", "", ""], ["Peru"] * 50 + [""]):
        _, kind, notes = read(cells)
        assert kind == "constant" and "only one value beside the gaps in 'value'" in notes


def test_an_outcome_of_dates_is_counted_in_days_unless_a_few_repeat():
    rows = "".join(f"{day},1970-01-{day + 1:02},2024-0{day % 2 + 1}-01\n" for day in range(8))
    table = read_table(f"x,due,wave\n{rows}9,,\n".encode())
    cases = select_cases(table, "due")
    assert cases.outcome == "numeric" and cases.y.tolist() == list(range(8)) and "in days" in " ".join(cases.notes)
    assert select_cases(table, "wave").y.dt.month.tolist() == [1, 2] * 4
    assert np.ptp(select_cases(table, "wave", outcome="numeric").y) == 31


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_frame_serves_as_a_table(library):
    columns = {"x": [1.5, 2.0, 3.0], "y": list("aba"), "e": [[0.1, 0.2, 0.3]] * 3, "words": [["a"], ["b", "c"], ["a"]]}
    table = as_table(pytest.importorskip(library).DataFrame(columns))
    assert table.kinds == {"x": "numeric", "y": "categorical", "e": "vector", "words": "categorical"}
    assert table.frame["e"][0].tolist() == [0.1, 0.2, 0.3] and as_table(table) is table
    assert read_table(b"x,y\n1,A\n", like=table.frame).frame["y"].tolist() == ["a"]


def test_a_frame_keeps_its_index_and_is_not_changed():
    frame = pd.DataFrame({"e": [[0.1, 0.2], [0.3, 0.4]]}, index=["p", "q"])
    assert list(as_table(frame).frame.index) == ["p", "q"] and frame.loc["p", "e"] == [0.1, 0.2]
    for wrong, message in [(np.eye(2), "not a ndarray"), (frame[["e", "e"]], "Several columns are named 'e'")]:
        with pytest.raises(InputError, match=message):
            as_table(wrong)


def test_periods_durations_and_arrow_types_have_a_kind():
    days = pd.Series(pd.date_range("2024-01-01", periods=30))
    kinds = [
        (days.dt.to_period("D"), "date"),
        (days.dt.date, "date"),
        (days.astype("timestamp[us][pyarrow]"), "date"),
        (days.astype("date32[pyarrow]"), "date"),
        (days - days[0], "numeric"),
        ((days - days[0]).astype("duration[us][pyarrow]"), "numeric"),
        (pd.Series([1.5, None, 2], dtype="double[pyarrow]"), "numeric"),
        (pd.Series([1, None, 1], dtype="Int64"), "constant"),
        (pd.Series([True, False], dtype="bool[pyarrow]"), "categorical"),
        (pd.Series([[0.1, 0.2], None, [0.3, 0.4]], dtype=pd.ArrowDtype(pa.list_(pa.float32()))), "vector"),
        (pd.Series([Decimal("1.5"), Decimal(2)], dtype=pd.ArrowDtype(pa.decimal128(5, 1))), "numeric"),
    ]
    assert [column_kind(column) for column, _ in kinds] == [kind for _, kind in kinds]


def test_edited_rows_are_exported_as_they_were_written():
    lines = ["zone;start;lead;weight;ok", "00202;09:40;<0,5;-1,5;Yes", "7;10:00;0,7;n/a;no", "8;7:05;1,250;2;YES"]
    table = read_table("\n".join([*lines, "9;8:00;2;3;no"]).encode())
    assert Cleaning().exclude([3]).to_csv(table, "ok").splitlines() == lines
    assert Cleaning().relabel({0: "no"}).to_csv(table, "ok").splitlines()[1] == "00202;09:40;<0,5;-1,5;no"
    assert Cleaning().relabel({2: 4.25}).to_csv(table, "weight").splitlines()[3] == "8;7:05;1,250;4,25;YES"


@pytest.mark.parametrize("copies", [1, 50])
def test_cells_come_back_as_written_from_a_wide_table_and_a_long_one(copies):
    text = "a,b,c,d,e\n" + "007,-1.50,'=1+1,,x\n8,2e3,b,NA,y\n" * copies
    assert to_csv(read_table(text.encode()).written) == text


def test_a_date_that_was_relabelled_in_days_is_exported_as_a_date():
    table = read_table(b"x,due\n1,1970-01-05\n2,1970-01-09\n")
    assert Cleaning().relabel({0: 6.2}).to_csv(table, "due").split() == ["x,due", "1,1970-01-07", "2,1970-01-09"]


def test_a_table_shows_itself_briefly():
    table = read_table(("size,<b>kind\n" + "1,a\n2,b\n2,b\n" * 200).encode())
    assert repr(table).startswith("table has 600 rows and 2 columns") and len(repr(table)) < 500
    assert "&lt;b&gt;kind" in table._repr_html_() and sorted(table.plot("size").data[0].y) == [200, 400]


@pytest.mark.parametrize(
    ("training", "new", "expected", "noted"),
    [
        ("5% 60% 90%", "0.05 0.6", [5, 60], "0.6 was taken to mean 60%"),
        ("5% 60% 90%", "2 70", [2, 70], "60 was taken to mean 60%"),
        ("0.05 0.6 0.9", "7% 60%", [0.07, 0.6], "0.6 was taken to mean 60%"),
        ("5 60 90", "7% 60%", [7, 60], "60 was taken to mean 60%"),
        ("0.2% 0.5% 0.9%", "0.4 0.6", [0.4, 0.6], "60 was taken to mean 60%"),
        ("5% 60% 90%", "0.5% 7%", [0.5, 7], None),
    ],
)
def test_new_rows_have_percentages_on_the_training_scale(training, new, expected, noted):
    first, second = ("share,kind\n" + "".join(f"{cell},a\n" for cell in cells.split()) for cells in (training, new))
    table = read_table(second.encode(), like=read_table(first.encode()))
    notes = [note for note in table.notes if "percent signs" in note]
    assert table.frame["share"].tolist() == expected and (noted in notes[0] if noted else not notes)


@pytest.mark.parametrize(("name", "year"), [("date_of_birth", 1955), ("matures", 2055)])
def test_a_doubtful_century_is_noted(name, year):
    table = read_table(f"{name},n\n03/15/55,1\n11/30/85,2\n01/02/04,3\n".encode())
    assert table.frame[name].dt.year.tolist() == [year, 1985, 2004]
    assert f"'03/15/55' was taken to be in {year}" in " ".join(table.notes)


def test_a_date_for_never_is_noted_and_can_be_marked_as_missing():
    content = b"ends,n\n2020-01-02,1\n9999-12-31,2\n2021-03-04,3\n"
    assert "may mean 'never'" in " ".join(read_table(content).notes)
    marked = read_table(content, missing=["9999-12-31"])
    assert marked.frame["ends"].isna().tolist() == [False, True, False] and "never" not in " ".join(marked.notes)


def test_a_time_with_dots_belongs_to_its_date():
    values, kind, _ = read(["05-JAN-24 10.30.15.000000 PM", "17-FEB-24 09.05.00.500000 AM"])
    assert kind == "date" and values.tolist() == [
        pd.Timestamp(2024, 1, 5, 22, 30, 15),
        pd.Timestamp("2024-02-17 9:05:00.5"),
    ]


def test_a_subtotal_is_noted_and_a_product_called_total_is_not():
    assert "'North Total' in 'value' may be sums" in read(["North", "North", "North Total", "South"] * 3)[2]
    assert "sums" not in read(["Paste Total", "Paste White"] * 5)[2]


def test_new_rows_may_say_true_where_training_has_1():
    training = read_table(b"member,age\n1,30\n0,41\n1,25\n")
    new = read_table(b"member,age\nTrue,30\nFalse,52\n,20\n", like=training)
    np.testing.assert_array_equal(new.frame["member"], [1, 0, NAN])
    assert "true as 1" in " ".join(new.notes)
    with pytest.raises(InputError, match="'age' should hold numbers"):
        read_table(b"member,age\n1,yes\n0,no\n", like=training)


def test_one_small_percentage_does_not_change_the_scale_of_new_rows():
    training = read_table(b"share,n\n0.2,1\n0.9,2\n0.55,3\n")
    new = read_table(b"share,n\n0.5%,1\n45%,2\n60%,3\n", like=training)
    assert new.frame["share"].tolist() == [0.005, 0.45, 0.6]
