"""Which figure `Result.plot()` draws for each kind of result."""

import pkgutil

import plotly.graph_objects as go

from coat_core.results import Result

# A result's class, and the function in this package that draws it. Both are given by name, so that drawing one result
# does not import every analysis, and scikit-learn with them.
FIGURES = {
    "AccuracyStudy": "accuracy:accuracy_figure",
    "Advice": "advice:advice_figure",
    "AdviceMaps": "advice:maps_figure",
    "Answers": "answers:answers_figure",
    "Breakdown": "inversions:breakdown_figure",
    "ColumnEffects": "diagnosis:columns_figure",
    "Complexity": "distribution:case_rates_figure",
    "Explanation": "prediction:explanation_figure",
    "Explorer": "case_map:explorer_figure",
    "HCBRExplanation": "hcbr.supports:explanation_figure",
    "MeasureDescription": "measure:description_figure",
    "Profile": "hardness:profile_figure",
    "ProfileComparison": "hardness:comparison_figure",
    "Pruning": "similar:pruning_figure",
    "Ranking": "ranking:ranking_figure",
    "Retrieval": "similar:first_query_figure",
    "Spacing": "similar:spacing_figure",
    "Surroundings": "places:surroundings_figure",
    "Table": "distribution:table_figure",
    "Trial": "ranking:trial_figure",
    "WeakSpots": "weak_spots:weak_spots_figure",
}


def figure_of(result: Result, *choices: object, **named_choices: object) -> go.Figure:
    name = next(kind.__name__ for kind in type(result).__mro__ if kind.__name__ in FIGURES)
    draw = pkgutil.resolve_name(f"coat_core.figures.{FIGURES[name]}")
    return draw(result, *choices, **named_choices)
