"""What identifies the way in which models are asked."""

from crossfoot.core import digest

from ._asking import remarks
from ._data import data_text
from ._expansion import EXPANSION_FORM, PAIRED_FORM
from ._review import review_form


def prompt_digest() -> str:
    """Changes when a prompt, a retry's remark, an answer's schema or the sampling does."""
    forms = (EXPANSION_FORM, PAIRED_FORM, review_form((), ()))
    return digest([[data_text(form.prompt_file) for form in forms], remarks(), forms])
