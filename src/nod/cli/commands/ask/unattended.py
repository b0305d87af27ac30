"""Without a terminal: denies each permission request, and suggests `--allow` rules for it."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from nod.base.terminal_text import escape_invisible, one_line
from nod_protocol.record import ApprovalRequest, PlanAccess, Unapproved

_NO_RULE = "No --allow rule would let it run: an ask or deny rule in the settings comes first."


@dataclass
class Unattended:
    unapproved: list[Unapproved] = field(default_factory=list)
    plan: str | None = None
    """A plan that nobody can accept is the answer."""

    async def approve(self, request: ApprovalRequest) -> None:
        if isinstance(request.access, PlanAccess):
            self.plan = request.access.plan
        else:
            call = Unapproved(tool=request.tool, title=request.card.title, allow=request.allowed_by)
            self.unapproved.append(call)

    def advice(self) -> Iterator[str]:
        for call in self.unapproved:
            flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in call.allow)
            how = f"To let it run: {escape_invisible(flags)}" if flags else _NO_RULE
            yield f"Not run, with no terminal to ask on: {one_line(call.title)}\n  {how}"
