"""Several tables' profiles side by side: built-in ones, and the visitor's files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.analysis.hardness.catalogue import ALL, label
from coat_core.analysis.hardness.comparison import Assessed, ProfileComparison, assess, compare
from coat_core.cases.selection import guess_target, select_cases
from coat_core.errors import InputError
from coat_core.figures.hardness import tracking_figure
from coat_core.measures import ALL_MEASURES
from coat_core.parallel import Progress
from coat_core.tables.datasets import DATASETS
from coat_core.ui.cache import computed
from coat_core.ui.interaction import take_files
from coat_core.ui.layout import beside, chart, controls, download, download_csv, show_python
from coat_core.ui.links import linked
from coat_core.ui.measures import PICKER_WIDTH, measure_options
from coat_core.ui.selection import Data, Source, Upload, built_in_source, read_upload
from coat_core.ui.state import BUILT_IN, current_data, current_source, visit
from coat_core.ui.text import alert, aside, finding, in_markdown, say, show_notes

_USUAL_TABLES = ["penguins", "iris", "wine", "breast_cancer", "balance_scale", "monks_1", "monks_2", "moons", "rings"]
_MOST_FILES = 30
_OPEN_CASES = "cases"  # The variable that the open table's own code defines.


class Entrant(NamedTuple):
    """The work that measures a table, and the Python expression that gives its cases."""

    work: Callable[[], Assessed]
    code: str


@dataclass
class Files:
    """What the visitor brought for the comparison. An uploader would lose it on another page."""

    sources: dict[str, Source]
    waiting: list[Upload] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)

    def take(self, *uploads: Upload) -> None:
        self.waiting, self.refused = list(uploads), {}

    def named_apart(self, upload: Upload) -> Upload:
        """Another file of the same name gets a number. The same file again only takes its own place."""
        others = {name for name, known in self.sources.items() if known.fingerprint != upload.fingerprint}
        return upload.renamed_if(lambda name: name in others or name in BUILT_IN)

    def remove(self, name: str) -> None:
        self.sources.pop(name, None)


def show_comparison(headline: DeltaGenerator, bar: DeltaGenerator) -> None:
    files: Files = st.session_state.setdefault("_compared_files", Files(visit().compared))
    with headline:
        _read_waiting(files)
    with bar:
        options = measure_options(ALL_MEASURES, index=ALL_MEASURES.index("gower"), width=PICKER_WIDTH)
        measure = linked(st.selectbox, "Measure", key="distance", **options)
        with st.popover("Built-in tables"):
            usual = [DATASETS[name].title for name in _USUAL_TABLES]
            titles = linked(
                st.pills, "Compare these", key="tables", options=list(BUILT_IN), default=usual, selection_mode="multi"
            )
        with st.popover(f"Your files ({len(files.sources)})" if files.sources else "Add your files"):
            entrants = _own_files(files, measure)
    entrants |= _open_upload(measure, entrants)
    for title in titles:
        name = BUILT_IN[title]
        entrants[title] = _entrant(title, built_in_source(name), DATASETS[name].target, measure)
    with headline:
        for name, why in files.refused.items():
            alert(f"{name} is left out. {why}", "warning")
        if not entrants:
            raise InputError("Choose some built-in tables, or add your files.")
        comparison = compare({name: entrant.work for name, entrant in entrants.items()})
        finding(comparison.headline)
        for name in comparison.tracking.index[:1]:
            aside(f"{label(name)}: {ALL[name].meaning}. Point at a chart for the other measures' meanings.")
        for name, why in comparison.failed.items():
            alert(f"{name} is left out. {why}", "warning")
    _show(comparison)
    own = [f"{name}: {note}" for name, profile in comparison.profiles.items() for note in profile.notes]
    read = [f"{name}: {note}" for name, source in files.sources.items() for note in source.table.notes]
    show_notes([*comparison.notes, *read, *own])
    show_python(_code({name: entrants[name].code for name in comparison.tables}, measure))


def _code(tables: dict[str, str], measure: str) -> str:
    start = current_data().code if _OPEN_CASES in tables.values() else "import coat_core as cc\n"
    lines = "".join(f"    {name!r}: {code},\n" for name, code in tables.items())
    return (
        f"{start}\ntables = {{\n{lines}}}\ncomparison = cc.compare_profiles(tables, {measure!r})\n"
        "print(comparison.headline, comparison.frame, comparison.tracking)"
    )


def _show(comparison: ProfileComparison) -> None:
    panels = beside("comparison", 560, 230) if len(comparison.tracking) else [st.container()]
    with panels[0]:
        chart(comparison.plot(), "comparison")
        aside(
            "Beside each name is a random forest's held-out score. Blue is easy and red is hard, "
            "among reference tables. Γ's rate is how often the nearer of two rows has the less "
            "similar outcome."
        )
    if len(comparison.tracking):
        with panels[1]:
            chart(tracking_figure(comparison), "tracking", comparison.tracking.rename_axis("measure").reset_index())
    with controls("comparison-files", horizontal=True):
        download_csv("CSV", comparison.frame, "profiles")
        download("JSON", "profiles.json", comparison.to_json)
        download("LaTeX", "profiles.tex", comparison.to_latex)
    st.dataframe(comparison.readable.T.reset_index(names="table"), hide_index=True, height="content", row_height=28)
    say(*comparison.diagnoses)


def _entrant(name: str, source: Source, target: str, measure: str) -> Entrant:
    def count(source: Source, target: str, measure: str, progress: Progress) -> Assessed:
        return assess(select_cases(source.table, target), measure, progress=progress)

    work = partial(computed, count, source, target, measure, doing=f"Measuring {in_markdown(name)}")
    return Entrant(work, f"cc.select_cases({source.code}, {target!r})")


def _open_upload(measure: str, entrants: dict[str, Entrant]) -> dict[str, Entrant]:
    """The table in the sidebar, with the choices made there, if it is the visitor's own."""
    if not (source := current_source()).upload:
        return {}

    def count(data: Data, measure: str, progress: Progress) -> Assessed:
        return assess(data.cases, measure, progress=progress)

    def work() -> Assessed:
        return computed(count, current_data(), measure, doing="Measuring")

    name = source.table.name
    return {f"{name} (open)" if name in {*entrants, *BUILT_IN} else name: Entrant(work, _OPEN_CASES)}


def _own_files(files: Files, measure: str) -> dict[str, Entrant]:
    take_files("Add tables", "compared", files.take, accept_multiple_files=True)
    entrants = {}
    for name, source in files.sources.items():
        columns = list(source.table.frame.columns)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            target = st.selectbox(
                f"Outcome of {in_markdown(name)}",
                columns,
                columns.index(guess_target(source.table)),
                key=f"_compared-target:{name}:{source.scope.key}",
                persist_state="session",
            )
            st.button("Remove", key=f"_compared-remove:{name}", on_click=files.remove, args=(name,))
        entrants[name] = _entrant(name, source, target, measure)
    if files.sources:
        aside("Each outcome starts as a guess. For other features or reading options, open the file in the sidebar.")
    return entrants


def _read_waiting(files: Files) -> None:
    while files.waiting:
        upload = files.named_apart(files.waiting[0])
        name = upload.name
        try:
            if len(files.sources) >= _MOST_FILES and name not in files.sources:
                raise InputError(f"The page compares up to {_MOST_FILES} files. Remove one, or use `coat profile`.")
            with st.spinner("Reading your tables…"):
                files.sources[name] = read_upload(upload)
        except InputError as refusal:
            files.refused[name] = str(refusal)
        del files.waiting[0]
