"""An item between the model's answer and the result."""

from attrs import define, field

from crossfoot.core import FieldValue

from ._conventions import Conventions
from ._placing import Place
from ._records import ExtractedItem, Span


@define(kw_only=True)
class Draft:
    values: dict[str, FieldValue] = field(factory=dict)
    place: Place = Place(rows=(), scope=())
    spans: dict[str, Span] = field(factory=dict)
    """Only for the values that are supported."""
    refused: dict[str, FieldValue] = field(factory=dict)
    """The model's values that break their field's rules, or that the print has replaced."""
    ambiguous: set[str] = field(factory=set)
    """The fields whose number, such as `118.000`, could be read in two ways."""
    completed: list[str] = field(factory=list)

    def complete(self, name: str, value: FieldValue, span: Span) -> None:
        """Take a value from the print. An unsupported one that it replaces still counts."""
        if name in self.values and name not in self.spans:
            self.refused[name] = self.values[name]
        self.values[name], self.spans[name] = value, span
        self.completed.append(name)

    def finished(self, conventions: Conventions, *, withhold: bool) -> ExtractedItem:
        values, withheld = dict(self.values), dict(self.refused)
        doubtful = [n for n in values if n not in self.spans and n not in conventions.derived]
        # Several values, and not one of them printed: the whole item is made up.
        invented = len(doubtful) > 1 and not self.spans
        for name in self.values if withhold else ():
            if invented or (name in doubtful and name in conventions.printed):
                withheld[name] = values.pop(name)
        flagged = {*doubtful, *withheld, *self.ambiguous}
        return ExtractedItem(
            values={name: values[name] for name in conventions.fields if name in values},
            unsupported=tuple(name for name in conventions.fields if name in flagged),
            withheld=withheld,
            spans=self.spans,
            completed=tuple(self.completed),
        )
