"""What a `@nod.tool` function returns, as the text and the images that the model gets."""

import operator
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from nod.base.errors import ToolError
from nod.base.image_types import image_type
from nod_protocol.record import ImagePart, Report


def with_image_parts(value: Any) -> Any:
    """The bytes of each image as an `ImagePart`, which can be written as JSON."""
    return _mapped(value, _as_image_part)


def report_of(value: Any) -> Report:
    """In the text, each image's number stands in its place."""
    images: list[ImagePart] = []

    def take_image(leaf: Any) -> Any:
        if not isinstance(leaf, ImagePart):
            return leaf
        images.append(leaf)
        return f"[image {len(images)}]"

    rest = _mapped(value, take_image)
    return Report(text=rest if isinstance(rest, str) else to_json(rest).decode(), images=images)


def _as_image_part(leaf: Any) -> Any:
    """Other bytes that are no text must not fail the call, or the model would run it again."""
    if not isinstance(leaf, bytes | bytearray | memoryview):
        return leaf
    if not (mime_type := image_type(leaf := bytes(leaf))):
        try:
            return leaf.decode()
        except UnicodeDecodeError:
            return f"[{len(leaf)} bytes that are neither text nor an image]"
    from nod.tools.files.limits import MAX_IMAGE_BYTES, MIB  # With all the file tools.

    if len(leaf) > MAX_IMAGE_BYTES:
        raise ToolError(f"The tool ran, but its image is over {MAX_IMAGE_BYTES // MIB} MiB.")
    return ImagePart(mime_type=mime_type, data=b64encode(leaf).decode())


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """A container in which nothing changes keeps its type."""
    if not isinstance(value, dict | list | tuple):
        return change(value)
    old = list(value.values() if isinstance(value, dict) else value)
    new = [_mapped(each, change) for each in old]
    if all(map(operator.is_, old, new)):
        return value
    return dict(zip(value, new, strict=True)) if isinstance(value, dict) else new
