"""An image file that the user attaches to a prompt."""

from base64 import b64encode
from pathlib import Path

from nod.base.errors import NodError
from nod.base.image_types import image_type
from nod_protocol.record import ImagePart

MAX_IMAGE_BYTES = 20 * 2**20


def load_image(path: Path) -> ImagePart:
    """By its content, whatever its name. Raises `NodError`, with the cause."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_IMAGE_BYTES + 1)
    except OSError as error:
        raise NodError(f"Cannot read the image {str(path)!r}: {error.strerror}.") from None
    if (mime_type := image_type(data)) is None:
        raise NodError(f"{str(path)!r} is not a PNG, JPEG, WebP or GIF image.")
    if len(data) > MAX_IMAGE_BYTES:
        raise NodError(f"The image {str(path)!r} is over 20 MiB. Make it smaller.")
    return ImagePart(data=b64encode(data).decode(), mime_type=mime_type)
