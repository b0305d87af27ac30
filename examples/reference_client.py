"""A client that uses all of ACP v1, and passes every requirement of `nod check-client`.

    nod check-client -- python examples/reference_client.py {agent}

It plays the user too: it allows whatever is asked, and tries each feature that the agent offers.
So it is for reading and for the scripted agent. Do not point it at an agent that has a model.
"""

import base64
import os
import secrets
import sys
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import anyio

from nod.acp import AgentConnection, spawn
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1

T = TypeVar("T")

INFO = v1.Implementation(name="nod-reference-client", version="1.0")

# Files, terminals and elicitation are advertised for us, because we have handlers for them.
CAPABILITIES = v1.ClientCapabilities(
    auth=v1.AuthCapabilities(terminal=True),
    plan=v1.PlanCapabilities(),
    subagents=v1.SubagentCapabilities(),
    session=v1.ClientSessionCapabilities(
        notices=v1.NoticeCapabilities(),
        compaction=v1.CompactionCapabilities(),
        config_options=v1.SessionConfigOptionsCapabilities(
            boolean=v1.BooleanConfigOptionCapabilities()
        ),
    ),
    meta={"example.org": {"hello": True}},
)


def cue(message: Any) -> object:
    """What the scripted agent would like a user to do. It says the same in the chat."""
    return message.meta.get("nod/cue") if message.meta else None


class User(v1.BaseClient):
    """The half of a client that an editor would put on the screen."""

    agent: AgentConnection

    async def session_update(self, params: v1.SessionNotification) -> None:
        if isinstance(params.update, v1.AgentMessageChunk):
            if isinstance(params.update.content, v1.TextContent):
                print(params.update.content.text, end="")
            if cue(params.update) == "stop":
                await self.agent.cancel(v1.CancelNotification(session_id=params.session_id))

    async def request_permission(
        self, params: v1.RequestPermissionRequest
    ) -> v1.RequestPermissionResponse:
        if cue(params) == "leave-open":
            await anyio.sleep_forever()  # Cancelling the turn answers it for us.
        # An editor would open the call's locations here. Our only copy of a file is the disk's.
        meta = {"nod/cue": "opened"} if cue(params) == "open" else None
        wanted = "reject_once" if cue(params) == "reject" else "allow_once"
        for option in sorted(params.options, key=lambda option: option.kind != wanted):
            chosen = v1.SelectedOutcome(option_id=option.option_id)
            return v1.RequestPermissionResponse(outcome=chosen, meta=meta)
        return v1.RequestPermissionResponse(outcome=v1.CancelledOutcome())

    async def create_elicitation(
        self, params: v1.CreateElicitationRequest
    ) -> v1.CreateElicitationResponse:
        if cue(params) == "leave-open":
            await anyio.sleep_forever()
        if not isinstance(params, v1.SessionFormElicitation | v1.RequestFormElicitation):
            return v1.DeclinedElicitation()  # Only a person can consent to opening a page.
        fields = params.requested_schema.properties or {}
        defaults = {name: getattr(field, "default", None) for name, field in fields.items()}
        content = {name: value for name, value in defaults.items() if value is not None}
        if content.keys() >= set(params.requested_schema.required or ()):
            return v1.AcceptedElicitation(content=content)
        return v1.DeclinedElicitation()

    async def complete_elicitation(self, params: v1.CompleteElicitationNotification) -> None:
        """We open no pages, so every id is unknown, and must be ignored."""

    async def auth_status_update(self, params: v1.AuthStatusUpdateNotification) -> None:
        print(f"[{params.state}]")


class Reconnect(Exception):
    """A terminal sign-in counts from the next connection on."""


