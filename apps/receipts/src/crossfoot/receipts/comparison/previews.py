"""The scan around each line, small enough that a page of many cases stays light."""

import io
from base64 import b64encode
from pathlib import Path

from attrs import evolve, frozen

from crossfoot.core import Box, read_bytes

from ..scans import around
from .inputs import CaseInput

_ALL_PREVIEWS_BYTES = 1_500_000
# Lines above and below, width in pixels and JPEG quality, from the clearest to the smallest.
_STEPS = ((2, 560, 50), (1, 480, 35), (1, 360, 25), (0.3, 320, 20))


@frozen(kw_only=True)
class Preview:
    url: str
    highlight: Box | None


def preview_of(case: CaseInput, folder: Path, cases: int) -> Preview | None:
    """The case's preview, within its share of a page of so many `cases`."""
    if case.preview is None:
        return None
    whole = data = read_bytes(folder / case.preview.file)
    highlight = case.highlight
    for lines, width, quality in _STEPS:
        if len(data) * cases <= _ALL_PREVIEWS_BYTES:
            break
        strip = around(case.highlight, lines) or Box(x=0, y=0, width=1, height=1)
        data = _shrunk(whole, strip, width, quality)
        if line := case.highlight:
            highlight = evolve(
                line, y=(line.y - strip.y) / strip.height, height=line.height / strip.height
            )
    return Preview(url=f"data:image/jpeg;base64,{b64encode(data).decode()}", highlight=highlight)


def _shrunk(jpeg: bytes, strip: Box, width: int, quality: int) -> bytes:
    from PIL import Image

    picture = Image.open(io.BytesIO(jpeg)).convert("L")
    top, bottom = (round(y * picture.height) for y in (strip.y, strip.y + strip.height))
    picture = picture.crop((0, top, picture.width, max(bottom, top + 1)))
    picture.thumbnail((width, width))
    picture.save(small := io.BytesIO(), "JPEG", quality=quality, optimize=True)
    return small.getvalue()
