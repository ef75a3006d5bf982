import io

import numpy as np
import pytest
from browsing import go_to, main_text, shows, upload_file
from scipy.spatial.distance import cdist

import coat_core as cc
from benchmarks.serving import settle

pytestmark = pytest.mark.browser


def npy(name, array):
    np.save(content := io.BytesIO(), array)
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content.getvalue()}


def test_a_csv_of_messages_leads_to_similar_messages(visit):
    page = visit("/data")
    upload_file(page, "messages.csv", cc.load_dataset("help_desk").frame.head(60).to_csv(index=False))
    go_to(page, "Rank measures")
    shows(page, "'topic'")
    assert "Compare texts by meaning" in main_text(page)
    go_to(page, "Similar cases")
    assert "My parcel was due on Monday" in main_text(page) and "occur in both texts" in main_text(page)


def test_vectors_beside_a_table_of_labels_are_ranked(visit):
    y, noise = np.arange(45) % 3, np.random.default_rng(0).normal(size=(45, 6))
    page = visit("/data")
    upload_file(page, "labels.csv", "topic\n" + "\n".join(np.array(["art", "law", "sport"])[y]))
    go_to(page, "Rank measures")
    upload = page.get_by_test_id("stMain").locator("input[type=file]")
    upload.set_input_files(npy("far.npy", cdist(noise, noise)))
    shows(page, "'far' has the lowest inversion rate")
    files = [npy("poor.npy", noise), npy("short.npy", noise[1:]), npy("good.npy", noise + 5 * np.eye(3, 6)[y])]
    upload.set_input_files(files)
    shows(page, "'good' has the lowest inversion rate")
    settle(page)
    shows(page, "'short' has 44 rows", ".coat-alert")
