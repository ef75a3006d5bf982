import io
import json

import numpy as np
import pandas as pd
import pytest

from coat_core.cli import main

pytestmark = pytest.mark.usefixtures("less_work")


@pytest.fixture
def coat(tmp_path, monkeypatch, capsys):
    """Only the vectors tell a topic. In shop.csv, the size tells the side, but for the row 'T007'."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    topics = np.arange(60) % 2
    names = [f"T{number:03}" for number in range(60)]
    table = pd.DataFrame({"id": names, "size": random.normal(size=60), "topic": np.array(["art", "law"])[topics]})
    table.to_csv("topics.csv", index=False)
    table.head(4).drop(columns="topic").to_csv("new.csv", index=False)
    vectors = 4 * np.eye(2, 6)[topics] + random.normal(0, 0.3, (60, 6))
    np.save("glove.npy", vectors)
    np.save("fresh.npy", vectors[:4])
    sides = np.where(topics != (np.arange(60) == 7), "left", "right")
    table.drop(columns="topic").assign(size=table["size"] + 9 * topics, side=sides).to_csv("shop.csv", index=False)

    def run(words):
        return main(words.split()), *capsys.readouterr()

    return run


def test_suspects_names_the_wrong_row_in_each_format(coat):
    status, out, _ = coat("suspects shop.csv --target side")
    assert status == 0 and "1 may have the wrong 'side'" in out and "T007" in out
    first = json.loads(coat("suspects shop.csv --target side --measure gower --format json")[1])["suspects"][0]
    assert (first["row"], first["id"], first["kind"], first["suggested"]) == (8, "T007", "wrong label", "left")
    assert coat("suspects shop.csv --target side --measure gower --all --output all.csv")[0] == 0
    assert len(pd.read_csv("all.csv")) == 60
    assert coat("suspects shop.csv --target side --output shop.csv")[0] == 2


@pytest.mark.parametrize(
    "command",
    ["inspect", "profile", "suspects --measure gower", "learn --output m.json", "prune --output kept.csv", "similar"],
)
def test_each_command_takes_vectors_of_the_right_length(coat, command):
    name, *flags = command.split()
    words = f"{name} topics.csv --target topic {' '.join(flags)} --vectors"
    assert coat(f"{words} glove.npy")[0] == 0
    status, _, err = coat(f"{words} fresh.npy")
    assert status == 2 and "'fresh' has 4 rows" in err


def test_new_rows_bring_their_own_vectors(coat):
    advised = coat("advise topics.csv --target topic --features size --vectors glove.npy --save-model m.coat")
    assert advised[0] == 0
    training = "predict topics.csv new.csv --target topic --measure gower --vectors glove.npy"
    for words in (f"{training} --new-vectors", "predict m.coat new.csv --vectors"):
        status, out, err = coat(f"{words} fresh.npy")
        assert status == 0, err
        assert pd.read_csv(io.StringIO(out))["predicted topic"].tolist() == ["art", "law", "art", "law"]
    assert coat("similar topics.csv new.csv --vectors glove.npy --new-vectors fresh.npy")[0] == 0
    for words in (training, "predict m.coat new.csv", "similar topics.csv new.csv --vectors glove.npy"):
        status, _, err = coat(words)
        assert status == 2 and "--new-vectors" in err