class Tour:
    """The half of a client that calls the agent."""

    def __init__(self, agent: AgentConnection, command: list[str], cwd: str) -> None:
        self.agent, self.command, self.cwd = agent, command, cwd

    async def run(self) -> None:
        agent = self.agent
        await agent.channel.notify("_example.org/hello", {})
        if agent.supports("auth.status"):
            print(f"[{(await agent.auth_status(v1.AuthStatusRequest())).state}]")
        session = await self.new_session()
        await self.change_settings(session)
        if agent.supports("sessionCapabilities.title"):
            named = v1.SetSessionTitleRequest(session_id=session.session_id, title="A tour")
            await agent.set_title(named)
        await self.roots_of(session.session_id)
        trace = {"traceparent": f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01"}
        prompt = v1.PromptRequest(session_id=session.session_id, prompt=self.blocks(), meta=trace)
        print(f"[{(await agent.prompt(prompt)).stop_reason}]")
        await self.come_back(session.session_id)
        if agent.supports("auth.logout"):
            await agent.logout(v1.LogoutRequest())
            await self.new_session()

    async def new_session(self) -> v1.NewSessionResponse:
        request = v1.NewSessionRequest(**self.setup(roots=[os.path.dirname(self.cwd)]))
        return await self.signed_in(lambda: self.agent.new_session(request))

    async def signed_in(self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            return await call()
        except RpcError as error:
            if error.code != ErrorCode.AUTH_REQUIRED or not self.agent.initialized.auth_methods:
                raise
        method = self.agent.initialized.auth_methods[0]
        if isinstance(method, v1.AuthMethodTerminal):
            words, env = self.command + (method.args or []), os.environ | (method.env or {})
            await anyio.run_process(words, env=env, stdout=None, stderr=None)
            raise Reconnect
        await self.agent.authenticate(v1.AuthenticateRequest(method_id=method.id))
        return await call()

    def setup(self, roots: list[str] | None) -> dict[str, Any]:
        """What new, load and resume have in common, with as much as the agent takes."""
        supports, url = self.agent.supports, "https://mcp.example.invalid/"
        servers: list[v1.McpServer] = [
            v1.McpServerStdio(name="local", command=sys.executable, args=["-V"], env=[])
        ]
        if supports("mcpCapabilities.http"):
            servers.append(v1.McpServerHttp(name="remote", url=url, headers=[]))
        if supports("mcpCapabilities.sse"):
            servers.append(v1.McpServerSse(name="events", url=url, headers=[]))
        fields: dict[str, Any] = {"cwd": self.cwd, "mcp_servers": servers}
        if supports("sessionCapabilities.additionalDirectories"):
            fields["additional_directories"] = roots
        if supports("sessionCapabilities.systemPrompt"):
            can_override = supports("sessionCapabilities.systemPrompt.mode.override")
            fields["system_prompt"] = v1.SystemPrompt(
                mode="override" if can_override else "append",
                content=[v1.TextContent(text="Answer briefly.")],
            )
        return fields

    def blocks(self) -> list[v1.ContentBlock]:
        data = base64.b64encode(b"a stand-in for real media").decode()
        notes = v1.TextResourceContents(uri="untitled:notes", text="Some notes.")
        attachments: dict[str, v1.ContentBlock] = {
            "image": v1.ImageContent(data=data, mime_type="image/png"),
            "audio": v1.AudioContent(data=data, mime_type="audio/wav"),
            "embeddedContext": v1.EmbeddedResource(resource=notes),
        }
        taken = [name for name in attachments if self.agent.supports(f"promptCapabilities.{name}")]
        return [v1.TextContent(text="Grüß dich!"), *(attachments[name] for name in taken)]

    async def change_settings(self, session: v1.NewSessionResponse) -> None:
        """Config options take the place of modes, when the agent has both."""
        id_ = session.session_id
        for option in session.config_options or ():
            change: v1.SetSessionConfigOptionRequest
            if isinstance(option, v1.BooleanOption):
                value = not option.current_value
                change = v1.SetBooleanOptionRequest(
                    session_id=id_, config_id=option.id, value=value
                )
            else:
                choice = option.current_value
                change = v1.SetSelectOptionRequest(
                    session_id=id_, config_id=option.id, value=choice
                )
            await self.agent.set_config_option(change)
        if session.modes and not session.config_options:
            mode = session.modes.current_mode_id
            await self.agent.set_mode(v1.SetSessionModeRequest(session_id=id_, mode_id=mode))

    async def roots_of(self, session_id: str) -> list[str] | None:
        """Page through the agent's sessions, and give the roots that it now reports for one."""
        roots, cursor = None, None
        while self.agent.supports("sessionCapabilities.list"):
            request = v1.ListSessionsRequest(cwd=self.cwd, cursor=cursor)
            page = await self.agent.list_sessions(request)
            for info in page.sessions:
                if info.session_id == session_id:
                    roots = info.additional_directories
            if (cursor := page.next_cursor) is None:
                break
        return roots

    async def come_back(self, session_id: str) -> None:
        agent = self.agent
        setup = self.setup(await self.roots_of(session_id))
        if agent.supports("loadSession"):
            await agent.load_session(v1.LoadSessionRequest(session_id=session_id, **setup))
        if agent.supports("sessionCapabilities.close"):
            await agent.close_session(v1.CloseSessionRequest(session_id=session_id))
        if agent.supports("sessionCapabilities.resume"):
            await agent.resume_session(v1.ResumeSessionRequest(session_id=session_id, **setup))
        if agent.supports("sessionCapabilities.delete"):
            await agent.delete_session(v1.DeleteSessionRequest(session_id=session_id))


async def visit(command: list[str], cwd: str, *, may_reconnect: bool = True) -> None:
    user = User()
    try:
        async with spawn(
            user, command, files=True, terminals=True, capabilities=CAPABILITIES, info=INFO
        ) as user.agent:
            await Tour(user.agent, command, cwd).run()
    except Reconnect:
        if not may_reconnect:
            raise RpcError(ErrorCode.AUTH_REQUIRED, "Signing in did not help.") from None
        await visit(command, cwd, may_reconnect=False)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} AGENT [ARGUMENT...]")
    try:
        anyio.run(visit, sys.argv[1:], os.getcwd())
    except (RpcError, OSError) as error:
        sys.exit(str(error))
