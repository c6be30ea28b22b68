"""A picture is known by its content, and decoded only when a backend needs its pixels."""

from __future__ import annotations

import hashlib
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from grounded_bench.errors import BenchError, first_line

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 100_000_000
MAX_PIXELS = 64_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")


@dataclass(frozen=True, slots=True)
class Picture:
    """Two pictures are equal if their files hold the same bytes, whatever they are called."""

    sha256: str
    origin: str = field(compare=False)
    """Where the file is, for records and messages."""
    read: Callable[[], bytes] = field(compare=False, repr=False)

    @classmethod
    def of(cls, origin: str, size: int, read: Callable[[], bytes]) -> Picture:
        require_small_picture(origin, size)
        return cls(hashlib.sha256(read()).hexdigest(), origin, read)

    def open(self) -> Image:
        content = self.read()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise BenchError(f"The picture {self.origin} changed during the run.")
        return decode(content, self.origin)

    def hash_pixels(self) -> str:
        """The same for every lossless file of the picture, whichever library compressed it."""
        image = self.open()
        return hashlib.sha256(f"{image.width}x{image.height} ".encode() + image.tobytes()).hexdigest()

    @property
    def parts(self) -> tuple[Picture, ...]:
        """The single pictures that it stands for."""
        return (self,)

    def in_memory(self) -> Picture:
        """A copy that holds its bytes, and so can be sent to another machine."""
        return replace(self, read=partial(bytes, self.read()))


@dataclass(frozen=True, slots=True)
class PictureSequence(Picture):
    """Several pictures that one request shows, in order.

    It has no pixels of its own, so code that expects one picture fails, and never sees only the first.
    """

    members: tuple[Picture, ...] = field(compare=False)

    @classmethod
    def joining(cls, pictures: Sequence[Picture]) -> PictureSequence:
        listed = " ".join(["sequence", *(picture.sha256 for picture in pictures)])
        origin = ", ".join(picture.origin for picture in pictures)
        return cls(hashlib.sha256(listed.encode()).hexdigest(), origin, _no_single_file, tuple(pictures))

    @property
    def parts(self) -> tuple[Picture, ...]:
        return self.members

    def in_memory(self) -> Picture:
        return self.joining([picture.in_memory() for picture in self.members])


def _no_single_file() -> NoReturn:
    raise BenchError("This request has several pictures, so the backend must read them from `pictures`.")


def require_small_picture(origin: str, size: int) -> None:
    if size > MAX_BYTES:
        raise BenchError(f"The picture {origin} is over the limit of {MAX_BYTES // 10**6} MB.")


def decode(content: bytes, origin: str) -> Image:
    """Upright RGB pixels, with anything transparent laid on white."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    too_large = BenchError(f"The picture {origin} is over the limit of {MAX_PIXELS // 10**6} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(content), formats=FORMATS)
        if opened.width * opened.height > MAX_PIXELS:
            raise too_large
        image = ImageOps.exif_transpose(opened)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise BenchError(f"{origin} is not a picture in one of {', '.join(FORMATS)}.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise BenchError(f"The picture {origin} is damaged: {first_line(error)}") from None
    if image.mode.startswith("I"):  # A plain conversion would clip 16-bit greys to white.
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
