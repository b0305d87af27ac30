"""What one fetch must ask the gate on its way: a redirect, or a name that proves to be private."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nod.base.errors import ToolError
from nod.engine import Call
from nod.permissions import Gate
from nod.system.network import is_loopback
from nod.tools.web.addresses import is_approvable, is_listed

if TYPE_CHECKING:
    from httpx import URL


@dataclass(frozen=True)
class FetchPermissions:
    gate: Gate
    tool: str
    call: Call
    found_private: set[bytes]
    """The sites whose names this call has looked up and found to be private."""

    def is_private(self, url: "URL") -> bool:
        """Whether the gate is told so. No name is looked up before approval: that sends it out."""
        port = url.port or (443 if url.scheme == "https" else 80)
        if is_listed(url.host, port, self.call.session.settings.web.allow_hosts):
            return False
        try:
            return is_approvable(url.host)
        except ValueError:
            return is_loopback(url.host) or url.netloc in self.found_private

    async def require_private(self, url: "URL") -> None:
        self.found_private.add(url.netloc)
        await self.call.require_permission({"url": str(url)})

    async def require_redirect(self, old: "URL", new: "URL") -> None:
        """A same-site redirect needs no new permission, unless a rule restricts its target."""
        is_same_site = old.netloc == new.netloc and new.scheme in (old.scheme, "https")
        is_same_port = old.scheme == new.scheme or not self.is_private(new)
        if is_same_site and is_same_port and not self.gate.restricts_fetch(self.tool, str(new)):
            return
        try:
            await self.call.require_permission({"url": str(new)})
        except ToolError as refusal:
            refusal.args = (f"{old} redirects to {new}, which was not fetched. {refusal}",)
            raise
