"""The playground as one HTML file. Writing it does not need the dashboard."""

import os

from coat_core.experiments.playground import Drawing, write_link
from coat_core.files import write_file
from coat_core.ui.playground import assets


def playground_html(drawing: Drawing) -> str:
    # Whoever has the file has its cases, so its links may hold them too.
    saved = {"settings": assets.settings(), "link": write_link(drawing.changed(private=False))}
    script = assets.script("offline_page.js")
    return assets.markup("offline.html", saved=saved, script=script, style=assets.STYLE, about=assets.ABOUT)


def write_playground(drawing: Drawing, path: str | os.PathLike[str]) -> None:
    """Save the playground, opened on this drawing, as a file that works with no server and no network."""
    write_file(path, playground_html(drawing))
