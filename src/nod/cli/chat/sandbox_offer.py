"""Tells a user who approves many commands about the sandbox, once."""

from contextlib import suppress

from nod.cli.chat.state import ChatState
from nod.cli.display.events import Note
from nod.config.home import default_home
from nod.system.private_files import open_private
from nod_protocol.record import Approval, ApprovalRequest

APPROVALS_BEFORE_OFFER = 4


class SandboxOffer:
    def __init__(self, chat: ChatState) -> None:
        self._chat = chat
        self._approved = 0

    async def count(self, request: ApprovalRequest, answer: Approval) -> None:
        is_command = request.access.type == "command" and not self._chat.session.sandboxed
        if is_command and answer.decision != "reject":
            self._approved += 1
            if self._approved == APPROVALS_BEFORE_OFFER:
                await self._offer()

    async def _offer(self) -> None:
        from nod.sandbox import sandbox_problem

        mark = default_home() / "sandbox-offered"
        if mark.exists() or await sandbox_problem():
            return
        offer = (
            f"You have approved {self._approved} commands. After /sandbox, they run unasked "
            "behind a wall: they can write only in this workspace, and see no secret file."
        )
        self._chat.screen.show([Note(offer, "warning")])
        with suppress(OSError):
            open_private(mark, "wb").close()
