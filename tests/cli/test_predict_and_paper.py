"""`coat predict` and `coat paper`."""

import csv
import io
import re

import pandas as pd
import pytest

from coat_core import save_measure
from coat_core.cli import main, predict
from coat_core.experiments import paper

TRAIN = "id,size,colour,grade\n" + "".join(
    f"c{row},{row % 10}.5,{['red', 'blue'][row % 2]},{'high' if row % 10 > 4 else 'low'}\n" for row in range(60)
)


@pytest.fixture
def coat_predict(tmp_path, capsys):
    def run(new, *flags, train=TRAIN, target="grade"):
        for name, text in (("train.csv", train), ("new.csv", new)):
            (tmp_path / name).write_text(text)
        code = main(["predict", str(tmp_path / "train.csv"), str(tmp_path / "new.csv"), "--target", target, *flags])
        output = capsys.readouterr()
        return code, list(csv.reader(io.StringIO(output.out))), output.err

    return run


@pytest.mark.parametrize("flags", [[], ["--rule", "paper", "--measure", "euclidean"], ["--model", "hcbr"]])
def test_every_row_and_cell_comes_back_with_a_prediction(coat_predict, flags):
    new = "colour,code,size,note\nred,007,0.50,NA\ngreen,12,9.5,ok\nblue,3,?,=1+1\nred,4,8.5\n"
    code, rows, notes = coat_predict(new, *flags)
    assert code == 0 and "'green'" in notes
    assert [",".join(row[:4]) for row in rows] == (new[:-1] + ",").replace("=", "'=").split("\n")
    how_sure = ["probability", "chance of high", "chance of low", "plausible", "warning"]
    assert rows[0][4:] == ["predicted grade", *([] if flags else how_sure)]
    assert [rows[1][4], rows[2][4], rows[4][4]] == ["low", "high", "high"] and rows[3][4]


def test_a_number_is_predicted_without_taking_a_columns_name(coat_predict):
    _, rows, _ = coat_predict("grade,colour,predicted size\nhigh,red,x\n", target="size")
    assert rows[0][2:] == ["predicted size", "predicted size 2", "low", "high", "warning"]
    assert 6 < float(rows[1][3]) < 9


def test_a_predicted_date_is_written_as_a_date(coat_predict):
    train = "size,due\n" + "".join(f"{day}.5,2024-03-{day:02}\n" for day in range(1, 31))
    _, rows, _ = coat_predict("size\n15.5\n", train=train, target="due")
    assert re.fullmatch(r"2024-03-1\d", rows[1][1])


def test_new_rows_may_hold_a_vector_as_a_run_of_columns(coat_predict):
    train = "e1,e2,side\n" + "".join(f"{n % 2 * 9 + n / 50},{9 - n % 2 * 9},{'ab'[n % 2]}\n" for n in range(30))
    _, rows, _ = coat_predict("e1,e2\n9,0.5\n", "--features", "e*", "--measure", "cosine", train=train, target="side")
    assert rows[1][:3] == ["9", "0.5", "b"]


def test_a_saved_measure_chooses_the_features(coat_predict, tmp_path):
    saved = str(tmp_path / "size.json")
    save_measure("gower", saved, X=pd.DataFrame({"size": [0.5, 9.5]}))
    code, rows, _ = coat_predict("size\n0.5\n9.5\n", "--measure", saved)
    assert code == 0 and [row[1] for row in rows[1:]] == ["low", "high"]
    assert coat_predict("size\n0.5\n", "--measure", saved, "--features", "si*")[0] == 0
    assert "--features lacks 'size'" in coat_predict(TRAIN, "--measure", saved, "--features", "colour")[2]
    assert "train.csv lacks 'size'" in coat_predict(TRAIN, "--measure", saved, train=TRAIN.replace("size", "cm"))[2]
    assert "cannot predict that column" in coat_predict(TRAIN, "--measure", saved, target="size")[2]


@pytest.mark.parametrize(("name", "reason"), [("out.xlsx", "written as CSV"), ("absent/out.csv", "its folder")])
def test_a_bad_output_is_refused_before_the_work(coat_predict, tmp_path, name, reason):
    code, _, notes = coat_predict(TRAIN, "--output", str(tmp_path / name))
    assert code == 2 and reason in notes and len(notes.splitlines()) == 1


def test_only_the_papers_rule_samples_a_large_table_unless_told_otherwise(coat_predict, monkeypatch):
    monkeypatch.setattr(predict, "_MOST_ROWS_FOR_THE_PAPER", 30)
    new = "size,colour\n1,red\n"
    assert "sample of 30 of the 60 rows" in coat_predict(new, "--rule", "paper")[2]
    assert "sample" not in coat_predict(new, "--rule", "paper", "--exact")[2]
    assert "sample" not in coat_predict(new)[2]


def test_hcbr_reads_a_text_column(coat_predict):
    moods = {"good": "lovely and bright", "bad": "dreadful and cold"}
    lines = [f"the room on floor {n} was {words} all week,{mood}" for n in range(20) for mood, words in moods.items()]
    new = "review\nwhat a dreadful place this is\nsuch a lovely garden they have\n"
    _, rows, _ = coat_predict(new, "--model", "hcbr", train="\n".join(["review,mood", *lines]), target="mood")
    assert [row[1] for row in rows[1:]] == ["bad", "good"]


@pytest.mark.parametrize(
    "new, flags, target, message",
    [
        ("size,shape\n1,round\n", [], "grade", "lacks 'colour'"),
        ("size,colour\n1,red\n", ["--measure", "gover"], "grade", "Did you mean 'gower'"),
        ("grade,colour\nlow,red\n", ["--model", "hcbr"], "size", "HCBR predicts classes"),
        ("size,colour\n1,red\n", ["--model", "hcbr", "--rule", "paper"], "grade", "for CoAT"),
    ],
)
def test_refusals(coat_predict, new, flags, target, message):
    code, rows, notes = coat_predict(new, *flags, target=target)
    assert code == 2 and not rows and message in notes


def test_the_output_file_is_never_an_input(coat_predict, tmp_path):
    assert coat_predict("size,colour\n1,red\n", "--output", str(tmp_path / "train.csv"))[0] == 2
    assert coat_predict("size,colour\n1,red\n", "--output", str(tmp_path / "out.csv"))[:2] == (0, [])
    assert pd.read_csv(tmp_path / "out.csv")["predicted grade"].tolist() == ["low"]


def test_one_command_writes_the_papers_figures(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(paper, "sizes_up_to", lambda _: [20, 30, 40, 50])
    assert main(["paper", str(tmp_path / "figures")]) == 0
    page = (tmp_path / "figures" / "paper.html").read_text(encoding="utf-8")
    assert re.findall(r"<h2>Figure (\d)", page) == list("1234") and not re.search("<script[^>]* src=", page)
    assert page.count('"showSendToCloud": false') == 5
    assert [len(pd.read_csv(tmp_path / "figures" / f"figure_{n}.csv")) for n in (1, 2, 4)] == [20, 101, 500]
    assert "r = −0.9" in capsys.readouterr().out
    assert main(["paper", str(tmp_path / "figures" / "paper.html")]) == 2
