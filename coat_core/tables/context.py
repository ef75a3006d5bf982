"""The state of one call of `read_table`."""

from dataclasses import dataclass, field
from typing import Any

from coat_core.tables.notes import Notes
from coat_core.tables.options import Options
from coat_core.tables.reading import Reading


@dataclass
class Context:
    """What the user asked for, and what has been found so far. `Table` explains the fields."""

    options: Options
    like: Reading | None = None
    """How the training table was read, if these are new rows."""
    notes: Notes = field(default_factory=Notes)
    read_as: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)
    encodings: dict[str, str] = field(default_factory=dict)

    @property
    def has_semicolons(self) -> bool:
        """Spreadsheets separate cells with semicolons in the countries that write a decimal comma and the day first."""
        return self.read_as.get("separator") == ";"
