"""What the views share: saving a measure, offering it to the other pages, and the Python that uses it."""

import base64
import re
import uuid
from dataclasses import replace
from typing import Any

import streamlit as st

from coat_core.measures import FittedMeasure
from coat_core.measures.file.storage import measure_json
from coat_core.ui.layout import controls, show_python
from coat_core.ui.measures import keep_measure, own_measures
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside

_EXAMPLE_ROWS = 2_000  # Clustering and precomputed distances take memory by the square of the rows.
_LONGEST_NAME = 60


def take_home(data: Data, measure: Any, code: str, can_keep: bool = True) -> None:
    """`code` follows `data.code`, gives the numbers on the page, and defines `measure`.

    `can_keep` offers it to the other pages, which is of no use if they have it already.
    """
    with controls("take-home"):
        st.subheader("Take it home", anchor=False)
        default = file_stem(measure.name)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = st.text_input("Name", default, _LONGEST_NAME, key=f"name:{default}", width=220)
            named = replace(measure, name=(name := file_stem(typed or default)))
            # A download button would hand out the file from before the name was typed.
            if st.button("Download the measure", key="download-measure", type="primary", icon=":material/download:"):
                _send(f"{name}.json", measure_json(named))
            kept = can_keep and st.button("Use on the other pages", key="keep-measure", icon=":material/playlist_add:")
        if kept:
            keep_measure(name, named)
            alert(f"Every page now uses {list(own_measures())[-1]!r}.", "info")
        aside(
            "The file holds the measure and its scaling, so it works on new rows: in this dashboard, in Python and "
            f"scikit-learn, and with: coat rank FILE --target COLUMN --measures {name}.json. "
            "To answer new rows as the pages do, download the model on Rank."
        )
        show_python(f"{data.code}\n{code}\n\n{_use_in_scikit_learn(data, measure, f'{name}.json')}")


def _send(file_name: str, text: str) -> None:
    """Have the browser save a file. The identifier makes each request a new element, whose script then runs."""
    content = base64.b64encode(text.encode()).decode()
    link = f"Object.assign(document.createElement('a'), {{download: '{file_name}', href: URL.createObjectURL(file)}})"
    file = f"new Blob([Uint8Array.from(atob('{content}'), letter => letter.charCodeAt(0))])"
    script = f"<script id='{uuid.uuid4().hex}'>{{ const file = {file}; {link}.click(); }}</script>"
    st.html(script, width="content", unsafe_allow_javascript=True)


def file_stem(name: str) -> str:
    """A name that is safe as a file's name, and in a command."""
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:_LONGEST_NAME] or "measure"


def _use_in_scikit_learn(data: Data, measure: FittedMeasure, path: str) -> str:
    if (power := measure.minkowski_power) is None:
        step, metric, cluster_metric = "cc.MeasureDistances(saved)", "metric='precomputed'", "precomputed"
    elif power == 2:
        step, metric, cluster_metric = "cc.MeasureTransformer(saved)", "p=2", "euclidean"
    else:
        p = "float('inf')" if power == float("inf") else f"{power:g}"
        step, metric, cluster_metric = f"cc.MeasureTransformer(saved, p={p})", f"p={p}", "precomputed"
    cluster_step = "cc.MeasureDistances(saved)" if cluster_metric == "precomputed" else step
    model, y = ("KNeighborsClassifier", "some.y.astype(str)") if data.classes else ("KNeighborsRegressor", "some.y")
    return f"""\
# Save it, and use it in scikit-learn.
from sklearn.cluster import AgglomerativeClustering
from sklearn.neighbors import {model}
from sklearn.pipeline import make_pipeline

cc.save_measure(measure, {path!r})
saved = cc.load_measure({path!r})
some = cc.sample_cases(cases, {_EXAMPLE_ROWS})
pipeline = make_pipeline({step}, {model}({metric}))
pipeline.fit(some.X, {y})  # Then: pipeline.predict(new_rows)
clustering = AgglomerativeClustering(3, metric={cluster_metric!r}, linkage='average')
clusters = make_pipeline({cluster_step}, clustering).fit_predict(some.X)"""
