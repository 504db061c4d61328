"""Photos and scans, through Pillow."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from PIL import ExifTags, Image, ImageFile, ImageOps

from crossfoot.core import Box, Cause, DocumentError

from ._page import PageReading
from ._source import FileKind, check_pages, check_pixels

# Named one by one, so that no other decoder meets a user's file and nothing is registered globally.
_DECODERS = {
    FileKind.JPEG: ("PIL.JpegImagePlugin", "JpegImageFile"),
    FileKind.PNG: ("PIL.PngImagePlugin", "PngImageFile"),
    FileKind.WEBP: ("PIL.WebPImagePlugin", "WebPImageFile"),
    FileKind.TIFF: ("PIL.TiffImagePlugin", "TiffImageFile"),
    FileKind.HEIC: ("pillow_heif", "HeifImageFile"),
}


class Photo:
    def __init__(self, data: bytes, kind: FileKind) -> None:
        self._data, self._kind = data, kind
        with self._open() as image:
            self.count: int = getattr(image, "n_frames", 1) if kind is FileKind.TIFF else 1
        check_pages(self.count)

    def close(self) -> None:
        """Nothing is held between calls."""

    def text_layers(self) -> list[PageReading | None]:
        return [None] * self.count

    def e_invoice(self) -> None:
        return None

    def picture(
        self, number: int, *, longest: float, area: float, region: Box | None
    ) -> Image.Image:
        region = region or Box(x=0, y=0, width=1, height=1)
        with self._open() as image:
            if self._kind is FileKind.TIFF:
                image.seek(number - 1)
            check_pixels(*image.size)
            orientation = image.getexif().get(ExifTags.Base.Orientation)
            # Pillow turns a TIFF or a HEIC by itself, and gives its size as if it had.
            sideways = orientation in (5, 6, 7, 8) and self._kind is not FileKind.TIFF
            across, down = image.size[::-1] if sideways else image.size
            width, height = across * region.width, down * region.height
            scale = min(1, longest / max(width, height), (area / (width * height)) ** 0.5)
            # A JPEG decodes far faster straight to a half, quarter or eighth of its size.
            image.draft(None, (int(image.width * scale) + 1, int(image.height * scale) + 1))
            ImageOps.exif_transpose(image, in_place=True)
            left, top = region.x * image.width, region.y * image.height
            right = min(left + region.width * image.width, image.width)
            bottom = min(top + region.height * image.height, image.height)
            return _on_white(image).resize(
                (max(int(width * scale), 1), max(int(height * scale), 1)),
                Image.Resampling.HAMMING,
                box=(left, top, right, bottom),
            )

    @contextmanager
    def _open(self) -> Iterator[ImageFile.ImageFile]:
        module, name = _DECODERS[self._kind]
        decoder = getattr(import_module(module), name)
        try:
            with decoder(io.BytesIO(self._data)) as image:
                yield image
        except DocumentError:
            raise
        except MemoryError:
            raise DocumentError("too large for the memory", Cause.SOURCE_TOO_LARGE) from None
        except Exception:  # Decoders raise errors of every type on damaged files.
            raise DocumentError(f"the {self._kind} is damaged", Cause.SOURCE_UNREADABLE) from None


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        colours = image if image.mode == "RGBA" else image.convert("RGBA")
        paper = Image.new("RGB", image.size, "white")
        paper.paste(colours, mask=colours)
        return paper
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")
