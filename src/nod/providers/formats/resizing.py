"""Resizes and converts images to fit providers' limits. It is slow, so call it in a thread."""

import io
import threading
import warnings
from base64 import b64decode, b64encode
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_IMAGE_BASE64_BYTES = 5 * 2**20
MAX_DECODED_PIXELS = 80_000_000
SAFE_SIDE_PIXELS = 2000
"""A server that has asked for this or less also gets only PNG and JPEG, and fewer bytes."""

_UNIVERSAL_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg"}
_COMMON_TYPES = _UNIVERSAL_TYPES | {"GIF": "image/gif", "WEBP": "image/webp"}
_DECODERS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]
_JPEG_QUALITY = 85

_decode_lock = threading.Lock()  # A decoded image can take 300 MB.


class FittedImage(NamedTuple):
    mime_type: str
    data: str
    size: tuple[int, int]
    original_size: tuple[int, int]


class TooManyPixels(Exception):
    """The image is too large to decode."""


def fit_image(data: str, max_side: int) -> FittedImage | TooManyPixels | None:
    """The image within `max_side` pixels a side, or None if it cannot be decoded."""
    from PIL import Image

    with _decode_lock, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(io.BytesIO(b64decode(data)), formats=_DECODERS) as image:
                return _fit(image, data, max_side)
        except (TooManyPixels, Image.DecompressionBombError):
            return TooManyPixels()
        except Exception:  # Decoders raise nearly anything on damaged input.
            return None


def _fit(image: "Image", data: str, max_side: int) -> FittedImage:
    from PIL import ImageOps

    is_strict = max_side <= SAFE_SIDE_PIXELS
    max_bytes = max_side**2 // 2 if is_strict else MAX_IMAGE_BASE64_BYTES
    original = image.size
    if image.width * image.height > MAX_DECODED_PIXELS:
        image.draft(None, (SAFE_SIDE_PIXELS,) * 2)  # A JPEG can be decoded at a smaller scale.
    if image.width * image.height > MAX_DECODED_PIXELS:
        raise TooManyPixels
    mime_type = (_UNIVERSAL_TYPES if is_strict else _COMMON_TYPES).get(image.format or "")
    is_animated = image.format in ("GIF", "WEBP") and getattr(image, "is_animated", False)
    image.load()
    fits = image.size == original and max(original) <= max_side and len(data) <= max_bytes
    if mime_type and fits and not is_animated:
        return FittedImage(mime_type, data, original, original)

    is_photo = image.format in ("JPEG", "MPO")
    upright = ImageOps.exif_transpose(image)
    original = original if upright.size == image.size else (original[1], original[0])
    upright = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    side = max_side
    while True:
        upright.thumbnail((side, side))
        for kind in ["JPEG"] if is_photo else ["PNG", "JPEG"]:
            if len(encoded := _encoded(upright, kind)) <= max_bytes or side == 1:
                return FittedImage(_UNIVERSAL_TYPES[kind], encoded, upright.size, original)
        side, is_photo = max(1, max(upright.size) * 2 // 3), True


def _encoded(image: "Image", kind: str) -> str:
    from PIL import Image

    if kind == "JPEG" and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    image.save(buffer := io.BytesIO(), kind, quality=_JPEG_QUALITY)
    return b64encode(buffer.getvalue()).decode()
