"""HCBR's experiments: a walk through a small example, and studies of a table on rows held out from training."""

from coat_core.experiments.hcbr.agreement import hard_cases
from coat_core.experiments.hcbr.curves import accuracy_by_coverage, accuracy_by_passes, accuracy_by_size, answered
from coat_core.experiments.hcbr.example import Walkthrough, walk_through
from coat_core.experiments.hcbr.rivals import rival_answers
from coat_core.experiments.hcbr.scores import score_table, seven_scores
from coat_core.experiments.hcbr.study import Study, held_out_answers, plan_study, strongest_blocks

__all__ = [
    "Study",
    "Walkthrough",
    "accuracy_by_coverage",
    "accuracy_by_passes",
    "accuracy_by_size",
    "answered",
    "hard_cases",
    "held_out_answers",
    "plan_study",
    "rival_answers",
    "score_table",
    "seven_scores",
    "strongest_blocks",
    "walk_through",
]
