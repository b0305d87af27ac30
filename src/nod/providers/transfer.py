"""One HTTP exchange on libcurl, which brings the proxies, the TLS and the reuse of connections.

The clients written in Python spend more on each chunk of a reply than all the rest of nod does.
"""

import asyncio
import os
import re
from collections.abc import Callable, Mapping

import anyio
import pycurl

from nod.changes import Changes
from nod.providers.address import Address
from nod.providers.model import ModelError
from nod_protocol.record import Code

CONNECT_SECONDS = 10
_START_SECONDS = 10
_WAITING_BYTES = 256 * 1024
_KEPT_CONNECTIONS = 128

_OPTIONS = {
    pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
    pycurl.CONNECTTIMEOUT: CONNECT_SECONDS,
    pycurl.UPLOAD_BUFFERSIZE: 2**18,
}
_UNREACHED = {
    pycurl.E_COULDNT_RESOLVE_HOST,
    pycurl.E_COULDNT_CONNECT,
    pycurl.E_OPERATION_TIMEDOUT,
    pycurl.E_PEER_FAILED_VERIFICATION,
    pycurl.E_SSL_CONNECT_ERROR,
    97,  # CURLE_PROXY, a failed SOCKS handshake, for which pycurl has no name.
}
_ILL_SET = {pycurl.E_URL_MALFORMAT, pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_SSL_CACERT_BADFILE}


def new_pool() -> pycurl.AsyncCurlMulti:
    pool = pycurl.AsyncCurlMulti()
    pool.setopt(pycurl.M_MAXCONNECTS, _KEPT_CONNECTIONS)
    return pool


class Transfer:
    """Starts at once, and must be closed. Any failure of the network is a `ModelError`."""

    def __init__(
        self,
        pool: pycurl.AsyncCurlMulti,
        address: Address,
        path: str,
        body: bytes | None,
        headers: Mapping[str, str],
        idle_seconds: float,
    ) -> None:
        self.status = 0
        self.headers: dict[str, str] = {}
        """With names in lower case."""
        self._pool, self._address, self._idle_seconds = pool, address, idle_seconds
        self._is_paused = self._is_refused = False
        self._waiting = bytearray()
        self._changes = Changes()
        self._curl = _request(address, path, body, headers)
        self._curl.setopt(pycurl.HEADERFUNCTION, self._take_header)
        self._curl.setopt(pycurl.WRITEFUNCTION, self._take_chunk)
        self._done = pool.add_handle(self._curl)
        self._done.add_done_callback(self._note_end)

    @property
    def has_ended(self) -> bool:
        return self._done.done()

    async def wait_for_answer(self) -> None:
        """For the first of the body, or only the head of a refusal, whose body may never come."""
        await self._until(lambda: self._waiting or self._is_refused)

    async def take(self) -> bytes:
        """All of the body that has come since the last take; nothing once it has ended."""
        await self._until(lambda: self._waiting)
        taken = bytes(self._waiting)
        self._waiting.clear()
        if self._is_paused and not self.has_ended:
            self._is_paused = False
            self._curl.pause(pycurl.PAUSE_CONT)
        return taken

    async def take_start(self, most: int) -> bytes:
        """The body, or its first `most` bytes, or what came of it in a few seconds."""
        body = bytearray()
        with anyio.move_on_after(_START_SECONDS):
            while len(body) <= most and (piece := await self.take()):
                body += piece
        return bytes(body[:most])

    def close(self) -> None:
        if not self.has_ended:
            self._pool.remove_handle(self._curl)
        self._curl.close()

    async def _until(self, has_come: Callable[[], object]) -> None:
        """Return when it has, or at a good end. A failure comes after the bytes before it."""
        if not (has_come() or self.has_ended):
            with anyio.move_on_after(self._idle_seconds) as silence:
                await self._changes.until(lambda: has_come() or self.has_ended)
            if silence.cancelled_caught:
                message = f"{self._address} was silent for {self._idle_seconds:g} seconds."
                raise ModelError(Code.PROVIDER_ERROR, message, retries=1)
        if not has_come() and (error := self._done.exception()):
            raise _failure(self._address, *error.args)

    def _take_header(self, line: bytes) -> None:
        name, colon, value = line.decode("latin-1").partition(":")
        if found := re.match(rb"HTTP/[\d.]+ +(\d{3})", line):  # A proxy's own may come first.
            self.status, self.headers = int(found[1]), {}
        elif colon:
            self.headers[name.lower()] = value.strip()
        elif self.status >= 400:
            self._is_refused = True
            self._changes.announce()

    def _take_chunk(self, chunk: bytes) -> int | None:
        if not self._waiting:
            self._changes.announce()
        elif len(self._waiting) > _WAITING_BYTES:
            self._is_paused = True
            return pycurl.WRITEFUNC_PAUSE
        self._waiting += chunk
        return None

    def _note_end(self, done: "asyncio.Future[pycurl.Curl]") -> None:
        if not done.cancelled():
            done.exception()  # Or asyncio would log a failure that came too late to matter.
        self._changes.announce()


def _request(
    address: Address, path: str, body: bytes | None, headers: Mapping[str, str]
) -> pycurl.Curl:
    lines = [f"{name}: {value}" for name, value in {**address.headers, **headers}.items()]
    options: dict[int, object] = {
        **_OPTIONS,
        pycurl.URL: address.url(path),
        pycurl.HTTPHEADER: [*lines, "Expect:"],  # Or a long body would wait for leave to be sent.
    }
    if body is not None:
        options[pycurl.POSTFIELDS] = body
    if address.is_loopback:  # A proxy could not reach this machine's own server.
        options[pycurl.NOPROXY] = "*"
    if address.is_secure:
        import certifi

        options[pycurl.CAINFO] = os.fsencode(os.environ.get("SSL_CERT_FILE") or certifi.where())
        if folder := os.environ.get("SSL_CERT_DIR"):
            options[pycurl.CAPATH] = os.fsencode(folder)
    curl = pycurl.Curl()
    for option, value in options.items():
        curl.setopt(option, value)
    return curl


def _failure(address: Address, number: int, cause: str) -> ModelError:
    if number in _ILL_SET or "://" in cause:  # A proxy's URL may hold a password.
        advice = "Check the URL, and the proxy and certificate variables."
        message = f"Cannot set up a connection to {address} (curl error {number}). {advice}"
        return ModelError(Code.PROVIDER_UNREACHABLE, message)
    if number in _UNREACHED:
        message = f"Cannot connect to {address}: {cause}. Check the URL and the network."
        return ModelError(Code.PROVIDER_UNREACHABLE, message, retries=2)
    return ModelError(
        Code.PROVIDER_ERROR, f"The reply from {address} broke off: {cause}", retries=4
    )
