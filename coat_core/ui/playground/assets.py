"""The canvas's script, markup and style as single texts, and the settings that Python gives the script."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from coat_core.experiments.playground import CHALLENGES, PRESETS, descent, drawing, write_link
from coat_core.figures.style import PALETTE

WEB = Path(__file__).parent / "web"
STYLE = (WEB / "playground.css").read_text(encoding="utf-8")
ABOUT = (
    "An intruder is a case of another class that is at least as near to the anchor as one of the anchor's own, which "
    "it displaces. The dashed outline joins places that are equally far from the anchor. The paper's rule predicts the "
    "class that adds the fewest inversions. With both tints on, stripes show where the two rules disagree. "
    "Γ, Γcls, Γmax and that rule are by Badra, Lesot, Barakat and Marsala (2022). The rate, the bound for given labels "
    "and the search for the lowest Γ are ours."
)
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_TITLES = {"xor": "XOR"}


def script(entry: str) -> str:
    """A module, after all those that it imports. Streamlit and the offline file each take only one script."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        source = (WEB / name).read_text(encoding="utf-8")
        for imported in _IMPORT.findall(source):
            add(imported)
        modules.setdefault(name, _IMPORT.sub("", source))

    add(entry)
    return "\n".join(modules.values())


def markup(template: str, **values: Any) -> str:
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(WEB), autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.get_template(template).render(values)


@cache
def settings() -> dict[str, Any]:
    """The limits, presets, challenges and search of the playground, as plain JSON."""
    presets = [
        {"title": _TITLES.get(name, name.replace("-", " ").capitalize()), "link": write_link(preset)}
        for name, preset in PRESETS.items()
    ]
    challenges = {
        name: {
            "title": challenge.title,
            "task": challenge.task,
            "link": write_link(challenge.start.changed(challenge=name)),
            "startGamma": challenge.start.complexity().gamma,
            "goals": [goal._asdict() for goal in challenge.goals],
        }
        for name, challenge in CHALLENGES.items()
    }
    return {
        "classes": [
            {"name": name, "colour": PALETTE[code], "shape": code} for code, name in enumerate(drawing.CLASSES)
        ],
        "mostCases": drawing.MOST_CASES,
        "mostStretch": drawing.MOST_STRETCH,
        "mostPower": drawing.MOST_POWER,
        "presets": presets,
        "challenges": challenges,
        "stretches": descent.STRETCHES,
        "powers": [*descent.POWERS[:-1], None],  # JSON has no infinity.
        "scan": descent.SCAN,
        "stepSizes": descent.STEP_SIZES,
    }
