"""All that the playground shows, as Python calls. The browser counts for itself, and a test holds it to these."""

from coat_core.experiments.playground.challenges import CHALLENGES
from coat_core.experiments.playground.descent import lowest_gamma
from coat_core.experiments.playground.drawing import Drawing
from coat_core.experiments.playground.link import read_link, write_link
from coat_core.experiments.playground.presets import PRESETS, two_columns

__all__ = ["CHALLENGES", "PRESETS", "Drawing", "lowest_gamma", "read_link", "two_columns", "write_link"]
