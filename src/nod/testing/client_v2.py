"""An ACP v2 client that keeps all that it is sent."""

from dataclasses import dataclass, field

from nod_protocol.acp import v2


@dataclass
class RecordingClientV2(v2.BaseClient):
    """Keeps what an editor would show, and gives one answer to every permission request."""

    answer: v2.PermissionOptionKind = "reject_once"
    updates: list[v2.SessionUpdate] = field(default_factory=list)
    permission_requests: list[v2.RequestPermissionRequest] = field(default_factory=list)

    @property
    def text(self) -> str:
        """All that the agent has said, with each message as its last patch left it."""
        messages: dict[str, list[v2.ContentBlock]] = {}
        for update in self.updates:
            if isinstance(update, v2.AgentMessageChunk):
                messages.setdefault(update.message_id, []).append(update.content)
            elif isinstance(update, v2.AgentMessage):
                content = messages.setdefault(update.message_id, [])
                if isinstance(update.content, list | None):
                    content[:] = update.content or []
        said = (block for content in messages.values() for block in content)
        return "".join(block.text for block in said if isinstance(block, v2.TextContent))

    async def session_update(self, params: v2.UpdateSessionNotification) -> None:
        self.updates.append(params.update)

    async def request_permission(
        self, params: v2.RequestPermissionRequest
    ) -> v2.RequestPermissionResponse:
        self.permission_requests.append(params)
        for option in params.options:
            if option.kind == self.answer:
                outcome = v2.SelectedPermissionOutcome(option_id=option.option_id)
                return v2.RequestPermissionResponse(outcome=outcome)
        return v2.RequestPermissionResponse(outcome=v2.CancelledPermissionOutcome())
