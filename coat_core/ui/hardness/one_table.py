"""The current table's profile: under the current measure, and under several."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.analysis.hardness.catalogue import reference_values
from coat_core.analysis.hardness.profile import Profile, profile_rows, shown
from coat_core.analysis.hardness.rows import choose_rows
from coat_core.errors import InputError
from coat_core.figures.case_map import map_figure
from coat_core.figures.hardness import side_by_side
from coat_core.measures import ALL_MEASURES
from coat_core.measures.mixed import offered_measures
from coat_core.parallel import Progress
from coat_core.ui.cache import computed
from coat_core.ui.calls import map_of
from coat_core.ui.layout import beside, chart, download_csv, show_python
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked, measure_options, measure_picker, option_label, picked
from coat_core.ui.selection import Data
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, aside, finding, say, show_notes

_GOWER = "gower"
_USUAL_DISTANCES = (_GOWER, "euclidean", "euclidean:zscore", "manhattan:rank", "cosine")
_MOST_DISTANCES = 8
_ROWS_LISTED = 200


def show_profile(headline: DeltaGenerator, bar: DeltaGenerator) -> None:
    data = current_data()
    with bar:
        measure = measure_picker(data)
    with headline:
        profile = _profile(data, measure)
        finding(profile.headline)
        _say_sample(profile)
    left, right = beside("profile", 430, 330)
    with left:
        chart(profile.plot(), "profile", profile.frame)
    with right:
        for question, answer in profile.diagnosis.items():
            with st.container(gap="xxsmall"):
                st.markdown(f"**{question}**")
                say(answer)
        aside(
            f"The chart places each measure among {len(reference_values(profile.has_classes))} small reference tables "
            "under Gower's distance, and gives its value at the side. Higher is harder."
        )
        _say_gower(data, measure, profile)

    st.subheader("What each number means", anchor=False)
    aside("The measures are those of Lorena and others (2018, 2019). Γ counts the triples that a distance gets wrong.")
    st.dataframe(profile.readable.rename(columns=str.capitalize), hide_index=True, height="content", row_height=28)
    st.subheader("Which rows are hard", anchor=False)
    _show_rows(data, measure, profile)
    show_notes([*data.notes, *profile.notes])
    show_python(
        f"{data.code}\nprofile = cc.complexity_profile(cases.X, cases.y, {measure.code}, outcome=cases.outcome"
        f"{data.structure_code()})\nprint(profile.headline, profile.frame, profile.per_case)"
    )


def show_distances(headline: DeltaGenerator, bar: DeltaGenerator) -> None:
    data = current_data()
    with bar:
        own = measure_picker(data)
        offered = offered_measures(data.X)
        usual = [name for name in offered if name in _USUAL_DISTANCES or name not in ALL_MEASURES]
        with st.popover("Other measures"):
            options = measure_options(offered, default=usual[:_MOST_DISTANCES], max_selections=_MOST_DISTANCES)
            names = linked(st.multiselect, "Compare with", key="beside", scope=data.scope, width=420, **options)
    measures, profiles = {own.name: own} | {name: picked(name) for name in names}, {}
    with headline:
        refusals = []
        for name, measure in measures.items():
            try:
                profiles[name] = _profile(data, measure)
            except InputError as refusal:
                refusals.append(f"{measure.label} is left out. {refusal}")
        if not profiles:
            raise InputError(refusals[0])
        finding(_spread({measures[name].words: profile for name, profile in profiles.items()}))
        aside("Only the numbers that use a distance are shown. Blue is easy and red is hard, among reference tables.")
        _say_sample(min(profiles.values(), key=lambda profile: profile.sample_rows))
        for text in refusals:
            alert(text, "warning")
    values = pd.DataFrame({name: profile.values for name, profile in profiles.items()})
    figure = side_by_side({option_label(name): profile for name, profile in profiles.items()}, only_by_distance=True)
    chart(figure, "by-distance", values.reset_index(names="measure of complexity"))
    show_notes([*data.notes, *(note for profile in profiles.values() for note in profile.notes)])
    show_python(
        f"{data.code}\nfor measure in [{', '.join(measures[name].code for name in profiles)}]:\n"
        "    print(cc.complexity_profile(cases.X, cases.y, measure, outcome=cases.outcome"
        f"{data.structure_code()}).values)"
    )


def _profile(data: Data, measure: Picked) -> Profile:
    def count(data: Data, measure: Picked, progress: Progress) -> Profile:
        return profile_rows(choose_rows(data.cases, measure.measure, 0, None), progress)

    return computed(count, data, measure, doing="Measuring the table")


def _say_gower(data: Data, measure: Picked, profile: Profile) -> None:
    """Other tools and the reference tables use Gower's distance, so its main figure stands beside the measure's."""
    if measure.name == _GOWER or _GOWER not in offered_measures(data.X):
        return
    try:
        usual = _profile(data, picked(_GOWER))
    except InputError:
        return
    name, subject = ("N3", "error") if profile.has_classes else ("S3", "squared error")
    aside(
        f"The nearest neighbour's {subject}, {name}, is {shown(profile.values[name])} under {measure.words}. Under "
        f"Gower's distance, which other tools use, it is {shown(usual.values[name])}. 'By distance' compares them all."
    )


def _say_sample(profile: Profile) -> None:
    if profile.sample_rows < profile.rows:
        aside(f"From a random sample of {profile.sample_rows:,} of the {profile.rows:,} rows; the notes say more.")


def _spread(profiles: dict[str, Profile]) -> str:
    """How much the nearest neighbour's error depends on the distance. The keys are the distances in words."""
    classes = next(iter(profiles.values())).has_classes
    errors = pd.Series({words: profile.values["N3" if classes else "S3"] for words, profile in profiles.items()})
    subject = "The nearest neighbour's error" if classes else "The nearest neighbour's squared error"
    best, worst = (f"{value:.1%}" if classes else shown(value) for value in (errors.min(), errors.max()))
    if len(errors) == 1:
        return f"{subject} is {best} under {errors.index[0]}. Add another distance to compare."
    if best == worst:
        return f"{subject} is {best} under each of these distances."
    return f"The distance moves {subject.lower()} from {best} to {worst}. It is lowest under {errors.idxmin()}."


