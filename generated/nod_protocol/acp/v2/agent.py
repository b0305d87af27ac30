# Generated from the JSON Schemas. Do not edit.
"""The agent's side of the protocol: its stubs, its dispatcher, and a typed caller for it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from nod_protocol.acp.v2 import methods, models
from nod_protocol.calling import Channel, Dispatcher, Extensions, Route, call
from nod_protocol.errors import RpcError


class Agent(Extensions, ABC):
    """Every method that the agent handles. Leaving one out is a type error."""

    @abstractmethod
    async def initialize(self, params: models.InitializeRequest) -> models.InitializeResponse:
        """`initialize`. Agree on a protocol version and exchange capabilities."""

    @abstractmethod
    async def login(self, params: models.LoginAuthRequest) -> models.LoginAuthResponse:
        """`auth/login`. Sign in with one of the methods that the agent listed."""

    @abstractmethod
    async def logout(self, params: models.LogoutAuthRequest) -> models.LogoutAuthResponse:
        """`auth/logout`. Sign out."""

    @abstractmethod
    async def auth_status(self, params: models.AuthStatusRequest) -> models.AuthStatusResponse:
        """`auth/status`. Find out whether the user has to sign in."""

    @abstractmethod
    async def new_session(self, params: models.NewSessionRequest) -> models.NewSessionResponse:
        """`session/new`. Start a conversation."""

    @abstractmethod
    async def resume_session(
        self, params: models.ResumeSessionRequest
    ) -> models.ResumeSessionResponse:
        """`session/resume`. Reopen a session, and replay its history if asked to."""

    @abstractmethod
    async def list_sessions(
        self, params: models.ListSessionsRequest
    ) -> models.ListSessionsResponse:
        """`session/list`. List the stored sessions, a page at a time."""

    @abstractmethod
    async def close_session(
        self, params: models.CloseSessionRequest
    ) -> models.CloseSessionResponse:
        """`session/close`. Stop a session's work and free what it holds."""

    @abstractmethod
    async def delete_session(
        self, params: models.DeleteSessionRequest
    ) -> models.DeleteSessionResponse:
        """`session/delete`. Take a session out of the listing for good."""

    @abstractmethod
    async def set_title(
        self, params: models.SetSessionTitleRequest
    ) -> models.SetSessionTitleResponse:
        """`session/set_title`. Rename a session."""

    @abstractmethod
    async def set_config_option(
        self, params: models.SetSessionConfigOptionRequest
    ) -> models.SetSessionConfigOptionResponse:
        """`session/set_config_option`. Change one setting of a session."""

    @abstractmethod
    async def prompt(self, params: models.PromptRequest) -> models.PromptResponse:
        """`session/prompt`. Add the user's message to a session. The answer comes before the work ends."""

    @abstractmethod
    async def cancel(self, params: models.CancelSessionNotification) -> None:
        """`session/cancel`. Stop a session's foreground work."""

    @abstractmethod
    async def cancel_tool_call(
        self, params: models.CancelToolCallRequest
    ) -> models.CancelToolCallResponse:
        """`tool_call/cancel`. Stop one tool call that says it can be cancelled."""

    @abstractmethod
    async def cancel_terminal(
        self, params: models.CancelTerminalRequest
    ) -> models.CancelTerminalResponse:
        """`terminal/cancel`. Stop the command of a terminal that says it can be cancelled."""


class BaseAgent(Agent):
    """Only the baseline methods are abstract. The optional ones answer "method not found"."""

    async def login(self, params: models.LoginAuthRequest) -> models.LoginAuthResponse:
        raise RpcError.method_not_found("auth/login")

    async def logout(self, params: models.LogoutAuthRequest) -> models.LogoutAuthResponse:
        raise RpcError.method_not_found("auth/logout")

    async def auth_status(self, params: models.AuthStatusRequest) -> models.AuthStatusResponse:
        raise RpcError.method_not_found("auth/status")

    async def delete_session(
        self, params: models.DeleteSessionRequest
    ) -> models.DeleteSessionResponse:
        raise RpcError.method_not_found("session/delete")

    async def set_title(
        self, params: models.SetSessionTitleRequest
    ) -> models.SetSessionTitleResponse:
        raise RpcError.method_not_found("session/set_title")

    async def set_config_option(
        self, params: models.SetSessionConfigOptionRequest
    ) -> models.SetSessionConfigOptionResponse:
        raise RpcError.method_not_found("session/set_config_option")

    async def cancel_tool_call(
        self, params: models.CancelToolCallRequest
    ) -> models.CancelToolCallResponse:
        raise RpcError.method_not_found("tool_call/cancel")

    async def cancel_terminal(
        self, params: models.CancelTerminalRequest
    ) -> models.CancelTerminalResponse:
        raise RpcError.method_not_found("terminal/cancel")


