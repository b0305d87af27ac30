"""What searches and fetches share: a body of bounded size, and words for a failure."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
import httpx

from nod.base.errors import ToolError
from nod.system.http import USER_AGENT, describe
from nod.system.threads import in_thread
from nod.tools.web import limits

HEADERS = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}


@contextmanager
def reaching(whom: str, seconds: float) -> Iterator[None]:
    """Bound the time of an exchange, and turn its failures into words for the model."""
    try:
        with anyio.fail_after(seconds):
            yield
    except (TimeoutError, httpx.TimeoutException):
        raise ToolError(f"{whom} did not answer in time. Try later, or another source.") from None
    except (httpx.HTTPError, OSError) as error:
        cause = describe(error)
        raise ToolError(f"{whom} could not be reached: {cause}. Check the address.") from None


async def read_body(response: httpx.Response) -> bytes:
    """The decompressed body. httpx would unpack each piece whole, however large it grew."""
    _check_size(int(response.headers.get("Content-Length", "0")))
    raw = bytearray()
    async for piece in response.aiter_raw():
        raw += piece
        _check_size(len(raw))
    encoding = response.headers.get("Content-Encoding", "identity").lower()
    body = await in_thread(_unpack, bytes(raw), encoding, limits.BODY_BYTES + 1)
    _check_size(len(body))
    return body


def _unpack(raw: bytes, encoding: str, most: int) -> bytes:
    try:
        match encoding:
            case "identity" | "":
                return raw
            case "gzip" | "x-gzip":
                return gzip.GzipFile(fileobj=io.BytesIO(raw)).read(most)
            case "deflate":
                return zlib.decompressobj().decompress(raw, most)
    except (OSError, EOFError, zlib.error):
        raise ToolError(f"The answer is damaged {encoding} data. Try another source.") from None
    raise ToolError(f"The answer is packed as {encoding[:40]!r}, which nod cannot unpack.")


def _check_size(size: int) -> None:
    if size > (limit := limits.BODY_BYTES):
        raise ToolError(f"The answer is over {limit:,} bytes. Look for a smaller page.")
