"""Damaged files yield a table or an InputError, and nothing else. For a longer run, set COAT_FUZZ_ROUNDS."""

import gzip
import io
import json
import os
import random
import zipfile
from contextlib import suppress

import pandas as pd
import pytest

from coat_core import InputError, Reading, read_table
from coat_core.analysis.data_checks import data_warnings, describe_columns, distribution
from coat_core.tables.export import to_csv

ROUNDS = int(os.environ.get("COAT_FUZZ_ROUNDS", 300))
CSV = b'id,date,price,label\n1,31/01/2024,"1,5",a\n2,01/02/2024,-999,B\n3,02/02/2024,7,b\n4,03/02/2024,?,a\n'
TRAINING = read_table(CSV)
PIECES = [bytes([byte]) for byte in b'\n\n\n\r\t ,,;|""\'\\#%{}[]:.-+($09e\0\xff\xe9']
PIECES += [
    piece.encode() for piece in ("NA", "Total", "1e999", "9" * 25, "²", "٣", "sep=", "# ", "---", "12:30", "\\ud800")
]
OPTIONS = [{}] * 12 + [
    {"header": False},
    {"header": True},
    {"skip": 1},
    {"footer": 1},
    {"ragged": "keep"},
    {"quote": ""},
]
OPTIONS += [{"separator": "space"}, {"decimal": ","}, {"missing": [1, "a"]}, {"like": TRAINING}, {"like": TRAINING}]
OPTIONS += [{"kinds": {"price": kind, "date": kind}} for kind in ("date", "numeric", "categorical", "text", "constant")]
OPTIONS += [{"file_format": name} for name in ("json", "arff", "text")]


def seeds():
    frame = TRAINING.frame
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(zipfile.ZipInfo("a.csv"), CSV)
    frame.to_excel(book := io.BytesIO())
    texts = [
        CSV,
        b"Title\n\n;a;b\n;kg;m\n0;1.234,5;$3\n1;(2);4%\n;a;b\nTotal;3;4\n",
        b'1 2.5 "a b"\n3 4.5 c\n',
        b"x\n1\n",
        b"w,t,at\n290 g,2h 5m,2018091500\n1.5kg,5'11\",Sep-63\n$2K+,45m,-999\n",
        b"id site     d\n 1 Site A 1.5\n12 Site B   2\n 3 Hull    20\n",
        b"+1 1:2.5 3:1\n-1 2:0.5\n",
        b't,v,e,w\n1:20:47,<0.5,"[1.5, 2]",31JAN2024:10:00:00 EST\n49:32.5,0.7,"[3, 4]",2024-01-31 10:00 Asia/Tokyo\n',
        b"@relation r\n@attribute a real\n@attribute 'b c' {x,'y z'}\n@data\n1,x\n?,'y z'\n{0 2}\n",
        *(frame.to_json(orient=shape, date_format="iso").encode() for shape in ("records", "columns", "split")),
    ]
    return [*texts * 8, *[gzip.compress(CSV, mtime=0), archive.getvalue(), frame.to_parquet()] * 4, book.getvalue()]


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at, span = rng.randrange(len(content) + 1), rng.choice([0, 1, 1, 3, 20, 200])
        other = rng.randrange(len(content) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(1), content[other : other + 20]])
        content = content[:at] + piece + content[at + span :]
    return content


def is_read(content, options):
    """False for a refusal. A table must be sound."""
    try:
        table = read_table(content, **options)
    except InputError as refusal:
        assert "fault of the program" not in str(refusal)
        return False
    assert table.frame.index.equals(pd.RangeIndex(len(table.frame))) and table.frame.size
    assert list(table.kinds) == list(table.frame.columns)
    assert len(describe_columns(table)) == table.frame.shape[1]
    assert all(distribution(column).sum() <= column.count() for _, column in table.frame.items())
    assert Reading.from_record(json.loads(json.dumps(table.reading.record()))) == table.reading
    (to_csv(table.frame) + "".join(table.notes)).encode()
    with suppress(InputError):  # The last column may be unfit for an outcome.
        data_warnings(table, table.frame.columns[-1])
    return True


def test_damaged_files():
    rng, contents = random.Random(ROUNDS), seeds()
    assert all(is_read(content, {}) for content in set(contents))
    read = [is_read(damaged(rng.choice(contents), rng), rng.choice(OPTIONS)) for _ in range(ROUNDS)]
    # Much of the damage is slight, so a reader that refused it all would be as wrong as one that refused none.
    assert 0.25 < sum(read) / ROUNDS < 0.9


@pytest.mark.parametrize("digits", ["²2", "²²²²", "0" * 5000 + "2"], ids=["raised", "four raised", "too many for int"])
@pytest.mark.parametrize(
    "text",
    [
        "{},7,9\n1.5,2,3\n2.5,3,1\n",
        "day,x\n{} March 2024,1\n3 March 2024,2\n",
        "@relation r\n@attribute a real\n@data\n{{{} 1}}\n",
    ],
    ids=["header", "date", "sparse ARFF"],
)
def test_digits_that_are_no_integer(text, digits):
    is_arff = text.startswith("@")  # An attribute that does not exist may be refused.
    assert is_read(text.format(digits).encode(), {}) or is_arff
