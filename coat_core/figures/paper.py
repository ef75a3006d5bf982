"""The CoAT paper's four figures on one page, which needs no network."""

import pandas as pd

from coat_core.experiments.growth import PUBLISHED, fit_growth
from coat_core.experiments.paper import PaperResults
from coat_core.experiments.timing import ALGORITHMS
from coat_core.figures.accuracy import accuracy_figure
from coat_core.figures.markup import render
from coat_core.figures.overlap import curve_figure, samples_figure
from coat_core.figures.timing import timing_figure


def paper_html(results: PaperResults) -> str:
    times, fits = results.times, fit_growth(results.times).dropna()
    timing = [timing_figure(times, ALGORITHMS), timing_figure(times, ALGORITHMS, log=True, published=True)]
    sections = {
        "The time of one prediction": timing,
        "Accuracy against complexity": [accuracy_figure(results.accuracy)],
        "Two classes that overlap more and more": [samples_figure(results.samples)],
        "Complexity against overlap": [curve_figure(results.curve)],
    }
    curves = {
        "Variant": fits.index,
        "Exponent": fits["exponent"].round(1),
        "Seconds here": fits["polynomial"].map(str),
        "Seconds as published": [str(PUBLISHED.get(name, "")) for name in fits.index],
    }
    return render("paper.html", sections=sections, findings=results.findings(), curves=pd.DataFrame(curves))
