import io

import pandas as pd
import pytest

from coat_core import load_model, read_table
from coat_core.cli import main

pytestmark = pytest.mark.usefixtures("less_work")

SHOPS = "id;region;rent;grade\n" + "".join(
    f"s{row:02};{['North', 'South', 'East'][row % 3]};{row},50;{'high' if row >= 20 else 'low'}\n" for row in range(40)
)


@pytest.fixture
def coat(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shops.csv").write_text(SHOPS)
    (tmp_path / "new.csv").write_text("rent;region\n30,40;North\n9000;\n")

    def run(words):
        return main(words.split()), *capsys.readouterr()

    return run


def test_similar_lists_cases_as_they_were_written(coat):
    code, out, err = coat("similar shops.csv new.csv --target grade --measure gower --k 2 --format csv --why")
    lines = pd.read_csv(io.StringIO(out), sep=";", dtype=str)
    assert code == 0 and lines["id"].tolist()[:3] == ["s30", "s27", "s39"] and lines["rent"][0] == "30,50"
    assert lines.loc[0, ["case", "suggested", "why"]].tolist() == ["31", "high", "rent 100%"]
    assert "Nothing is close to 1 of the 2 rows" in err


def test_similar_needs_no_outcome_and_filters(coat):
    code, out, _ = coat("similar shops.csv --row s03 --row 40 --k 1 --only region South --only region East")
    assert code == 0 and [line.split()[:4] for line in out.splitlines()[2:]] == [
        ["4", "s03", "1", "3"],
        ["40", "s39", "1", "39"],
    ]


def test_without_a_target_rows_are_compared_by_the_columns_that_both_tables_have(coat):
    code, _, err = coat("similar shops.csv new.csv")
    assert code == 0 and "not compared by 'grade', which new.csv lacks" in err


def test_similar_and_predict_give_one_answer_from_a_table_or_a_model(coat, tmp_path):
    assert coat("advise shops.csv --target grade --save-model shops.coat")[0] == 0
    predicted = pd.read_csv(io.StringIO(coat("predict shops.coat new.csv")[1]), sep=None, engine="python")
    listings = [
        read_table(coat(f"similar {files} --k 1 --format csv")[1].encode()).frame
        for files in ("shops.coat new.csv", "shops.csv new.csv --target grade")
    ]
    for lines in listings:
        assert lines["suggested"].tolist() == predicted["predicted grade"].tolist()
        assert lines["probability"].tolist() == predicted["probability"].tolist()
    assert listings[0][["case", "weight"]].equals(listings[1][["case", "weight"]])
    assert coat("similar shops.coat new.csv --row 1 --answer-sheet one.html")[0] == 0
    assert "Predicted grade" in (tmp_path / "one.html").read_text()
    assert "Name a file of new rows" in coat("similar shops.coat")[2]


def test_prune_writes_the_kept_lines_unchanged(coat, tmp_path):
    code, out, _ = coat("prune shops.csv --target grade --keep 25% --output kept.csv")
    kept = (tmp_path / "kept.csv").read_text().splitlines()
    assert code == 0 and len(kept) == 11 and set(kept) < set(SHOPS.splitlines()) and out.startswith("10 of the 40")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("similar shops.csv --row 41", "from 1 to 40"),
        ("similar shops.csv --only region West", "'North'"),
        ("similar shops.csv --other-outcome", "needs --target"),
        ("prune shops.csv --target grade --output shops.csv", "would be overwritten"),
    ],
)
def test_refusals(coat, words, message):
    code, out, err = coat(words)
    assert code == 2 and not out and message in err


def test_kept_rows_of_a_file_with_tabs_keep_their_decimal_commas(coat, tmp_path):
    rows = "".join(f"{1 + row % 8},{101 + row}\t{'ab'[row % 8 < 4]}\n" for row in range(60))
    (tmp_path / "tabs.tsv").write_text(f"weight\tgrade\n{rows}")
    assert coat("prune tabs.tsv --target grade --decimal , --keep 0.3 --output kept.csv")[0] == 0
    assert read_table(tmp_path / "kept.csv").frame["weight"].between(1, 9).all()


def test_prune_gives_the_flags_that_its_few_rows_need(coat, tmp_path):
    rows = "".join(f"{row % 10 + row / 1000},{row % 10}\n" for row in range(100))
    (tmp_path / "ratings.csv").write_text(f"size,rating\n{rows}")
    command = "prune ratings.csv --target rating --measure gower --output kept.csv"
    assert "add: --outcome class" in coat(f"{command} --outcome class --keep 0.12")[2]
    assert "other guesses" not in coat(f"{command} --keep 0.7 --save-model kept.coat")[2]
    assert len(load_model(tmp_path / "kept.coat").predictor_.cases) == 70
