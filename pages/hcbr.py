"""HCBR: classify by shared atoms, with no distance at all."""

from coat_core.ui.cache import Scope
from coat_core.ui.hcbr.abstention import current_aim
from coat_core.ui.hcbr.accuracy import show_confidence, show_hard_cases, show_scores, show_training
from coat_core.ui.hcbr.example import show_example
from coat_core.ui.hcbr.supports import show_blocks, show_row
from coat_core.ui.hcbr.words import show_words
from coat_core.ui.layout import hide_subject, switch
from coat_core.ui.state import current_source

VIEWS = {
    "Example": show_example,
    "Your table": show_blocks,
    "One row": show_row,
    "Confidence": show_confidence,
    "Training": show_training,
    "Scores": show_scores,
    "Hard rows": show_hard_cases,
    "Text": show_words,
}

uploaded = current_source().scope.private
scope = Scope(f"uploaded: {uploaded}", private=False)  # An upload opens on its own table, and not on the example.
view = switch("View", "view", VIEWS, first=int(uploaded), scope=scope, label_visibility="collapsed")
current_aim()
if view == "Example":
    hide_subject()
VIEWS[view]()
