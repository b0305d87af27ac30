"""Downloads a page, checking the address and the permission of each redirect."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import anyio
import httpx
from w3lib.encoding import html_to_unicode

from nod.base.errors import ToolError
from nod.system.threads import in_thread
from nod.tools.web import limits
from nod.tools.web.guard import PrivateAddress, guarded_request
from nod.tools.web.permissions import FetchPermissions
from nod.tools.web.transfer import network_errors, read_body

_ACCEPT = "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5"
_TEXT_TYPES = re.compile(r"|text/.*|.*[/+-](json|ndjson|xml|yaml|toml|javascript|sh|sql)")
_MARKUP_TYPES = re.compile(r"|text/html|.*[/+]xml")


@dataclass(frozen=True)
class Download:
    url: str
    media_type: str
    text: str


def checked_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """Validate and normalize a URL, so that permission is decided on the one that is requested."""
    try:
        url = base.join(text) if base else httpx.URL(text.strip())
        is_whole = bool(url.host) and (url.port is None or 0 < url.port < 65536)
    except (httpx.InvalidURL, ValueError) as error:
        raise ToolError(f"{text[:200]!r} is not a valid URL: {error}") from None
    if url.scheme not in ("http", "https") or not is_whole:
        raise ToolError(f"Cannot fetch {text[:200]!r}. Give a whole http:// or https:// URL.")
    if url.userinfo:
        raise ToolError("A URL with a user name or a password is not fetched. Leave them out.")
    return url.copy_with(fragment=None)


async def download(
    url: httpx.URL, allow_hosts: Sequence[str], permissions: FetchPermissions
) -> Download:
    seconds_left = float(limits.MAX_NETWORK_SECONDS)

    async def get() -> Download | httpx.URL:
        nonlocal seconds_left
        started = anyio.current_time()
        with network_errors(url.host, seconds_left):
            answer = await _get(url, allow_hosts, approved=permissions.is_private(url))
        seconds_left -= anyio.current_time() - started
        return answer

    for hop in range(limits.MAX_REDIRECTS + 1):
        try:
            answer = await get()
        except PrivateAddress:
            await permissions.require_private(url)
            answer = await get()
        if isinstance(answer, Download):
            return answer
        if hop < limits.MAX_REDIRECTS:
            await permissions.require_redirect(url, answer)
            url = answer
    raise ToolError(
        f"The page redirects more than {limits.MAX_REDIRECTS} times. Try another source."
    )


async def _get(
    url: httpx.URL, allow_hosts: Sequence[str], *, approved: bool
) -> Download | httpx.URL:
    """The page, or the target of its redirect."""
    async with guarded_request(
        url, allow_hosts, {"Accept": _ACCEPT}, approved=approved
    ) as response:
        if response.has_redirect_location:
            return checked_url(response.headers["Location"], base=url)
        if not response.is_success:
            status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
            raise ToolError(f"{url} answered {status.strip()}. Check the URL, or try another.")
        media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if not _TEXT_TYPES.fullmatch(media_type):
            raise ToolError(f"{url} is {media_type[:100]}, not text. Look for a page in text.")
        body = await read_body(response)
    # Only markup declares its own encoding. In other text, a `<meta>` tag is just content.
    charset = response.charset_encoding or ("" if _MARKUP_TYPES.fullmatch(media_type) else "utf-8")
    _, text = await in_thread(html_to_unicode, f"text/html; charset={charset}", body)
    return Download(str(url), media_type, text)
