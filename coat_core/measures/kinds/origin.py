"""How a measure was made: by which learner, from how many rows, and whether it saw an outcome."""

from dataclasses import dataclass
from typing import Any

from coat_core.errors import counted
from coat_core.fields import Field, Record

STOCK = "stock"


@dataclass(frozen=True)
class Recipe:
    """All that is needed to fit the same measure on other rows.

    `learner` is an entry of `learning.learners.LEARNERS`. `measure` names a stock measure, or for other learners a
    sentence model's. With `balanced`, a small class counts as much as a large one. `compound_share` goes to the texts
    and vectors, and each of the `least_shares` is a column's name with the least share of the distance that it has.
    """

    learner: str
    measure: str = ""
    balanced: bool = False
    seed: int = 0
    compound_share: float = 0.0
    least_shares: tuple[tuple[Any, float], ...] = ()

    @property
    def sees_outcome(self) -> bool:
        return self.learner != STOCK

    def record(self) -> Record:
        shares = [{"column": name, "share": share} for name, share in self.least_shares]
        return vars(self) | {"seed": int(self.seed), "least_shares": shares}

    @classmethod
    def read(cls, record: Field) -> "Recipe":
        shares = []
        for each in record["least_shares"].each(or_empty=True):
            name = each["column"].value if type(each["column"].value) is int else each["column"].text()
            shares.append((name, each["share"].number(1e-6, 0.99)))
        return cls(
            learner=record["learner"].text(),
            measure=record["measure"].text(),
            balanced=record["balanced"].flag(),
            seed=record["seed"].whole(),
            compound_share=record["compound_share"].number(0, 0.99),
            least_shares=tuple(shares),
        )


@dataclass(frozen=True)
class Origin:
    """The `recipe` was applied to so many `rows`, whose outcome was called `target`."""

    recipe: Recipe
    rows: int
    target: str = ""

    def note(self, name: str) -> str:
        rows = counted(self.rows, "row") if self.rows else "rows"
        goal = repr(self.target) if self.target else "their outcome"
        return (
            f"{name!r} was learned from {rows} to fit {goal}. Γ of those rows flatters it, also if they were rounded "
            "or edited since. For a score on new rows, it is learned again without the rows that are tested."
        )

    def record(self) -> Record:
        """The measure file's fields. They stand beside the outermost measure's own."""
        return {"recipe": self.recipe.record(), "target": self.target, "rows": self.rows}

    @classmethod
    def read(cls, record: Field) -> "Origin | None":
        given = record.get("recipe")
        recipe = _recipe_of_older_file(record) if given is None else Recipe.read(given)
        if recipe is None:
            return None
        rows, target = record.get("rows"), record.get("target")
        return cls(recipe, rows.whole() if rows else 0, target.text() if target else "")


def _recipe_of_older_file(record: Field) -> Recipe | None:
    """Versions 1 and 2 do not name the learner. If any part may have seen an outcome, the nearest learner stands in."""
    kinds = set()
    is_learned = False
    unread = [record]
    while unread:
        part = unread.pop()
        kinds.add(part["kind"].text())
        # The released predictors' own measure did not say that it was learned.
        is_learned |= bool(part.value.get("rows")) or part["name"].text() == "weighted columns"
        unread += part["parts"].each() if part.get("parts") else []
    if not is_learned and kinds.isdisjoint({"learned", "scores"}):
        return None
    return Recipe("blend" if "scores" in kinds and kinds <= {"blend", "learned", "scores"} else "auto")
