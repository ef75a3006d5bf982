"""One table or sheet, with all that the visitor chose for it and added to it. Pages derive everything from this."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from coat_core.cases.selection import guess_target
from coat_core.errors import InputError, listed
from coat_core.ui.attachments import Attachment, read_attachments, with_attached_vectors
from coat_core.ui.cache import Scope
from coat_core.ui.choices import AdviceOptions, Choices
from coat_core.ui.selection import Selection, Source, Upload, select

if TYPE_CHECKING:  # It loads scikit-learn, which the first page must not wait for.
    from coat_core.analysis.diagnosis.cleaning import Cleaning


class RowsAndOutcome(NamedTuple):
    """What an edit to some rows was made for. Under other rows or another outcome it waits, and returns with them."""

    rows_key: str
    target: str | None


@dataclass(frozen=True, eq=False)
class KeptRows:
    """The model of the rows that pruning kept, the scope of its data and measure, and the corrections it ran under."""

    model: Any  # A `ui.measures.Model`. That module reads the workspace, so this one does not import it.
    chosen_under: Scope
    corrections: "Cleaning"
    in_use: bool = True


@dataclass(eq=False)
class Workspace:
    """`read` is the table as its reading options give it. `drafts` holds the pages' work in progress, by name."""

    title: str
    read: Source
    choices: Choices
    attachments: tuple[Attachment, ...] = ()
    corrections: dict[RowsAndOutcome, "Cleaning"] = field(default_factory=dict)
    kept: dict[RowsAndOutcome, KeptRows] = field(default_factory=dict)
    drafts: dict[str, Any] = field(default_factory=dict)
    _extended: tuple[Source, tuple[Attachment, ...], Source] | None = None
    _selected: tuple[Source, Choices, Selection] | None = None

    @property
    def source(self) -> Source:
        """The table with its attached vectors."""
        if self._extended is None or self._extended[:2] != (self.read, self.attachments):
            self._extended = self.read, self.attachments, with_attached_vectors(self.read, self.usable_attachments)
        return self._extended[2]

    @property
    def usable_attachments(self) -> list[Attachment]:
        return [each for each in self.attachments if each.fits(self.read.table)]

    @property
    def rows_and_outcome(self) -> RowsAndOutcome:
        return RowsAndOutcome(self.read.rows_key, self.choices.target)

    def selection(self) -> Selection:
        choices = replace(self.choices, measure=None, advice=AdviceOptions())
        if self._selected is None or self._selected[:2] != (self.source, choices):
            self._selected = self.source, choices, select(self.source, choices)
        return self._selected[2]

    def reread(self, read: Source) -> list[str]:
        """Take a new reading or a new version of the file. Keep all that still fits, and say what does not."""
        before, usable, notices = self.source, self.usable_attachments, []
        if self.attachments and read.fingerprint != self.read.fingerprint:
            names = listed([each.name for each in self.attachments], 4)
            notices.append(f"Removed, being made for the rows of the earlier file: {names}. Add again what still fits.")
            self.attachments = ()
        self.read = read
        if waiting := [each.name for each in usable if each in self.attachments and not each.fits(read.table)]:
            notices.append(f"Set aside until the table has the same rows again: {listed(waiting, 4)}.")
        self.choices, dropped = self.choices.carried(before.table, self.source.table)
        return [*notices, *dropped, *self.guess_outcome()]

    def guess_outcome(self) -> list[str]:
        """Unless the visitor chose the outcome. A guess that fails leaves the table with none, and says why."""
        if not self.choices.guessed:
            return []
        if self.choices.target is None:
            self.choices = replace(self.choices, target=guess_target(self.source.table))
        try:
            self.selection()
        except InputError as refusal:
            guess, self.choices = self.choices.target, replace(self.choices, target=None)
            return [f"The table is open with no outcome, because the guess, {guess!r}, fails. {refusal}"]
        return []

    def attach(self, file: Upload) -> None:
        """Add a file's vectors or distances. Adding the same file again changes nothing."""
        if any(each.fingerprint == file.fingerprint for each in self.attachments):
            return
        taken = [*map(str, self.read.table.frame.columns), *(each.name for each in self.attachments)]
        # A text is a feature by default only while no other column is, and it must not give way to the vectors.
        texts = [name for name in self.choices.features(self.source.table) if name in self.source.table.texts]
        self.attachments += tuple(read_attachments(file, self.read.table, taken))
        if self.choices.target is not None:
            self.choices = self.choices.with_features(add=texts)
        if self.choices.guessed and self.choices.target is None:  # A table of labels alone was opened with none.
            self.choices = replace(self.choices, target=guess_target(self.source.table))

    def detach(self, attachment: Attachment) -> None:
        before = self.source
        self.attachments = tuple(each for each in self.attachments if each is not attachment)
        self.choices, _ = self.choices.carried(before.table, self.source.table)
