"""One value of a form, asked so that no arm is favoured."""

from collections.abc import Iterable
from typing import Self, TypeVar

from attrs import frozen

from crossfoot.core import InputError, digest

from ._form import Typed

T = TypeVar("T")

NOT_SCORED = "?"
"""What a person types for a value that they cannot tell."""


def shuffled(options: Iterable[T], salt: object) -> list[T]:
    """The distinct options, in an order that neither their arms nor their spelling predicts."""
    return sorted(set(options), key=lambda option: digest([salt, option]))


@frozen(kw_only=True)
class Question:
    """A box that is filled in already or, where the arms differ, options with none chosen."""

    name: str
    """Its name in the form."""
    caption: str
    text: str = ""
    options: tuple[str, ...] = ()

    @classmethod
    def among(cls, answers: Iterable[str], *, name: str, caption: str, case: str) -> Self:
        first, *others = shuffled(answers, [case, name])
        if others:
            return cls(name=name, caption=caption, options=(first, *others))
        return cls(name=name, caption=caption, text=first)

    def answer(self, typed: Typed) -> str:
        """What is in the box, or else the option that was chosen."""
        text = typed.get(self.name, self.text).strip()
        if text or not self.options:
            return text
        # By number, since a browser would change the line breaks in an option's text.
        numbered = {str(number): option for number, option in enumerate(self.options, 1)}
        if (chosen := numbered.get(typed.get(f"{self.name}.option", ""))) is None:
            raise InputError(f"Choose or type a value for {self.caption}.")
        return chosen
