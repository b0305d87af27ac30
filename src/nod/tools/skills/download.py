"""Downloads a skill from a URL, under the address guard of the web tools."""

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
from nod.tools.skills.limits import InstallError, Quota
from nod.tools.web.download import checked_url
from nod.tools.web.guard import guarded_request
from nod.tools.web.limits import MAX_REDIRECTS
from nod.tools.web.transfer import network_errors
from nod_protocol.settings import Web

_MAX_DOWNLOAD_SECONDS = 120
_REPOSITORY_PAGE = re.compile(r"(.+?://[^/]+/.+?/.+?)(?:/-)?/(?:tree|blob)/(.+)")


class _HttpStatusError(InstallError):
    """The server answered with an HTTP error status."""


async def download(
    source: str, wanted: str | None, scratch: Path, web: Web, gate: Gate
) -> tuple[Path, str]:
    """Returns an archive or a `SKILL.md` in `scratch`, and the subfolder that the URL names."""
    url, request = checked_url(source), partial(_request, web, gate)
    bare = str(url.copy_with(query=None))
    if page := _REPOSITORY_PAGE.fullmatch(bare):
        ref_path = unquote(page[2]).removesuffix(SKILL_FILE).strip("/")
        return await fetch_commit(page[1], ref_path, wanted, scratch, request)
    failure = InstallError(f"the link is not an archive, a {SKILL_FILE} or a git repository")
    try:
        _, body = await request(str(url), None)
        if is_archive(body[:512]) or is_skill_text(body[:512]):
            (scratch / "download").write_bytes(body)
            return scratch / "download", ""
    except _HttpStatusError as error:
        failure = error  # A repository need not have a page of its own.
    with suppress(_HttpStatusError):
        return await fetch_commit(bare, "", wanted, scratch, request)
    raise failure


async def _request(web: Web, gate: Gate, address: str, post: bytes | None) -> tuple[str, bytes]:
    url, allow_hosts = checked_url(address), web.allow_hosts
    headers = {"Accept-Encoding": "identity"}
    if post is not None:
        headers["Content-Type"] = "application/x-git-upload-pack-request"
    for _ in range(MAX_REDIRECTS + 1):
        if gate.restricts_fetch("web_fetch", str(url)):
            raise InstallError(f"a permission rule restricts fetching {url}")
        with network_errors(url.host, _MAX_DOWNLOAD_SECONDS):
            async with guarded_request(url, allow_hosts, headers, post) as response:
                if not response.has_redirect_location:
                    return str(url), await _read_body(url, response)
        url = checked_url(response.headers["Location"], base=url)
    raise InstallError(f"the link redirects more than {MAX_REDIRECTS} times")


async def _read_body(url: httpx.URL, response: httpx.Response) -> bytes:
    """The raw body. It is not decoded here, so a compressed one is limited like any archive."""
    if not response.is_success:
        raise _HttpStatusError(f"{url} answered HTTP {response.status_code}")
    Quota().charge(int(response.headers.get("Content-Length", "0")))
    body, quota = bytearray(), Quota()
    async for piece in response.aiter_raw():
        quota.charge(len(piece), entries=0)
        body += piece
    return bytes(body)
