"""A client that uses all of ACP v2, and passes every requirement of `nod check-client`.

    nod check-client --protocol 2 -- python examples/reference_client_v2.py {agent}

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

from nod.acp import AgentConnectionV2, AgentGone, spawn
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v2

T = TypeVar("T")

Item = v2.ToolCallUpdate | v2.TerminalUpdate | v2.SubagentUpdate

INFO = v2.Implementation(name="nod-reference-client", version="2.0")

# Elicitation is advertised for us, because we have handlers for it.
CAPABILITIES = v2.ClientCapabilities(
    auth=v2.ClientAuthCapabilities(terminal=v2.TerminalAuthCapabilities()),
    meta={"example.org": {"hello": True}},
)


def cue(message: Any) -> object:
    """What the scripted agent would like a user to do. It says the same in the chat."""
    return message.meta.get("nod/cue") if message.meta else None


def submission(session_id: str, blocks: list[v2.ContentBlock]) -> v2.PromptRequest:
    """A prompt with a key of its own, which makes it safe to send again."""
    trace = {"traceparent": f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01"}
    key = secrets.token_hex(16)
    return v2.PromptRequest(session_id=session_id, prompt=blocks, idempotency_key=key, meta=trace)


class User(v2.BaseClient):
    """The half of a client that an editor would put on the screen."""

    agent: AgentConnectionV2

    def __init__(self) -> None:
        self.stop_buttons: dict[tuple[type, str], Callable[[], Awaitable[object]]] = {}

    async def session_update(self, params: v2.UpdateSessionNotification) -> None:
        agent, session, update = self.agent, params.session_id, params.update
        match update:
            case v2.AgentMessageChunk(content=v2.TextContent(text=text)):
                print(text, end="")
                await self.obey(cue(update), session)
            case v2.ToolCallUpdate(tool_call_id=id_):
                call = v2.CancelToolCallRequest(session_id=session, tool_call_id=id_)
                self.patch_button(update, id_, lambda: agent.cancel_tool_call(call))
            case v2.TerminalUpdate(terminal_id=id_):
                terminal = v2.CancelTerminalRequest(session_id=session, terminal_id=id_)
                self.patch_button(update, id_, lambda: agent.cancel_terminal(terminal))
            case v2.SubagentUpdate(session_id=id_):
                child = v2.CancelSessionNotification(session_id=id_)
                self.patch_button(update, id_, lambda: agent.cancel(child))
            case _:
                pass

    def patch_button(self, update: Item, id_: str, press: Callable[[], Awaitable[object]]) -> None:
        """An absent field keeps what we have, null clears it, and an object replaces it whole."""
        if "capabilities" in update.model_fields_set:
            self.stop_buttons.pop((type(update), id_), None)
            if getattr(update.capabilities, "cancel", None) is not None:
                self.stop_buttons[type(update), id_] = press

    async def obey(self, instruction: object, session: str) -> None:
        if instruction == "stop":
            await self.agent.cancel(v2.CancelSessionNotification(session_id=session))
        elif instruction == "steer":
            await self.agent.prompt(submission(session, [v2.TextContent(text="And be quick.")]))
        elif instruction == "cancel-items":
            for press in list(self.stop_buttons.values()):
                await press()

    async def request_permission(
        self, params: v2.RequestPermissionRequest
    ) -> v2.RequestPermissionResponse:
        if cue(params) == "leave-open":
            await anyio.sleep_forever()  # When the agent withdraws it, it is answered for us.
        wanted = "reject_once" if cue(params) == "reject" else "allow_once"
        option = min(params.options, key=lambda option: option.kind != wanted)
        chosen = v2.SelectedPermissionOutcome(option_id=option.option_id)
        return v2.RequestPermissionResponse(outcome=chosen)

    async def create_elicitation(
        self, params: v2.CreateElicitationRequest
    ) -> v2.CreateElicitationResponse:
        if cue(params) == "leave-open":
            await anyio.sleep_forever()
        if not isinstance(params, v2.SessionFormElicitation | v2.RequestFormElicitation):
            return v2.DeclinedElicitation()  # Only a person can consent to opening a page.
        fields = params.requested_schema.properties
        defaults = {name: getattr(field, "default", None) for name, field in fields.items()}
        content = {name: value for name, value in defaults.items() if value is not None}
        if content.keys() >= set(params.requested_schema.required or ()):
            return v2.AcceptedElicitation(content=content)
        return v2.DeclinedElicitation()

    async def complete_elicitation(self, params: v2.CompleteElicitationNotification) -> None:
        """We open no pages, so every id is unknown, and must be ignored."""

    async def auth_status_update(self, params: v2.AuthStatusUpdateNotification) -> None:
        print(f"[{params.state}]")


class Reconnect(Exception):
    """A terminal sign-in counts from the next connection on."""


class Tour:
    """The half of a client that calls the agent."""

    agent: AgentConnectionV2

    def __init__(self, command: list[str], cwd: str) -> None:
        self.command, self.cwd = command, cwd
        self.prompt: v2.PromptRequest | None = None

    async def connect(self) -> None:
        user = User()
        async with spawn(user, self.command, capabilities=CAPABILITIES, info=INFO) as user.agent:
            self.agent = user.agent
            if self.prompt:  # The agent may have it already, and the key keeps it from doubling.
                await self.resume(self.prompt.session_id)
                await self.agent.prompt(self.prompt)
            else:
                await self.run()

    async def run(self) -> None:
        agent = self.agent
        await agent.channel.notify("_example.org/hello", {})
        if agent.supports("auth.status"):
            print(f"[{(await agent.auth_status(v2.AuthStatusRequest())).state}]")
        request = v2.NewSessionRequest(**self.setup(roots=[os.path.dirname(self.cwd)]))
        session = await self.signed_in(lambda: agent.new_session(request))
        id_ = session.session_id
        await self.change_options(session)
        if agent.supports("session.title"):
            await agent.set_title(v2.SetSessionTitleRequest(session_id=id_, title="A tour"))
        await self.roots_of(id_)
        self.prompt = submission(id_, self.blocks())
        print(f"[{(await agent.run(self.prompt)).stop_reason}]")
        await agent.close_session(v2.CloseSessionRequest(session_id=id_))
        await self.resume(id_)
        if agent.supports("session.delete"):
            await agent.delete_session(v2.DeleteSessionRequest(session_id=id_))
        if agent.initialized.auth_methods:
            await agent.logout(v2.LogoutAuthRequest())

    async def signed_in(self, call: Callable[[], Awaitable[T]]) -> T:
        known = v2.AuthMethodAgent | v2.AuthMethodTerminal
        methods = [m for m in self.agent.initialized.auth_methods or () if isinstance(m, known)]
        try:
            return await call()
        except RpcError as error:
            if error.code != ErrorCode.AUTH_REQUIRED or not methods:
                raise
        if isinstance(method := methods[0], v2.AuthMethodTerminal):
            env = os.environ | {each.name: each.value for each in method.env or ()}
            words = self.command + (method.args or [])
            await anyio.run_process(words, env=env, stdout=None, stderr=None)
            raise Reconnect
        await self.agent.login(v2.LoginAuthRequest(method_id=method.method_id))
        return await call()

    def setup(self, roots: list[str] | None) -> dict[str, Any]:
        """What new and resume have in common, with as much as the agent takes."""
        supports = self.agent.supports
        servers: list[v2.McpServer] = []
        if supports("session.mcp.stdio"):
            servers.append(v2.McpServerStdio(name="local", command=sys.executable, args=["-V"]))
        if supports("session.mcp.http"):
            servers.append(v2.McpServerHttp(name="remote", url="https://mcp.example.invalid/"))
        fields: dict[str, Any] = {"cwd": self.cwd, "mcp_servers": servers}
        if supports("session.additionalDirectories"):
            fields["additional_directories"] = roots
        if supports("session.systemPrompt"):
            fields["system_prompt"] = v2.SystemPrompt(
                mode="override" if supports("session.systemPrompt.mode.override") else "append",
                content=[v2.TextContent(text="Answer briefly.")],
            )
        return fields

    def blocks(self) -> list[v2.ContentBlock]:
        data = base64.b64encode(b"a stand-in for real media").decode()
        notes = v2.TextResourceContents(uri="untitled:notes", text="Some notes.")
        attachments: dict[str, v2.ContentBlock] = {
            "image": v2.ImageContent(data=data, mime_type="image/png"),
            "audio": v2.AudioContent(data=data, mime_type="audio/wav"),
            "embeddedContext": v2.EmbeddedResource(resource=notes),
        }
        taken = [name for name in attachments if self.agent.supports(f"session.prompt.{name}")]
        return [v2.TextContent(text="Grüß dich!"), *(attachments[name] for name in taken)]

    async def change_options(self, session: v2.NewSessionResponse) -> None:
        change = self.agent.set_config_option
        for option in session.config_options or ():
            ids: dict[str, Any] = {"session_id": session.session_id, "config_id": option.config_id}
            if isinstance(option, v2.SelectOption):
                await change(v2.SetSelectOptionRequest(**ids, value=option.current_value))
            elif isinstance(option, v2.BooleanOption):
                await change(v2.SetBooleanOptionRequest(**ids, value=not option.current_value))

    async def roots_of(self, session_id: str) -> list[str] | None:
        """Page through the agent's sessions, and give the roots that it now reports for one."""
        roots, cursor = None, None
        while True:
            request = v2.ListSessionsRequest(cwd=self.cwd, cursor=cursor)
            page = await self.agent.list_sessions(request)
            for info in page.sessions:
                if info.session_id == session_id:
                    roots = info.additional_directories
            if (cursor := page.next_cursor) is None:
                return roots

    async def resume(self, session_id: str) -> None:
        setup = self.setup(await self.roots_of(session_id))
        setup["replay_from"] = v2.ReplayFromStart()
        await self.agent.resume_session(v2.ResumeSessionRequest(session_id=session_id, **setup))


async def visit(command: list[str], cwd: str) -> None:
    tour = Tour(command, cwd)
    try:
        await tour.connect()
    except (Reconnect, AgentGone):
        await tour.connect()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} AGENT [ARGUMENT...]")
    try:
        anyio.run(visit, sys.argv[1:], os.getcwd())
    except (RpcError, OSError) as error:
        sys.exit(str(error))
