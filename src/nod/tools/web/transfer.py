"""Shared by search and fetch: size-limited response bodies, timeouts and error messages."""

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
def network_errors(peer: str, seconds: float) -> Iterator[None]:
    """Apply a timeout to a request, and turn its failures into `ToolError`."""
    try:
        with anyio.fail_after(seconds):
            yield
    except (TimeoutError, httpx.TimeoutException):
        raise ToolError(f"{peer} did not answer in time. Try later, or another source.") from None
    except (httpx.HTTPError, OSError) as error:
        cause = describe(error)
        raise ToolError(f"{peer} could not be reached: {cause}. Check the address.") from None


async def read_body(response: httpx.Response) -> bytes:
    """The decompressed body. httpx's own decompression has no size limit."""
    _check_size(int(response.headers.get("Content-Length", "0")))
    raw = bytearray()
    async for piece in response.aiter_raw():
        raw += piece
        _check_size(len(raw))
    encoding = response.headers.get("Content-Encoding", "identity").lower()
    body = await in_thread(_decompress, bytes(raw), encoding, limits.MAX_BODY_BYTES + 1)
    _check_size(len(body))
    return body


def _decompress(raw: bytes, encoding: str, max_bytes: int) -> bytes:
    try:
        match encoding:
            case "identity" | "":
                return raw
            case "gzip" | "x-gzip":
                return gzip.GzipFile(fileobj=io.BytesIO(raw)).read(max_bytes)
            case "deflate":
                return zlib.decompressobj().decompress(raw, max_bytes)
    except (OSError, EOFError, zlib.error):
        raise ToolError(f"The answer is damaged {encoding} data. Try another source.") from None
    raise ToolError(f"The answer is packed as {encoding[:40]!r}, which nod cannot unpack.")


def _check_size(size: int) -> None:
    if size > (limit := limits.MAX_BODY_BYTES):
        raise ToolError(f"The answer is over {limit:,} bytes. Look for a smaller page.")
