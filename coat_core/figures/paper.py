"""The CoAT paper's four figures on one page, which needs no network."""

from html import escape

import plotly.graph_objects as go

from coat_core.experiments.growth import PUBLISHED, fit_growth
from coat_core.experiments.paper import PaperResults
from coat_core.experiments.timing import ALGORITHMS
from coat_core.figures.accuracy import accuracy_figure
from coat_core.figures.overlap import curve_figure, samples_figure
from coat_core.figures.script import LOCAL_CONFIG, plotly_script
from coat_core.figures.timing import timing_figure

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>The CoAT paper, reproduced</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2733; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem } td, th { padding: .2rem 1.2rem .2rem 0; text-align: left }
</style>
<h1>The CoAT paper, reproduced</h1>
<p>The experiments of Badra, Lesot, Barakat and Marsala, <i>Theoretical and Experimental Study of a Complexity Measure
for Analogical Transfer</i> (ICCBR 2022), run again by CoAT Explorer. Γ counts inversions: the triples in which a case
at least as near as another has the less similar outcome. Γmax is its upper bound.</p>
"""


def paper_html(results: PaperResults) -> str:
    times, findings = results.times, results.findings()
    timing = [timing_figure(times, ALGORITHMS), timing_figure(times, ALGORITHMS, log=True, published=True)]
    sections = [
        ("The time of one prediction", "".join(map(_drawn, timing)) + _curves(results)),
        ("Accuracy against complexity", _drawn(accuracy_figure(results.accuracy))),
        ("Two classes that overlap more and more", _drawn(samples_figure(results.samples))),
        ("Complexity against overlap", _drawn(curve_figure(results.curve))),
    ]
    body = "".join(
        f"<h2>Figure {number}. {title}</h2>\n<p>{escape(findings[number])}</p>\n{content}\n"
        for number, (title, content) in enumerate(sections, 1)
    )
    return f"{_HEAD}<script>{plotly_script()}</script>\n{body}</html>\n"


def _drawn(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white")
    return str(figure.to_html(include_plotlyjs=False, full_html=False, config=LOCAL_CONFIG))


def _curves(results: PaperResults) -> str:
    rows = "".join(
        f"<tr><td>{name}<td>{fit['exponent']:.1f}<td>{fit['polynomial']}<td>{PUBLISHED.get(str(name), '')}"
        for name, fit in fit_growth(results.times).dropna().iterrows()
    )
    return (
        f"<table><tr><th>Variant<th>Exponent<th>Seconds here<th>Seconds as published{rows}</table>"
        "<p>Here every variant is compiled, and compiling is not timed. Past 615 cases, rows repeat. "
        "The paper timed Python on another machine.</p>"
    )
