"""What identifies the way in which models are asked."""

from crossfoot.core import Stage, digest

from ._asking import prompt, remarks
from ._expansion import EXPANSION_FORM, PAIRED_FORM
from ._review import review_form


def prompt_digest() -> str:
    """Changes when a prompt, a retry's remark, an answer's schema or the sampling does."""
    stages = (
        Stage.DESCRIPTOR_EXPANSION,
        Stage.BRAND_EXPANSION,
        Stage.CITATION_REVIEW,
        Stage.PAIRED_QUERIES,
    )
    forms = (EXPANSION_FORM, PAIRED_FORM, review_form((), ()))
    return digest([list(map(prompt, stages)), remarks(), forms])
