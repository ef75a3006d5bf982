"""Every format, packing and encoding gives the same table; what is no table, or too large, is refused."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import re
import subprocess
import sys
import tarfile
import zipfile
from datetime import time, timedelta
from decimal import Decimal
from itertools import product

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt

from coat_core import InputError, read_table
from coat_core.tables import limits
from coat_core.tables.formats.isolation import run_isolated

FRAME = pd.DataFrame(
    {
        "size": [1.125, None, 3.375, 4.625],
        "count": [3, 1, 4, 1],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-02-02", "2024-03-01"]),
        "sold": [True, False, True, True],
        "label": ["é, a", "none", "é, a", None],
    }
)
CSV = FRAME.to_csv(index=False).encode()
ARFF = """% a comment
@RELATION shop
@attribute size real
@attribute 'count' integer
@attribute day date "yyyy-MM-dd"
@attribute sold {False, True}
@attribute label {'é, a', none, unused}
@data
1.125, 3, 2024-01-31, True, 'é, a'
?,1,"2024-02-01",False,none % a remark
{0 3.375, 1 4, 2 2024-02-02, 3 True}
4.625,1,2024-03-01,True,?
"""


def saved(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("data.csv")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def old_workbook():
    book = xlwt.Workbook()
    sheet, day = book.add_sheet("Data"), xlwt.easyxf(num_format_str="YYYY-MM-DD")
    for row, cells in enumerate([FRAME.columns, *FRAME.astype(object).to_numpy()]):
        for column, cell in enumerate(cells):
            if pd.notna(cell):
                sheet.write(row, column, cell, *[day] * isinstance(cell, pd.Timestamp))
    return saved(book.save)


def as_json(**options):
    return FRAME.to_json(date_format="iso", **options).encode()


FILES = {
    "xlsx": saved(FRAME.to_excel, index=False),
    "xlsx with an index, away from the corner": saved(FRAME.to_excel, startrow=3, startcol=2),
    "xls": old_workbook(),
    "ods": saved(FRAME.to_excel, index=False, engine="odf"),
    "parquet": saved(FRAME.to_parquet),
    "parquet with an index": saved(FRAME.set_axis([1, 0, 3, 2]).to_parquet),
    "arff": ARFF.encode(),
    "json lines": as_json(orient="records", lines=True),
    **{f"json {orient}": as_json(orient=orient) for orient in ("records", "columns", "index", "split")},
    "json in an envelope": b'{"ok": true, "result": {"items": %b}}' % as_json(orient="records"),
    "json in a code fence": b"```json\n%b\n```\n" % as_json(orient="records", indent=1),
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "tar": tarred(CSV),
    "zip from a Mac": zipped({"a/data.csv": CSV, "__MACOSX/a/._data.csv": "x", "a/README.txt": "hello"}),
    "zip of a workbook": zipped({"data.xlsx": saved(FRAME.to_excel, index=False)}),
    **{
        name: CSV.decode().encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
}


@pytest.mark.parametrize("case", FILES)
def test_reads_as_the_csv(case):
    pd.testing.assert_frame_equal(read_table(FILES[case]).frame, read_table(CSV).frame)


def test_sources(tmp_path):
    path = tmp_path / "shop.xlsx"
    path.write_bytes(CSV)
    upload = io.BytesIO(CSV)
    with path.open("rb") as file:
        tables = [read_table(source) for source in (path, str(path), file, upload, upload, io.StringIO(CSV.decode()))]
    assert [table.name for table in tables] == ["shop.xlsx"] * 3 + ["table"] * 3
    assert all(table.frame.equals(tables[0].frame) for table in tables)


def towns(words, encoding):
    return ("n,town\n" + "".join(f"{n},{words[n % len(words)]}\n" for n in range(30))).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Umeå", "Lund"]),
        ("cp1252", ["Nîmes", "Metz", "Pau"]),
        ("cp1252", ["area in m²", "none"]),
        ("cp1252", ["größer", "Müller", "5 €"]),
        ("cp932", ["東京", "おおさか", "サッポロ"]),
        ("gb18030", ["北京", "上海", "广州", "深圳"]),
        ("cp949", ["서울", "부산", "인천"]),
    ],
)
def test_western_and_east_asian_code_pages_are_guessed(encoding, words):
    table = read_table(towns(words, encoding))
    assert table.frame["town"].head(len(words)).tolist() == words
    assert "encoding option" in " ".join(table.notes)


def test_the_only_accent_may_come_late_in_a_large_file():
    content = b"n,town\n" + b"1,plain\n" * 40_000 + "2,Umeå\n".encode("cp1252")
    assert read_table(content).frame["town"].iloc[-1] == "Umeå"


OTHER_CODE_PAGES = [
    ("cp1250", ["Kraków", "Łódź", "Gdańsk"]),
    ("cp1254", ["İzmir", "Eskişehir", "Muğla"]),
    ("cp1251", ["Москва", "Казань"]),
    ("cp1253", ["Αθήνα", "Πάτρα"]),
    ("cp950", ["台北", "高雄", "新竹"]),
]


@pytest.mark.parametrize(("encoding", "words"), OTHER_CODE_PAGES)
def test_another_code_page_is_on_offer_with_a_word_that_tells_it_apart(encoding, words):
    table = read_table(towns(words, encoding))
    as_read = table.encodings[table.read_as["encoding"]]
    assert table.encodings[encoding] in words and as_read not in words and repr(as_read) in " ".join(table.notes)


@pytest.mark.parametrize(("encoding", "words"), [*OTHER_CODE_PAGES[:4], ("latin-1", ["Umeå", "25°C", "Sète"])])
def test_new_rows_get_the_training_labels_in_any_encoding(encoding, words):
    for training in (read_table(towns(words, encoding), encoding=encoding), read_table(towns(words, "utf-8"))):
        for word, new_encoding in product(words, (encoding, "utf-8", "utf-16")):
            assert read_table(f"town,n\n{word},1\n".encode(new_encoding), like=training).frame["town"][0] == word


@pytest.mark.parametrize("cell", ["{} °", "it’s {}", "£{}.50", "¥{}", "{}½", "up to {} (£)", "{} ± 1"])
def test_windows_signs_are_not_taken_for_letters_of_another_code_page(cell):
    text = "id,kind,says,score\r\n" + "".join(f"{n},open,{cell.format(7 * n)},{n}.5\r\n" for n in range(20))
    assert read_table(text.encode("cp1252")).read_as["encoding"] == "cp1252"


def test_pounds_from_a_british_spreadsheet_are_numbers():
    text = "item,price\r\n" + "".join(f"part {n},£{7 * n}.50\r\n" for n in range(20))
    pd.testing.assert_frame_equal(read_table(text.encode("cp1252")).frame, read_table(text.encode()).frame)
    assert read_table(text.encode("cp1252")).frame["price"].iloc[1] == 7.5


def test_a_doubtful_code_page_is_noted_and_can_be_set():
    content = "n,says\n1,25 °C\n2,it’s\n".encode("cp1252")
    assert "encoding" in " ".join(read_table(content).notes)
    assert read_table(content, encoding="cp1252").frame["says"].tolist() == ["25 °C", "it’s"]


def test_sheets():
    data = [["x", "y"], *([n * n, "ab"[n % 2]] for n in range(20))]
    content = saved(workbook(About=[["Our survey"]], Data=data, More=[["p", "q"], [1, 2]]).save)
    table = read_table(content)
    assert table.read_as["sheet"] == "Data" and table.choices["sheet"] == ["About", "Data", "More"]
    assert "also has 'About', 'More'" in table.notes[0]
    assert [list(read_table(content, sheet=sheet).frame) for sheet in ("More", 3)] == [["p", "q"]] * 2
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read_table(content, sheet="Date")


def test_mixed_and_merged_cells_of_a_sheet():
    book = workbook(Data=[["group", "x"], ["a", 1.125], [None, "2,5"], ["b", "n/a"], ["b", 4], ["b", "oops"], ["b", 7]])
    book["Data"].merge_cells("A2:A3")
    table = read_table(saved(book.save))
    assert table.frame["group"].tolist() == list("aabbbb")
    assert table.frame["x"].dropna().tolist() == [1.125, 2.5, 4, 7]
    assert "'oops' in row 6" in " ".join(table.notes)


def test_a_sheets_durations_are_hours_with_a_note():
    def read(waits):
        return read_table(saved(workbook(Data=[["wait", "y"], *zip(waits, "aba", strict=True)]).save))

    hours = [36.5, 0.25, 7]
    durations, numbers = read([timedelta(hours=value) for value in hours]), read(hours)
    assert durations.frame["wait"].tolist() == pytest.approx(hours)
    assert "durations as hours" in " ".join(durations.notes)
    assert "durations" not in " ".join(numbers.notes)


def test_a_cell_in_a_sheets_far_corner_is_refused():
    book = workbook(Data=[["x", "y"], [1, 2]])
    book["Data"]["XFD1048576"] = 1
    with pytest.raises(InputError, match="limit"):
        read_table(saved(book.save))


def test_every_parquet_type_is_read():
    columns = {
        "single": pa.array([0.1, None], pa.float32()),
        "money": [Decimal("1.50"), Decimal("2.25")],
        "huge": pa.array([2**63 + 1, 2**63 + 2], pa.uint64()),
        "wait": [timedelta(minutes=1), None],
        "clock": [time(6, 30), time(7)],
        "zoned": pd.to_datetime(["2024-01-01 01:00", "2024-01-02 01:00"]).tz_localize("Europe/Paris"),
        "nested": [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}],
        "tags": [["x"], []],
        "blob": [b"\xff", b"a"],
        "nothing": [None, None],
    }
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    row = read_table(file.getvalue()).frame.iloc[0].tolist()
    assert row[:9] == [0.1, 1.5, str(2**63 + 1), 60, 6.5, pd.Timestamp("2024-01-01"), 1, "x", "['x']"]


def test_periods_are_counted_with_a_note():
    table = read_table(saved(pd.DataFrame({"month": pd.PeriodIndex(["1970-03", "1971-01"], freq="M")}).to_parquet))
    assert table.frame["month"].tolist() == [2, 12] and "periods in 'month'" in " ".join(table.notes)


def test_numbers_that_pandas_saved_as_categories_stay_categories():
    content = saved(pd.DataFrame({"grade": pd.Categorical([1, 2, 1]), "x": [1, 2, 5]}).to_parquet)
    assert read_table(content).kinds == {"grade": "categorical", "x": "numeric"}


@pytest.mark.parametrize("suffix", ["dta", "sav", "por", "xport"])
def test_statistical_packages(suffix, tmp_path):
    frame = pd.DataFrame({"AGE": [31.5, 99, 45, None], "SHIFT": [1, 2, 1, 3], "PET": ["cat", "", "dog", "cat"]})
    labels = {"variable_value_labels": {"AGE": {99: "Refused"}, "SHIFT": {1: "day", 2: "night"}}}
    has_labels = suffix in ("dta", "sav")
    getattr(pyreadstat, f"write_{suffix}")(frame, tmp_path / "data", **(labels if has_labels else {}))
    table = read_table(tmp_path / "data")
    assert table.frame["AGE"].equals(frame["AGE"]) and table.frame["PET"].isna().tolist() == [False, True, False, False]
    assert table.frame["SHIFT"].tolist() == (["day", "night", "day", "3"] if has_labels else [1, 2, 1, 3])
    assert ("99 = Refused" in " ".join(table.notes)) == has_labels


def test_an_old_stata_file_with_dates_and_one_that_is_cut_short():
    frame = pd.DataFrame({"rent": pd.Series([0.1, 2], dtype="float32"), "day": FRAME["day"][:2]})
    content = saved(frame.to_stata, write_index=False, version=114, convert_dates={"day": "td"})
    assert read_table(content).frame.iloc[0].tolist() == [0.1, pd.Timestamp("2024-01-31")]
    with pytest.raises(InputError, match="cut short"):
        read_table(content[:200])


def test_libsvm():
    table = read_table(b"# signs\n+1 2:0.5\n-1\n-1 1:2 3:1e1 # late\n")
    assert table.frame.to_dict("list") == {"x1": [0, 0, 2], "x2": [0.5, 0, 0], "x3": [0, 0, 10], "label": [1, -1, -1]}
    assert read_table(b"1 1:4\n", like=table).frame.iloc[0].tolist() == [4, 0, 0, 1]
    assert read_table(b"1 1:30 2:45\n0 2:15\n").frame.shape == (2, 3)
    assert read_table(b"1 1:30 2:45\n0 1:15 2:20\n").frame.shape == (2, 3)
    ranked = read_table(b"2 qid:7 1:0.5\n0 qid:7 1:1\n1 qid:9 1:2\n")
    assert ranked.frame["qid"].tolist() == ["7", "7", "9"] and ranked.kinds["qid"] == "identifier"
    assert read_table(b"1 10:30 11:45\n2 9:15 12:00\n").read_as["file_format"] == "text"


@pytest.mark.parametrize(
    ("pattern", "cells"),
    [("dd/MM/yyyy", "03/04/2022 01/02/2022"), ("yy-MM-dd", "22-04-03 22-02-01"), ("'d'D-yyyy", "d93-2022 d32-2022")],
)
def test_an_arff_date_follows_its_own_pattern(pattern, cells):
    text = f'@relation r\n@attribute seen date "{pattern}"\n@data\n' + cells.replace(" ", "\n")
    assert read_table(text.encode()).frame["seen"].astype(str).tolist() == ["2022-04-03", "2022-02-01"]


def test_nested_json():
    records = [{"a": {"b": 1}, "tags": ["x"]}, {"a": {"b": 2}, "late": 5}]
    frame = read_table(json.dumps(records).encode()).frame
    assert list(frame) == ["a.b", "tags", "late"] and frame["a.b"].tolist() == [1, 2]


def test_an_archive_of_several_tables_needs_a_choice():
    content = zipped({"train.csv": CSV, "test.csv": "a,b\n1,2\n"})
    with pytest.raises(InputError, match=r"'train\.csv', 'test\.csv'.*member"):
        read_table(content)
    assert list(read_table(content, member="test.csv").frame) == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b",,\n,,\n", "empty"),
        (b"x,label\n", "no rows"),
        (b"%PDF-1.7\n", "PDF"),
        (pickle.dumps(FRAME), "pickle"),
        (b"<!DOCTYPE html><html>", "web page"),
        (bytes(range(256)) * 4, "not a table"),
        (gzip.compress(CSV)[:-9], "damaged"),
        (FILES["xlsx"][:-30], "damaged"),
        (FILES["xls"][:600], "damaged"),
        (FILES["parquet"][:-30], "damaged"),
        (b"1 1:2\n2 oops\n", "LIBSVM"),
        (b"1 2000000000:2\n", "limit"),
        (b'[{"a": 1},\n{"a": }]', "Line 2"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"@relation r\n@attribute a real\n", "no @data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(content, message):
    with pytest.raises(InputError, match=rf"'upload\.bin'.*{message}"):
        read_table(content, name="upload.bin")


def test_paths_that_are_no_files(tmp_path):
    for source, message in [
        (tmp_path, "folder"),
        (tmp_path / "no.csv", "no such file"),
        ("a,b\n1,2", "StringIO"),
        ("x" * 300, "too long"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(source)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_CELL_LENGTH"])
@pytest.mark.parametrize("case", ["xlsx", "parquet", "arff", "json lines", "gzip"])
def test_each_limit_holds_in_each_format(limit, case, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read_table(FILES[case])


UNDER_A_CAP = """
import re, resource, sys
from coat_core import InputError, read_table
in_use = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_AS, (in_use + 500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        read_table(path)
    except InputError as refusal:
        print(refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory")
def test_the_real_limits_refuse_under_a_cap_on_memory(tmp_path):
    files = {
        "bytes": gzip.compress(b"1,2\n" * 5_000_000) * 1000,
        "rows": b"1,2\n" * 10_000_002,
        "columns": b"1," * 500_000,
        "line": b"a" * 9_000_000,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *files], cwd=tmp_path, capture_output=True, text=True)
    assert ["the limit of" in line for line in done.stdout.splitlines()] == [True] * 4, done.stderr


def test_a_workbook_and_a_text_file_do_not_pass_on_their_decimal_marks():
    text, book = (
        b"size;n\n1,5;1\n2,25;2\n",
        saved(pd.DataFrame({"size": [1.5, 2.25], "n": [1, 2]}).to_excel, index=False),
    )
    new_text, new_book = b"size;n\n1,125;1\n", saved(pd.DataFrame({"size": [1.125], "n": [1]}).to_excel, index=False)
    for training, new in [(text, new_book), (book, new_text)]:
        assert read_table(new, like=read_table(training)).frame["size"].tolist() == [1.125]


def test_our_own_exception_is_not_blamed_on_the_file():
    with pytest.raises(InputError, match=r"KeyError: 'sheet'.*fault of the program") as refusal:
        run_isolated("sheet_process.py", {}, FILES["xlsx"])
    assert "damaged" not in str(refusal.value)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbooks_use_nothing_that_is_deprecated(kind, monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    assert len(read_table(FILES[kind]).frame) == len(FRAME)


@pytest.mark.parametrize("slip", ["parts in another folder", "two times for one part", "backslashes"])
def test_a_reporting_tools_workbook(slip):
    with zipfile.ZipFile(io.BytesIO(FILES["xlsx"])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    if slip == "parts in another folder":
        parts = {name.replace("xl/", "report/"): part.replace(b"xl/", b"report/") for name, part in parts.items()}
    elif slip == "backslashes":
        parts = {name.replace("/", "\\"): part for name, part in parts.items()}
    content = bytearray(zipped(parts))
    if slip == "two times for one part":
        for header in re.finditer(b"PK\x03\x04", bytes(content)):
            content[header.start() + 10] ^= 1
    pd.testing.assert_frame_equal(read_table(content).frame, read_table(CSV).frame)
