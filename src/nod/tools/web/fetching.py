"""The `web_fetch` tool."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from nod.base.errors import ToolError
from nod.base.redaction import redact
from nod.engine import Call, Environment
from nod.permissions import Gate
from nod.system.threads import in_thread
from nod.tools.web import limits
from nod.tools.web.permissions import FetchPermissions
from nod_protocol.record import FetchAccess, Report
from nod_protocol.tools.web import WebFetchArguments, WebFetchResult, WebFetchTool

if TYPE_CHECKING:
    from nod.tools.web.download import Download

_FRAME_BYTES = 200
"""Reserved in a result for the header and footer, not counting the URL."""


@dataclass
class WebFetch(WebFetchTool[Call]):
    gate: Gate
    environment: Environment
    secrets: Collection[str]
    _long_pages: dict[str, "Download"] = field(default_factory=dict)
    """A cache by requested URL, so that the parts of a page come from one download."""
    _found_private: WeakKeyDictionary[Call, set[bytes]] = field(default_factory=WeakKeyDictionary)

    async def access(self, arguments: WebFetchArguments, call: Call) -> FetchAccess:
        from nod.tools.web.download import checked_url

        url = checked_url(arguments.url)
        private = self._permissions(call).is_private(url)
        return FetchAccess(url=str(url), private=private or None)

    async def run(self, arguments: WebFetchArguments, call: Call) -> WebFetchResult:
        offset = arguments.offset
        cached = self._long_pages.get(arguments.url) if offset else None
        page = cached or await self._fetch(arguments.url, call)
        if offset and offset >= len(page.text):
            raise ToolError(f"The page has {len(page.text):,} characters. Give a smaller offset.")
        budget = call.max_result_bytes or limits.MAX_PART_BYTES * 2
        room = min(limits.MAX_PART_BYTES, max(budget - _FRAME_BYTES - len(page.url), _FRAME_BYTES))
        content = _first_part(page.text[offset : offset + room + 1], room)
        end = offset + len(content)
        if has_more := end < len(page.text):
            self._cache(arguments.url, page)
        return WebFetchResult(
            url=page.url,
            content=content,
            offset=offset,
            length=len(page.text),
            next_offset=end if has_more else None,
        )

    def report(self, result: WebFetchResult) -> Report:
        text = f"Fetched {result.url}\n\n{result.content or '(The page has no text.)'}"
        if result.next_offset is not None:
            text += (
                f"\n\n[Characters {result.offset} to {result.next_offset} of {result.length}. "
                f"To read on, call again with offset={result.next_offset}.]"
            )
        return Report(text=text)

    async def _fetch(self, url: str, call: Call) -> "Download":
        from nod.tools.web.download import checked_url, download
        from nod.tools.web.text import as_text

        allow_hosts = call.session.settings.web.allow_hosts
        page = await download(checked_url(url), allow_hosts, self._permissions(call))
        text = await as_text(page, self.environment.for_commands)
        # Redact before splitting into parts: a partial secret is not detected.
        return replace(page, text=await in_thread(redact, text, self.secrets))

    def _permissions(self, call: Call) -> FetchPermissions:
        found_private = self._found_private.setdefault(call, set())
        return FetchPermissions(self.gate, self.spec.name, call, found_private)

    def _cache(self, url: str, page: "Download") -> None:
        self._long_pages.pop(url, None)
        self._long_pages[url] = page
        if len(self._long_pages) > limits.MAX_CACHED_PAGES:
            del self._long_pages[next(iter(self._long_pages))]


def _first_part(text: str, max_bytes: int) -> str:
    """The prefix that fits, cut at a line break if there is one in its second half."""
    part = text.encode(errors="replace")[:max_bytes].decode(errors="ignore")
    line_end = part.rfind("\n", len(part) // 2) + 1
    return part[:line_end] if line_end and len(part) < len(text) else part
