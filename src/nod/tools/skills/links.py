"""Downloads what a link points to, under the address guard of the web tools."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import httpx

from nod.permissions import Gate
from nod.tools.skills.archives import is_archive
from nod.tools.skills.format import SKILL_FILE, is_skill_text
from nod.tools.skills.git import fetch_commit
from nod.tools.skills.limits import Allowance, Unfit
from nod.tools.web.download import checked_url
from nod.tools.web.guard import guarded_request
from nod.tools.web.limits import MAX_REDIRECTS
from nod.tools.web.transfer import network_errors
from nod_protocol.settings import Web

_SECONDS = 120
_PAGE_OF_REPOSITORY = re.compile(r"(.+?://[^/]+/.+?/.+?)(?:/-)?/(?:tree|blob)/(.+)")


class _Absent(Unfit):
    """The server answered, but not with a file."""


async def download(source: str, scratch: Path, web: Web, gate: Gate) -> tuple[Path, str]:
    """An archive or a `SKILL.md` in `scratch`, and the folder of the archive that is meant."""
    url, exchange = checked_url(source), partial(_exchange, web, gate)
    bare = str(url.copy_with(query=None))
    if page := _PAGE_OF_REPOSITORY.fullmatch(bare):
        place = unquote(page[2]).removesuffix(SKILL_FILE).strip("/")
        return await fetch_commit(page[1], place, scratch, exchange)
    failure = Unfit(f"the link is not an archive, a {SKILL_FILE} or a git repository")
    try:
        _, body = await exchange(str(url), None)
        if is_archive(body[:512]) or is_skill_text(body[:512]):
            (scratch / "download").write_bytes(body)
            return scratch / "download", ""
    except _Absent as absent:
        failure = absent  # A repository need not have a page of its own.
    with suppress(_Absent):
        return await fetch_commit(bare, "", scratch, exchange)
    raise failure


async def _exchange(web: Web, gate: Gate, address: str, post: bytes | None) -> tuple[str, bytes]:
    url, allow_hosts = checked_url(address), web.allow_hosts
    headers = {"Accept-Encoding": "identity"}
    if post is not None:
        headers["Content-Type"] = "application/x-git-upload-pack-request"
    for _ in range(MAX_REDIRECTS + 1):
        if gate.restricts_fetch("web_fetch", str(url)):
            raise Unfit(f"a permission rule restricts fetching {url}")
        with network_errors(url.host, _SECONDS):
            async with guarded_request(url, allow_hosts, headers, post) as response:
                if not response.has_redirect_location:
                    return str(url), await _body(url, response)
        url = checked_url(response.headers["Location"], base=url)
    raise Unfit(f"the link redirects more than {MAX_REDIRECTS} times")


async def _body(url: httpx.URL, response: httpx.Response) -> bytes:
    """Never decoded here, so a compressed answer meets the limits of any archive."""
    if not response.is_success:
        raise _Absent(f"{url} answered HTTP {response.status_code}")
    Allowance().charge(int(response.headers.get("Content-Length", "0")))
    body, allowance = bytearray(), Allowance()
    async for piece in response.aiter_raw():
        allowance.charge(len(piece), entries=0)
        body += piece
    return bytes(body)
