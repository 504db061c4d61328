"""What identifies the way in which models are asked."""

from crossfoot.core import digest

from ._asking import preamble
from ._data import data_file
from ._expansion import EXPANSION_FORM, PAIRED_FORM
from ._review import review_form


def prompt_digest(prompt: str | None = None) -> str:
    """Changes when a prompt, a retry's remark, an answer's schema or the sampling does."""
    forms = (EXPANSION_FORM, PAIRED_FORM, review_form((), ()))
    return digest(
        [[preamble(form.prompt_file, prompt) for form in forms], data_file("retries"), forms]
    )
