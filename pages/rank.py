"""Rank: which measure should I use on this table?"""

import streamlit as st

from coat_core.errors import InputError
from coat_core.ui.advice import advice_code, advice_for
from coat_core.ui.layout import controls, next_step, show_python
from coat_core.ui.measures import offer_advice
from coat_core.ui.rank.advice import show_details, show_doubts, show_maps, show_measures
from coat_core.ui.rank.downloads import download_buttons
from coat_core.ui.rank.judging import choose_judging
from coat_core.ui.rank.ranking import show_full_ranking, show_ranking_alone
from coat_core.ui.rank.representations import compare_representations, offer_sentence_model
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, finding, show_notes

try:
    data = current_data()
except InputError:  # A table of labels alone can still be given vectors.
    compare_representations()
    raise

advice, reason = None, ""
try:
    with st.container():
        advice = advice_for(data)
except InputError as refusal:
    reason = str(refusal)

code, notes = [data.code], data.notes
# Each part has a container of its own, so that those below it keep their places and stay open when it changes.
with st.container():
    if advice:
        finding(advice.headline)
        show_doubts(data, advice.hints)
        show_maps(data)
        offer_advice()
        code += [advice_code(data), "print(advice)", "maps = cc.map_advice(advice)  # maps.plot() draws them."]
        notes = [*notes, *advice.notes[len(advice.hints) :]]
    else:
        alert(f"No measure can be advised. {reason}", "info")
        show_doubts(data, [])
        code.append(show_ranking_alone(data))
    offer_sentence_model(data)
next_step("similar", "hardness", "inversions", "design")
with st.container():
    try:
        download_buttons(data, advice)
    except InputError as refusal:
        alert(f"There is no model to download. {refusal}", "info")
with st.container():
    if advice:
        show_measures(advice)
        show_details(advice)
with controls("advice"), st.expander("Change how the measures are judged", icon=":material/tune:"):
    choose_judging(data)
with st.container():
    if advice:
        code.append(show_full_ranking(data))
compare_representations()
show_notes(data.for_a_page(notes), "on this table")
show_python("\n".join(filter(None, code)))
