import numpy as np
from dashboard import labelled, npy, open_page, switch_page, upload, words
from scipy.spatial.distance import cdist

import coat_core as cc


def similar_table(app):
    return next(element.proto.body for element in app.get("html") if "<table" in element.proto.body)


def test_a_csv_of_messages_leads_to_similar_messages():
    messages = cc.load_dataset("help_desk").frame
    messages = messages[(messages.index < 40) | messages["message"].str.contains("password")]
    app = switch_page(upload(open_page("data"), "messages.csv", messages.to_csv(index=False)), "rank")
    assert "'topic'" in words(app, "finding")
    assert "Compare texts by meaning" in [popover.proto.popover.label for popover in app.get("popover")]
    assert "My parcel was due on Monday" in similar_table(switch_page(app, "similar"))
    assert "occur in both texts" in words(app, "aside")

    app.button_group(key="new").set_value("Type a row").run()
    labelled(app.text_input, "` message").set_value("I forgot my <i>password</i> and cannot log in").run()
    assert "&lt;i&gt;password&lt;/i&gt;" in similar_table(app) and "<mark>password</mark>" in similar_table(app)
    assert "cases most like your row suggest" in words(app, "finding")


def test_vectors_beside_a_table_of_labels_are_ranked():
    y, noise = np.arange(45) % 3, np.random.default_rng(0).normal(size=(45, 6))
    app = upload(open_page("data"), "labels.csv", "topic\n" + "\n".join(np.array(["art", "law", "sport"])[y]))
    switch_page(app, "rank").main.file_uploader[0].set_value([npy("far.npy", cdist(noise, noise))]).run()
    assert "'far' has the lowest inversion rate" in words(app, "finding")
    files = [npy("poor.npy", noise), npy("short.npy", noise[1:]), npy("good.npy", noise + 5 * np.eye(3, 6)[y])]
    app.main.file_uploader[0].set_value(files).run()
    assert "'good' has the lowest inversion rate" in words(app, "finding")
    assert "'short' has 44 rows" in words(app, "error")