class AgentDispatcher(Dispatcher):
    """Routes incoming messages to the agent's handlers."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(
            agent,
            Route(methods.INITIALIZE, agent.initialize),
            Route(methods.LOGIN, agent.login),
            Route(methods.LOGOUT, agent.logout),
            Route(methods.AUTH_STATUS, agent.auth_status),
            Route(methods.NEW_SESSION, agent.new_session),
            Route(methods.RESUME_SESSION, agent.resume_session),
            Route(methods.LIST_SESSIONS, agent.list_sessions),
            Route(methods.CLOSE_SESSION, agent.close_session),
            Route(methods.DELETE_SESSION, agent.delete_session),
            Route(methods.SET_TITLE, agent.set_title),
            Route(methods.SET_CONFIG_OPTION, agent.set_config_option),
            Route(methods.PROMPT, agent.prompt),
            Route(methods.CANCEL, agent.cancel),
            Route(methods.CANCEL_TOOL_CALL, agent.cancel_tool_call),
            Route(methods.CANCEL_TERMINAL, agent.cancel_terminal),
        )


class RemoteAgent(Agent):
    """A typed proxy for the agent at the other end of a channel."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    async def initialize(self, params: models.InitializeRequest) -> models.InitializeResponse:
        return await call(self.channel, methods.INITIALIZE, params)

    async def login(self, params: models.LoginAuthRequest) -> models.LoginAuthResponse:
        return await call(self.channel, methods.LOGIN, params)

    async def logout(self, params: models.LogoutAuthRequest) -> models.LogoutAuthResponse:
        return await call(self.channel, methods.LOGOUT, params)

    async def auth_status(self, params: models.AuthStatusRequest) -> models.AuthStatusResponse:
        return await call(self.channel, methods.AUTH_STATUS, params)

    async def new_session(self, params: models.NewSessionRequest) -> models.NewSessionResponse:
        return await call(self.channel, methods.NEW_SESSION, params)

    async def resume_session(
        self, params: models.ResumeSessionRequest
    ) -> models.ResumeSessionResponse:
        return await call(self.channel, methods.RESUME_SESSION, params)

    async def list_sessions(
        self, params: models.ListSessionsRequest
    ) -> models.ListSessionsResponse:
        return await call(self.channel, methods.LIST_SESSIONS, params)

    async def close_session(
        self, params: models.CloseSessionRequest
    ) -> models.CloseSessionResponse:
        return await call(self.channel, methods.CLOSE_SESSION, params)

    async def delete_session(
        self, params: models.DeleteSessionRequest
    ) -> models.DeleteSessionResponse:
        return await call(self.channel, methods.DELETE_SESSION, params)

    async def set_title(
        self, params: models.SetSessionTitleRequest
    ) -> models.SetSessionTitleResponse:
        return await call(self.channel, methods.SET_TITLE, params)

    async def set_config_option(
        self, params: models.SetSessionConfigOptionRequest
    ) -> models.SetSessionConfigOptionResponse:
        return await call(self.channel, methods.SET_CONFIG_OPTION, params)

    async def prompt(self, params: models.PromptRequest) -> models.PromptResponse:
        return await call(self.channel, methods.PROMPT, params)

    async def cancel(self, params: models.CancelSessionNotification) -> None:
        await self.channel.notify(methods.CANCEL.name, params)

    async def cancel_tool_call(
        self, params: models.CancelToolCallRequest
    ) -> models.CancelToolCallResponse:
        return await call(self.channel, methods.CANCEL_TOOL_CALL, params)

    async def cancel_terminal(
        self, params: models.CancelTerminalRequest
    ) -> models.CancelTerminalResponse:
        return await call(self.channel, methods.CANCEL_TERMINAL, params)