def _show_rows(data: Data, measure: Picked, profile: Profile) -> None:
    cases = data.cases.take(data.cases.X.index.get_indexer(profile.per_case.index))
    hardness = profile.per_case["hardness"].to_numpy()
    if profile.has_classes:
        say(
            "A row's hardness is the share of its five nearest rows that have another class. It is above a half for "
            f"{(hardness > 0.5).sum():,} of the {len(hardness):,} rows."
        )
    else:
        say("A row's hardness is its mean gap in outcome to its five nearest rows, as a share of the outcome's range.")
    case_map = map_of(data, cases, measure)
    left, right = beside("hard-rows", 460, 300)
    with left:
        reach = (0, 1 if profile.has_classes else max(hardness.max(), 0.01))
        captions = data.captions(cases.X.index).values()
        figure = map_figure(
            case_map,
            cases,
            rates=hardness,
            colour_by_rate=True,
            rate_name="hardness",
            rate_range=reach,
            captions=captions,
        )
        chart(figure, "hardness-map")
        aside(case_map.about)
    with right:
        about = pd.DataFrame({"row": cases.row_numbers, "outcome": cases.outcomes.shown}, cases.X.index)
        table = about.join(profile.per_case).sort_values("hardness", ascending=False, kind="stable")
        hardest = table[["row", "outcome", "hardness"]].head(_ROWS_LISTED).rename(columns=str.capitalize)
        st.dataframe(
            data.identified(hardest),
            hide_index=True,
            height=420,
            column_config={"Hardness": st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)},
        )
        download_csv("Every row, hardest first (CSV)", lambda: data.identified(table), "row-hardness")
