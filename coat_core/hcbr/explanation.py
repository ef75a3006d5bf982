"""One prediction taken apart, and the table of all blocks, in the user's own terms."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from coat_core.hcbr.atoms import Atoms, Encoded
from coat_core.hcbr.hypergraph import Hypergraph
from coat_core.hcbr.rules import Contest
from coat_core.hcbr.task import Task
from coat_core.measures.words import WORD, fold
from coat_core.results import Result

Reason = Literal["support", "memory", "fallback"]


@dataclass(frozen=True, eq=False, repr=False)
class HCBRExplanation(Result):
    """Why one case got its answer.

    `winner` has the most support and `runner_up` the next most. `prediction` differs from `winner` only when `reason`
    is "memory" or "fallback".

    `blocks` has a row for each block that the case touches, weightiest first: the case's `atoms` in it, its `weight`
    w, and its `lead`, w·(μ_winner − μ_runner_up). `contributions` has w·μ for the same rows, a column a class.

    `unknown` lists the atoms never seen in training. `similar` lists the training cases that share most atoms, under
    their own index: their `label`, the number `shared`, their own `size` and the shared `atoms`.
    """

    prediction: Any
    reason: Reason
    winner: Any
    runner_up: Any
    blocks: pd.DataFrame
    contributions: pd.DataFrame
    unknown: list[str]
    similar: pd.DataFrame
    _atom_leads: dict[tuple[Hashable, Any], float] = field(repr=False)

    @property
    def supports(self) -> pd.Series:
        """Each class's support: the sum of its contributions."""
        return self.contributions.sum()

    @property
    def margin(self) -> float:
        """The winner's support minus the runner-up's: the sum of the leads."""
        return float(self.blocks["lead"].sum())

    def _summary(self) -> tuple[str, pd.DataFrame]:
        lead = f"{str(self.winner)!r} has the most support, {self.margin:.3g} more than {str(self.runner_up)!r}"
        return f"The answer is {str(self.prediction)!r}, by {self.reason}. {lead}.", self.blocks

    def highlight(self, text: str, column: Hashable = 0) -> pd.DataFrame:
        """Cut the case's text into `piece`s, each of the `kind` "word", "unknown" or "gap", with each word's `lead`.

        Name the `column` if the text came from a table. A word that the text repeats is one atom, and counts once.
        """
        pieces, end = [], 0
        for match in WORD.finditer(text):
            lead = self._atom_leads.get((column, fold(match[0])))
            pieces += [
                (text[end : match.start()], "gap", 0.0),
                (match[0], "unknown" if lead is None else "word", lead or 0.0),
            ]
            end = match.end()
        pieces.append((text[end:], "gap", 0.0))
        return pd.DataFrame([piece for piece in pieces if piece[0]], columns=["piece", "kind", "lead"])


def explain_case(
    case: Encoded,
    atoms: Atoms,
    graph: Hypergraph,
    task: Task,
    answer: tuple[Any, Reason],
    index: pd.Index,
    similar: int,
) -> HCBRExplanation:
    """Take apart the `answer` that `task` gave for one case. `index` names the training cases."""
    weights = graph.project(case.known)
    contest = Contest.between_classes(task.strengths, weights)
    winner, runner_up = contest.winner[0], contest.runner_up[0]
    gaps = task.strengths.offsets[:, winner] - task.strengths.offsets[:, runner_up]
    held = atoms.describe(case.known.indices)
    held["block"] = graph.block_of[case.known.indices]
    touched = pd.Index(weights.indices, name="block")
    names = held.groupby("block")["name"].agg(list).reindex(touched)
    blocks = pd.DataFrame({"atoms": names, "weight": weights.data, "lead": weights.data * gaps[weights.indices]})
    blocks = blocks.sort_values("lead", key=np.abs, ascending=False, kind="stable")
    shares = weights.data[:, None] * task.strengths.of(weights.indices)
    return HCBRExplanation(
        *answer,
        winner=task.classes[winner],
        runner_up=task.classes[runner_up],
        blocks=blocks,
        contributions=pd.DataFrame(shares, index=touched, columns=task.classes).loc[blocks.index],
        unknown=[column.atom_name(value) for column, found in case.unknown for value in found.distinct],
        similar=_most_shared(held["name"], graph, task, index, similar),
        _atom_leads={
            (column, value): float(gaps[block]) / len(held)
            for column, value, block in zip(held["column"], held["value"], held["block"], strict=True)
        },
    )


def _most_shared(names: pd.Series, graph: Hypergraph, task: Task, index: pd.Index, most: int) -> pd.DataFrame:
    """Among cases that share equally many atoms, the smallest comes first: it differs least."""
    common = graph.cases[:, names.index.to_numpy(np.intp)]
    shared, sizes = np.diff(common.indptr), np.diff(graph.cases.indptr)
    best = np.lexsort((sizes, -shared))[:most]
    best = best[shared[best] > 0]
    atoms = [names.iloc[common[[case]].indices].tolist() for case in best]
    columns = {"label": task.classes[task.labels[best]], "shared": shared[best], "size": sizes[best], "atoms": atoms}
    return pd.DataFrame(columns, index=index[best])


def describe_blocks(atoms: Atoms, graph: Hypergraph, task: Task) -> pd.DataFrame:
    """List each block's `atoms`, the `cases` that hold it, the class it `favours` and its `lead` over the next."""
    members: list[list[str]] = [[] for _ in graph.sizes]
    for name, block in zip(atoms.describe()["name"], graph.block_of, strict=True):
        members[block].append(name)
    cases = np.zeros(len(members), int)
    cases[graph.block_of] = np.bincount(graph.cases.indices, minlength=len(graph.block_of))
    offsets = task.strengths.offsets
    ranked = np.sort(offsets, axis=1)[:, -2:]
    favours, lead = task.classes[offsets.argmax(axis=1)], ranked[:, -1] - ranked[:, 0]
    return pd.DataFrame({"atoms": members, "cases": cases, "favours": favours, "lead": lead}).rename_axis("block")
