import io
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import coat_core as cc
from benchmarks.timing import customers
from coat_core.cli import main

COAT = str(Path(sys.executable).with_name("coat"))


@pytest.fixture
def penguins(tmp_path):
    frame = cc.load_dataset("penguins").frame
    frame.loc[0, "species"] = None
    frame.to_csv(tmp_path / "penguins.csv", index=False)
    return str(tmp_path / "penguins.csv")


def test_the_three_formats_hold_the_librarys_ranking(penguins, capsys):
    cases = cc.select_cases(cc.read_table(penguins), "species")
    expected, printed = cc.rank_measures(cases.X, cases.y), {}
    for form in ("json", "csv", "table"):
        assert main(["rank", penguins, "--target", "species", "--format", form]) == 0
        printed[form], notes = capsys.readouterr()
        assert "Left out 1 row" in notes and "3 classes (a guess" in notes
    assert json.loads(printed["json"]) == {
        "rows": 343,
        "target": "species",
        "measures": expected.frame.to_dict("records"),
    }
    assert pd.read_csv(io.StringIO(printed["csv"]))["gamma"].tolist() == expected.frame["gamma"].tolist()
    assert f"Its name is {expected.best}," in printed["table"] and f"{expected.frame['gamma'][0]:,}" in printed["table"]


def test_features_order_and_measures_reach_the_count(penguins, capsys):
    order = ["Gentoo", "Adelie", "Chinstrap"]
    flags = ["--features", "island,body_mass_g", "--order", *order, "--measures", "gower", "--format", "json"]
    assert main(["rank", penguins, "--target", "species", *flags]) == 0
    frame = cc.read_table(penguins).frame
    expected = cc.complexity(frame[["island", "body_mass_g"]], frame["species"], "gower", order)
    assert [row["gamma"] for row in json.loads(capsys.readouterr().out)["measures"]] == [expected.gamma]


def test_a_sample_is_stated(tmp_path, capsys):
    customers(3000).to_csv(tmp_path / "big.csv", index=False)
    assert (
        main(["rank", str(tmp_path / "big.csv"), "--target", "left", "--time-budget", "0.1", "--format", "json"]) == 0
    )
    output, notes = capsys.readouterr()
    assert json.loads(output)["sample_rows"] < json.loads(output)["rows"] == 3000 and "--exact" in notes


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "specis"], "Did you mean 'species'"),
        (["--target", "species", "--measures", "manhatan"], "Did you mean 'manhattan'"),
        (["--target", "species", "--measures", "absent.json"], "cannot be read"),
        (["--target", "species", "--features", "species"], "cannot also be a feature"),
        (["--target", "species", "--outcome", "numeric"], "not a number"),
        (["--target", "species", "--seed", "-1"], "seed"),
        (["--target", "species", "--time-budget", "nan"], "budget"),
    ],
)
def test_refusals_exit_with_2(penguins, flags, message, capsys):
    assert main(["rank", penguins, *flags]) == 2
    output, notes = capsys.readouterr()
    assert message in notes and not output


def test_labels_cannot_drive_the_terminal(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("x,\x1b[2Jy\n1,a\n2,a\n8,b\n9,b\n")
    assert main(["rank", str(tmp_path / "t.csv"), "--target", cc.read_table(tmp_path / "t.csv").frame.columns[1]]) == 0
    assert "\x1b" not in "".join(capsys.readouterr())


def test_help_imports_no_heavy_library():
    done = subprocess.run([sys.executable, "-X", "importtime", COAT, "--help"], capture_output=True, text=True)
    assert "rank" in done.stdout and "argparse" in done.stderr
    assert not [name for name in ("numpy", "pandas", "streamlit") if name in done.stderr]


def test_a_terminal_shows_the_time_left_and_ctrl_c_stops_cleanly(tmp_path):
    customers(12_000).to_csv(tmp_path / "big.csv", index=False)
    ours, terminal = pty.openpty()
    command = [COAT, "rank", tmp_path / "big.csv", "--target", "left", "--exact"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  A background job ignores Ctrl-C.
    with subprocess.Popen(command, stderr=terminal, stdout=subprocess.PIPE, preexec_fn=restore) as process:
        os.close(terminal)
        shown = b""
        while b"about" not in shown:
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        while b"Stopped." not in shown:
            shown += os.read(ours, 4096)
        assert process.wait() == 130 and not process.stdout.read() and b"Traceback" not in shown


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("redirection", "status", "rows"), [("2>&-", 0, 2), ("2>/dev/full", 0, 2), (">&-", 0, 0), (">/dev/full", 2, 0)]
)
def test_a_closed_or_full_stream(redirection, status, rows):
    command = ["sh", "-c", f'"$0" inspect - --format csv {redirection}', COAT]
    done = subprocess.run(command, input="a;b\n1,5;2\n2,5;4\n", capture_output=True, text=True)
    assert done.returncode == status and done.stdout.splitlines()[1:] == ["1.5,2", "2.5,4"][:rows]
    assert "Traceback" not in done.stderr and ("incomplete" in done.stderr) == bool(status)


def test_the_result_comes_although_nobody_reads_the_notes(penguins):
    reader, writer = os.pipe()
    os.close(reader)
    command = [COAT, "rank", penguins, "--target", "species", "--measures", "gower", "--format", "json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=writer)
    os.close(writer)
    assert done.returncode == 0 and json.loads(done.stdout)["rows"] == 343
