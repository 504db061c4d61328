"""What an extraction gives back."""

from attrs import field, frozen

from crossfoot.core import Cause, FieldValue, Usage


@frozen(kw_only=True)
class Span:
    """Where something is printed: `message[start:end]`."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@frozen(kw_only=True)
class ExtractedItem:
    values: dict[str, FieldValue]
    """Only the fields that have a value. It is empty when every value was withheld."""
    unsupported: tuple[str, ...]
    """The fields for which the model gave what the item's row and headings do not support."""
    withheld: dict[str, FieldValue] = field(factory=dict)
    """The model's unsupported or invalid values that were kept out of `values`."""
    spans: dict[str, Span] = field(factory=dict)
    """Where each supported value is printed."""
    completed: tuple[str, ...] = ()
    """The fields whose value code took from the print, and not from the model."""


@frozen(kw_only=True)
class Extraction:
    items: tuple[ExtractedItem, ...]
    usage: Usage
    unread: tuple[str, ...] = ()
    """The lines that print a price which no item took, and the rows of a part that failed."""
    examples: tuple[str, ...] = ()
    """The ids of the teaching rows that were sent."""
    failures: tuple[Cause, ...] = ()
    """Why parts of a long message have no answer. If no part has one, that is an error."""

    @property
    def offers(self) -> list[dict[str, FieldValue]]:
        """The values of each item that has any."""
        return [item.values for item in self.items if item.values]

    @property
    def unsupported(self) -> list[str]:
        """The field of each unsupported value."""
        return [name for item in self.items for name in item.unsupported]

    @property
    def withheld(self) -> list[str]:
        """The field of each withheld value."""
        return [name for item in self.items for name in item.withheld]
