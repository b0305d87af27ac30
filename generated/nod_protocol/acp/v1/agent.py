# Generated from the JSON Schemas. Do not edit.
"""The agent's side of the protocol: its stubs, its dispatcher, and a typed caller for it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from nod_protocol.acp.v1 import methods, models
from nod_protocol.calling import Channel, Dispatcher, Extensions, Route, call
from nod_protocol.errors import RpcError


class Agent(Extensions, ABC):
    """Every method that the agent handles. Leaving one out is a type error."""

    @abstractmethod
    async def initialize(self, params: models.InitializeRequest) -> models.InitializeResponse:
        """`initialize`. Agree on a protocol version and exchange capabilities."""

    @abstractmethod
    async def authenticate(self, params: models.AuthenticateRequest) -> models.AuthenticateResponse:
        """`authenticate`. Sign in with one of the methods that the agent listed."""

    @abstractmethod
    async def auth_status(self, params: models.AuthStatusRequest) -> models.AuthStatusResponse:
        """`auth/status`. Find out whether the user has to sign in."""

    @abstractmethod
    async def logout(self, params: models.LogoutRequest) -> models.LogoutResponse:
        """`logout`. Sign out."""

    @abstractmethod
    async def new_session(self, params: models.NewSessionRequest) -> models.NewSessionResponse:
        """`session/new`. Start a conversation."""

    @abstractmethod
    async def load_session(self, params: models.LoadSessionRequest) -> models.LoadSessionResponse:
        """`session/load`. Reopen a session and replay its history as updates."""

    @abstractmethod
    async def resume_session(
        self, params: models.ResumeSessionRequest
    ) -> models.ResumeSessionResponse:
        """`session/resume`. Reopen a session without replaying it."""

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
    async def set_mode(self, params: models.SetSessionModeRequest) -> models.SetSessionModeResponse:
        """`session/set_mode`. Switch a session to another mode."""

    @abstractmethod
    async def set_config_option(
        self, params: models.SetSessionConfigOptionRequest
    ) -> models.SetSessionConfigOptionResponse:
        """`session/set_config_option`. Change one setting of a session."""

    @abstractmethod
    async def prompt(self, params: models.PromptRequest) -> models.PromptResponse:
        """`session/prompt`. Run one turn on the user's message."""

    @abstractmethod
    async def cancel(self, params: models.CancelNotification) -> None:
        """`session/cancel`. Stop a session's running turn."""


class BaseAgent(Agent):
    """Only the baseline methods are abstract. The optional ones answer "method not found"."""

    async def authenticate(self, params: models.AuthenticateRequest) -> models.AuthenticateResponse:
        raise RpcError.method_not_found("authenticate")

    async def auth_status(self, params: models.AuthStatusRequest) -> models.AuthStatusResponse:
        raise RpcError.method_not_found("auth/status")

    async def logout(self, params: models.LogoutRequest) -> models.LogoutResponse:
        raise RpcError.method_not_found("logout")

    async def load_session(self, params: models.LoadSessionRequest) -> models.LoadSessionResponse:
        raise RpcError.method_not_found("session/load")

    async def resume_session(
        self, params: models.ResumeSessionRequest
    ) -> models.ResumeSessionResponse:
        raise RpcError.method_not_found("session/resume")

    async def list_sessions(
        self, params: models.ListSessionsRequest
    ) -> models.ListSessionsResponse:
        raise RpcError.method_not_found("session/list")

    async def close_session(
        self, params: models.CloseSessionRequest
    ) -> models.CloseSessionResponse:
        raise RpcError.method_not_found("session/close")

    async def delete_session(
        self, params: models.DeleteSessionRequest
    ) -> models.DeleteSessionResponse:
        raise RpcError.method_not_found("session/delete")

    async def set_title(
        self, params: models.SetSessionTitleRequest
    ) -> models.SetSessionTitleResponse:
        raise RpcError.method_not_found("session/set_title")

    async def set_mode(self, params: models.SetSessionModeRequest) -> models.SetSessionModeResponse:
        raise RpcError.method_not_found("session/set_mode")

    async def set_config_option(
        self, params: models.SetSessionConfigOptionRequest
    ) -> models.SetSessionConfigOptionResponse:
        raise RpcError.method_not_found("session/set_config_option")


class AgentDispatcher(Dispatcher):
    """Routes incoming messages to the agent's handlers."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(
            agent,
            Route(methods.INITIALIZE, agent.initialize),
            Route(methods.AUTHENTICATE, agent.authenticate),
            Route(methods.AUTH_STATUS, agent.auth_status),
            Route(methods.LOGOUT, agent.logout),
            Route(methods.NEW_SESSION, agent.new_session),
            Route(methods.LOAD_SESSION, agent.load_session),
            Route(methods.RESUME_SESSION, agent.resume_session),
            Route(methods.LIST_SESSIONS, agent.list_sessions),
            Route(methods.CLOSE_SESSION, agent.close_session),
            Route(methods.DELETE_SESSION, agent.delete_session),
            Route(methods.SET_TITLE, agent.set_title),
            Route(methods.SET_MODE, agent.set_mode),
            Route(methods.SET_CONFIG_OPTION, agent.set_config_option),
            Route(methods.PROMPT, agent.prompt),
            Route(methods.CANCEL, agent.cancel),
        )


class RemoteAgent(Agent):
    """A typed proxy for the agent at the other end of a channel."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    async def initialize(self, params: models.InitializeRequest) -> models.InitializeResponse:
        return await call(self.channel, methods.INITIALIZE, params)

    async def authenticate(self, params: models.AuthenticateRequest) -> models.AuthenticateResponse:
        return await call(self.channel, methods.AUTHENTICATE, params)

    async def auth_status(self, params: models.AuthStatusRequest) -> models.AuthStatusResponse:
        return await call(self.channel, methods.AUTH_STATUS, params)

    async def logout(self, params: models.LogoutRequest) -> models.LogoutResponse:
        return await call(self.channel, methods.LOGOUT, params)

    async def new_session(self, params: models.NewSessionRequest) -> models.NewSessionResponse:
        return await call(self.channel, methods.NEW_SESSION, params)

    async def load_session(self, params: models.LoadSessionRequest) -> models.LoadSessionResponse:
        return await call(self.channel, methods.LOAD_SESSION, params)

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

    async def set_mode(self, params: models.SetSessionModeRequest) -> models.SetSessionModeResponse:
        return await call(self.channel, methods.SET_MODE, params)

    async def set_config_option(
        self, params: models.SetSessionConfigOptionRequest
    ) -> models.SetSessionConfigOptionResponse:
        return await call(self.channel, methods.SET_CONFIG_OPTION, params)

    async def prompt(self, params: models.PromptRequest) -> models.PromptResponse:
        return await call(self.channel, methods.PROMPT, params)

    async def cancel(self, params: models.CancelNotification) -> None:
        await self.channel.notify(methods.CANCEL.name, params)
