"""The rows that have no date for a `Period`, or no number for a `Cut`. It is all confidential."""

from collections import Counter
from dataclasses import dataclass, field

from dpwidth.readers.dates.forms import Flaw

# More unreadable cells than both of these are a form that is not known, and no slips of typing.
_MOST_SHARE, _MOST_ROWS = 0.01, 10


@dataclass
class Unplaced:
    """What was seen of one column. `column` is what messages call it, and `what` a good cell."""

    column: str
    what: str
    rows: int = 0
    #: Those with a date in none of the listed periods.
    beyond: int = 0
    flawed: Counter[Flaw] = field(default_factory=Counter)
    examples: dict[Flaw, str] = field(default_factory=dict)
    #: For the dates that were read: whether by the stated order, the month and the day.
    days: set[tuple[bool, int, int]] = field(default_factory=set)

    def add(self, flaw: Flaw, rows: int, example: str | None = None) -> None:
        """Note some rows that have this flaw."""
        if rows:
            self.flawed[flaw] += rows
        if example is not None and flaw is not Flaw.BLANK:
            self.examples.setdefault(flaw, example[:40])

    def update(self, other: "Unplaced") -> None:
        """Add what was seen of other rows."""
        self.rows += other.rows
        self.beyond += other.beyond
        self.flawed += other.flawed
        self.examples = other.examples | self.examples
        self.days |= other.days

    @property
    def unread(self) -> int:
        """How many rows have a cell that says something, and was not understood."""
        return self.flawed.total() - self.flawed[Flaw.BLANK]

    def note(self) -> str:
        """How many rows are in no group, and why."""
        causes = {
            Flaw.BLANK: f"no {self.what}",
            Flaw.UNREADABLE: f"an unreadable {self.what}",
            Flaw.COARSE: "a date that spans several periods",
            Flaw.BARE_NUMBER: "a bare number",
            Flaw.OTHER_ORDER: "a date in another order",
        }
        counts = (
            f"{rows:,} with {causes[flaw]}"
            + (f", such as {self.examples[flaw]!r}" if flaw in self.examples else "")
            for flaw, rows in self.flawed.most_common()
        )
        lost = f"{self.flawed.total():,} of {self.rows:,} rows"
        return f"{self.column} puts {lost} in no group: {'; '.join(counts)}"

    def refuse_many(self, command: bool) -> None:
        """Raise if so many rows are lost that the column was probably misread."""
        many = max(_MOST_SHARE * self.rows, _MOST_ROWS)
        if self.unread > many or 2 * self.flawed.total() > self.rows:
            form = "2024-01-31" if self.what == "date" else "plain numbers"
            raise ValueError(
                f"too many rows have no usable {self.what}, so nothing was spent (confidential: "
                f"{self.note()}): check the column, and write its cells as {form} or leave those "
                f"rows out{', or add --keep-going' * command}"
            )
