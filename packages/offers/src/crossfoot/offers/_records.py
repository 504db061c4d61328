"""What an extraction gives back."""

from attrs import field, frozen

from crossfoot.core import Cause, FieldValue, Usage


@frozen(kw_only=True)
class Span:
    """Where something is printed: `message[start:end]`."""

    start: int
    end: int


@frozen(kw_only=True)
class ExtractedItem:
    values: dict[str, FieldValue]
    """Only the fields that have a value. It is empty when every value was withheld."""
    unsupported: tuple[str, ...]
    """The fields whose value the item's row and headings do not support, withheld or not."""
    withheld: dict[str, FieldValue] = field(factory=dict)
    """What the model gave for the unsupported fields that are left out of `values`."""
    spans: dict[str, Span] = field(factory=dict)
    """Where each supported value is printed."""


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
