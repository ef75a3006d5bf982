"""Design: steer the advised measure or build one by hand, and save or load it."""

from coat_core.ui.design.build import build_view
from coat_core.ui.design.files import files_view
from coat_core.ui.design.steer import steer_view
from coat_core.ui.layout import controls, switch
from coat_core.ui.state import current_data

# Links name a view by its key, so the first keeps the key that it was released with.
VIEWS = {"Learn": steer_view, "Build": build_view, "Save or load": files_view}

with controls("way"):
    way = switch(
        "How to get a measure",
        "way",
        VIEWS,
        format_func=lambda way: "Steer" if way == "Learn" else way,
        label_visibility="collapsed",
    )
VIEWS[way](current_data())
