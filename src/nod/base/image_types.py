"""The image formats that models take."""

import re

SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"(?s)RIFF....WEBP",
    "image/gif": rb"GIF8[79]a",
}


def image_type(data: bytes) -> str | None:
    """The MIME type by the file's signature. A mislabelled image would fail every later request."""
    return next((name for name, start in SIGNATURES.items() if re.match(start, data)), None)
