"""Design: learn a better measure or build one by hand, and take it home."""

from coat_core.ui.design.build import build_view
from coat_core.ui.design.files import files_view
from coat_core.ui.design.learn import learn_view
from coat_core.ui.layout import controls, switch
from coat_core.ui.state import current_data

VIEWS = {"Learn": learn_view, "Build": build_view, "Save or load": files_view}

with controls("way"):
    way = switch("How to get a measure", "way", VIEWS, label_visibility="collapsed")
VIEWS[way](current_data())
