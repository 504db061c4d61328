"""A clear error for an argument of the wrong shape, in place of one from deep inside."""

from collections.abc import Callable, Sequence

from crossfoot.core import Image, InputError, ItemEvidence, Reading

from ._known import KnownLines
from ._rules import Rules


def require_arguments(
    evidence: object, search: object, models: object, images: object, rules: object, known: object
) -> None:
    if not isinstance(evidence, ItemEvidence):
        raise InputError("evidence must be an ItemEvidence; for bare text, use identify_line.")
    needs = {
        "The line and the merchant must be text.": (
            isinstance(evidence.name, str) and isinstance(evidence.merchant, str)
        ),
        "readings must be a list of Reading records, each with its text.": _is_list_of(
            evidence.readings, lambda one: isinstance(one, Reading) and isinstance(one.text, str)
        ),
        "search must be a search provider, such as Catalog.read(path).": hasattr(search, "search"),
        "models must be a list of models that a server opened, not their names.": _is_list_of(
            models, lambda one: hasattr(one, "chat")
        ),
        "images must be a list of Image records, as render_pages gives.": _is_list_of(
            images, lambda one: isinstance(one, Image)
        ),
        "rules must be what load_rules gives.": isinstance(rules, Rules | None),
        "known must be KnownLines, as read_known gives.": isinstance(known, KnownLines | None),
    }
    for message, is_met in needs.items():
        if not is_met:
            raise InputError(message)


def _is_list_of(value: object, is_item: Callable[[object], bool]) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str) and all(map(is_item, value))
