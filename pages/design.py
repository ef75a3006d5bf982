"""Design: steer the advised measure or build one by hand, and save or load it."""

from coat_core.ui.design.build import build_view
from coat_core.ui.design.files import files_view
from coat_core.ui.design.steer import steer_view
from coat_core.ui.layout import controls, switch
from coat_core.ui.state import current_data

VIEWS = {"Learn": steer_view, "Build": build_view, "Save or load": files_view}
LABELS = {way: way for way in VIEWS} | {"Learn": "Steer"}  # Released links name the first view "Learn".

with controls("way"):
    way = switch("How to get a measure", "way", VIEWS, format_func=LABELS.get, label_visibility="collapsed")
VIEWS[way](current_data())
