"""All three experiments of the CoAT paper, in one call."""

from dataclasses import dataclass

import pandas as pd

from coat_core.experiments.accuracy import AccuracyStudy, figure_2
from coat_core.experiments.growth import timing_finding
from coat_core.experiments.overlap import paper_curve, paper_samples
from coat_core.experiments.timing import ALGORITHMS, TimingPoint, sizes_up_to, time_predictions
from coat_core.parallel import Progress, part_of

_LAST_SCALES = 100


@dataclass(frozen=True, eq=False)
class PaperResults:
    """The results behind Figures 1 to 4, in order."""

    times: list[TimingPoint]
    accuracy: AccuracyStudy
    samples: pd.DataFrame
    curve: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        frames = pd.DataFrame(self.times), self.accuracy.frame, self.samples, self.curve
        return {f"figure_{number}": frame for number, frame in enumerate(frames, 1)}

    def findings(self) -> dict[int, str]:
        """A sentence or two on each figure, by its number."""
        shares, panels = self.accuracy.frame["share_of_gamma_max"], self.samples.drop_duplicates("scale")
        first, last, widest = panels.iloc[0], panels.iloc[-1], self.curve.tail(_LAST_SCALES).mean()
        return {
            1: timing_finding(self.times),
            2: f"{self.accuracy.finding()} The paper has −0.97. Γ is {shares.min():.1%} to {shares.max():.1%} of Γmax.",
            3: f"Γ/Γmax rises from {first['exact']:.1%} at scale {first['scale']} to {last['exact']:.1%} at scale "
            f"{last['scale']}.",
            4: f"Over the last {_LAST_SCALES} scales, Γ/Γmax averages {widest['exact']:.1%}, and chance is "
            f"{widest['chance']:.1%}. Through exp(−d²), which underflows, it averages {widest['through_exp']:.1%}.",
        }


def reproduce_paper(*, seed: int = 0, progress: Progress | None = None) -> PaperResults:
    sizes, times = sizes_up_to(2_000), []
    for point in time_predictions(sizes, variants=ALGORITHMS, budget=5, seed=seed):
        times.append(point)
        if progress:
            progress(0.5 * (point.size / sizes[-1]) ** 2)
    accuracy = figure_2(seed=seed, progress=part_of(progress, 0.5, 0.3))
    return PaperResults(times, accuracy, paper_samples(seed=seed), paper_curve(seed=seed))
