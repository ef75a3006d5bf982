"""`coat inspect`, and the reading flags that all commands share."""

import argparse
import io
import json
import sys

import pytest

from coat_core.cli import main
from coat_core.cli.flags import add_reading_options
from coat_core.tables.options import Options

TEXT = "Survey\nsize;zone;label\n1,5;1;a\n2,5;2;b\n-999;1;a\n3,5;2;b\n4,5;1;c\n"


@pytest.fixture
def inspect(tmp_path, capsys):
    def run(*flags, text=TEXT, name="survey.csv"):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        return main(["inspect", str(path), *flags]), *capsys.readouterr()

    return run


def test_summary_goes_to_output_and_notes_to_errors(inspect):
    status, output, errors = inspect("--target", "label")
    assert status == 0 and "5 rows and 3 columns" in output and "semicolons" in output and "1.5 to 4.5" in output
    assert "line 1 above" in errors and "Warning: 3 classes have only one or two rows" in errors


def test_json_and_overrides(inspect):
    assert json.loads(inspect("--format", "json")[1])["missing_codes"] == {"size": [-999]}
    assert json.loads(inspect("--format", "json", text=TEXT.replace("-999", "99"))[1])["sentinels"] == {"size": 99}
    report = json.loads(inspect("--format", "json", "--missing", "-999", "--kind", "zone=categorical")[1])
    columns = [(column["name"], column["kind"], column["missing"]) for column in report["columns"]]
    assert columns == [("size", "numeric", 1), ("zone", "categorical", 0), ("label", "categorical", 0)]


def test_standard_input_to_clean_csv(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert main(["inspect", "-", "--format", "csv", "--missing-in", "size", "-999"]) == 0
    assert capsys.readouterr().out.splitlines()[:4] == ["size,zone,label", "1.5,1,a", "2.5,2,b", ",1,a"]


def test_text_stays_text(inspect):
    text = "[red]x[/red],\x1b[2Jy\n1,\x1b]0;title\x07\n2,**b**\n3,**b**\n"
    _, output, errors = inspect("--target", "\x1b[2Jy", text=text, name="\x1b[31m.csv")
    assert "\x1b" not in output + errors and "\x07" not in output + errors
    assert "[red]x[/red]" in output and "\\x1b[2Jy" in output and "**b**" in output


def test_a_refusal_exits_with_two(inspect):
    status, output, errors = inspect("--kind", "zone")
    assert (status, output) == (2, "") and "COLUMN=KIND" in errors


def test_every_option_has_a_flag():
    add_reading_options(parser := argparse.ArgumentParser())
    assert set(vars(parser.parse_args([]))) - {"kind"} == set(Options._fields) - {"kinds"}


def test_a_file_that_is_not_unicode_shows_a_word_under_each_code_page(tmp_path, capsys):
    (tmp_path / "towns.csv").write_bytes("town,n\nŁódź,1\nBrno,2\n".encode("cp1250"))
    assert main(["inspect", str(tmp_path / "towns.csv")]) == 0
    assert "--encoding cp1250: Łódź" in capsys.readouterr().out
