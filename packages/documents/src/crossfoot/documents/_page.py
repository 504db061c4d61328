"""What reading one page gives."""

from typing import Self

from attrs import frozen

from crossfoot.core import Box, Row


@frozen(kw_only=True)
class PageReading:
    """One way of reading one page."""

    page: int
    engine: str
    variant: str
    rows: tuple[Row, ...]
    """Their boxes are on the page as if it were upright and straight."""
    places: tuple[Box, ...]
    """Where each row lies in the picture that `render_pages` gives, however that is turned."""
    truncated: bool = False
    illegible: bool = False
    stamps: tuple[str, ...] = ()

    @classmethod
    def left_unread(cls, page: int) -> Self:
        """The page at which a document passed the limit on its text."""
        return cls(page=page, engine="", variant="", rows=(), places=(), truncated=True)
