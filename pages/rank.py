"""Rank: which measure should I use on this table?"""

import streamlit as st

from coat_core.errors import InputError
from coat_core.figures.advice import RATE_MEANING
from coat_core.ui.advice import advice_code, advice_for
from coat_core.ui.layout import chart, controls, next_step, show_python
from coat_core.ui.measures import offer_advice
from coat_core.ui.rank.advice import choose_judging, download_buttons, show_doubts, show_scores
from coat_core.ui.rank.ranking import choose_ranking, ranked, show_ranking, show_verdict
from coat_core.ui.rank.representations import compare_representations, offer_sentence_model
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, aside, finding, say, show_notes

try:
    data = current_data()
except InputError:  # A table of labels alone can still be given vectors.
    compare_representations()
    raise
working, answer, below = st.container(), st.empty(), st.container()
full = st.expander("The full ranking by inversion rate, with Γ and its bounds", icon=":material/leaderboard:")
with controls("advice"), st.expander("Change how the measures are judged", icon=":material/tune:"):
    choose_judging(data)

with full:
    choice = choose_ranking(data)
with working:
    ranking = ranked(data, choice)


advice, reason = None, ""
try:
    with working:
        advice = advice_for(data)
except InputError as refusal:
    reason = str(refusal)

with answer.container():
    if advice:
        finding(advice.headline)
        show_doubts(data, advice.hints)
        chart(advice.plot(), "advice")
        say(advice.explanation)
        aside(RATE_MEANING)
        offer_advice()
    else:
        show_verdict(ranking, "alone")
        alert(f"No measure can be advised. {reason}", "info")
        show_doubts(data, [])
    offer_sentence_model(data)

with full:  # Its tables come after the answer, which the browser then draws first.
    show_ranking(ranking)
with below:
    next_step("similar", "hardness", "inversions", "diagnose")
    download_buttons(data, ranking, advice)
    if advice:
        show_scores(advice)
    compare_representations()

show_notes([*data.notes, *(advice.notes[len(advice.hints) :] if advice else []), *ranking.notes], "on this table")
advised = f"{advice_code(data)}\nprint(advice)\n" if advice else ""
show_python(f"{data.code}\n{advised}ranking = {choice.call(data, ranking)}\nprint(ranking.frame)")
