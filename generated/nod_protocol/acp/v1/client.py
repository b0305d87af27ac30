# Generated from the JSON Schemas. Do not edit.
"""The client's side of the protocol: its stubs, its dispatcher, and a typed caller for it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from nod_protocol.acp.v1 import methods, models
from nod_protocol.calling import Channel, Dispatcher, Extensions, Route, call
from nod_protocol.errors import RpcError


class Client(Extensions, ABC):
    """Every method that the client handles. Leaving one out is a type error."""

    @abstractmethod
    async def session_update(self, params: models.SessionNotification) -> None:
        """`session/update`. Report something that happened in a session."""

    @abstractmethod
    async def request_permission(
        self, params: models.RequestPermissionRequest
    ) -> models.RequestPermissionResponse:
        """`session/request_permission`. Ask the user whether a tool call may go ahead."""

    @abstractmethod
    async def read_text_file(
        self, params: models.ReadTextFileRequest
    ) -> models.ReadTextFileResponse:
        """`fs/read_text_file`. Read a file's text, unsaved edits included."""

    @abstractmethod
    async def write_text_file(
        self, params: models.WriteTextFileRequest
    ) -> models.WriteTextFileResponse:
        """`fs/write_text_file`. Create a file or replace its text."""

    @abstractmethod
    async def create_terminal(
        self, params: models.CreateTerminalRequest
    ) -> models.CreateTerminalResponse:
        """`terminal/create`. Start a command in a new terminal."""

    @abstractmethod
    async def terminal_output(
        self, params: models.TerminalOutputRequest
    ) -> models.TerminalOutputResponse:
        """`terminal/output`. Get what a terminal has printed so far."""

    @abstractmethod
    async def wait_for_terminal_exit(
        self, params: models.WaitForTerminalExitRequest
    ) -> models.WaitForTerminalExitResponse:
        """`terminal/wait_for_exit`. Wait for a terminal's command to end."""

    @abstractmethod
    async def kill_terminal(
        self, params: models.KillTerminalRequest
    ) -> models.KillTerminalResponse:
        """`terminal/kill`. End a terminal's command and keep its output."""

    @abstractmethod
    async def release_terminal(
        self, params: models.ReleaseTerminalRequest
    ) -> models.ReleaseTerminalResponse:
        """`terminal/release`. Free a terminal, ending its command if that still runs."""

    @abstractmethod
    async def create_elicitation(
        self, params: models.CreateElicitationRequest
    ) -> models.CreateElicitationResponse:
        """`elicitation/create`. Ask the user for input, in a form or on a web page."""

    @abstractmethod
    async def complete_elicitation(self, params: models.CompleteElicitationNotification) -> None:
        """`elicitation/complete`. Report that the work on a web page is done."""

    @abstractmethod
    async def auth_status_update(self, params: models.AuthStatusUpdateNotification) -> None:
        """`auth/status_update`. Report that the sign-in status has changed."""


class BaseClient(Client):
    """Only the baseline methods are abstract. The optional ones answer "method not found"."""

    async def read_text_file(
        self, params: models.ReadTextFileRequest
    ) -> models.ReadTextFileResponse:
        raise RpcError.method_not_found("fs/read_text_file")

    async def write_text_file(
        self, params: models.WriteTextFileRequest
    ) -> models.WriteTextFileResponse:
        raise RpcError.method_not_found("fs/write_text_file")

    async def create_terminal(
        self, params: models.CreateTerminalRequest
    ) -> models.CreateTerminalResponse:
        raise RpcError.method_not_found("terminal/create")

    async def terminal_output(
        self, params: models.TerminalOutputRequest
    ) -> models.TerminalOutputResponse:
        raise RpcError.method_not_found("terminal/output")

    async def wait_for_terminal_exit(
        self, params: models.WaitForTerminalExitRequest
    ) -> models.WaitForTerminalExitResponse:
        raise RpcError.method_not_found("terminal/wait_for_exit")

    async def kill_terminal(
        self, params: models.KillTerminalRequest
    ) -> models.KillTerminalResponse:
        raise RpcError.method_not_found("terminal/kill")

    async def release_terminal(
        self, params: models.ReleaseTerminalRequest
    ) -> models.ReleaseTerminalResponse:
        raise RpcError.method_not_found("terminal/release")

    async def create_elicitation(
        self, params: models.CreateElicitationRequest
    ) -> models.CreateElicitationResponse:
        raise RpcError.method_not_found("elicitation/create")

    async def complete_elicitation(self, params: models.CompleteElicitationNotification) -> None:
        raise RpcError.method_not_found("elicitation/complete")

    async def auth_status_update(self, params: models.AuthStatusUpdateNotification) -> None:
        raise RpcError.method_not_found("auth/status_update")


class ClientDispatcher(Dispatcher):
    """Routes incoming messages to the client's handlers."""

    def __init__(self, client: Client) -> None:
        super().__init__(
            client,
            Route(methods.SESSION_UPDATE, client.session_update),
            Route(methods.REQUEST_PERMISSION, client.request_permission),
            Route(methods.READ_TEXT_FILE, client.read_text_file),
            Route(methods.WRITE_TEXT_FILE, client.write_text_file),
            Route(methods.CREATE_TERMINAL, client.create_terminal),
            Route(methods.TERMINAL_OUTPUT, client.terminal_output),
            Route(methods.WAIT_FOR_TERMINAL_EXIT, client.wait_for_terminal_exit),
            Route(methods.KILL_TERMINAL, client.kill_terminal),
            Route(methods.RELEASE_TERMINAL, client.release_terminal),
            Route(methods.CREATE_ELICITATION, client.create_elicitation),
            Route(methods.COMPLETE_ELICITATION, client.complete_elicitation),
            Route(methods.AUTH_STATUS_UPDATE, client.auth_status_update),
        )


class RemoteClient(Client):
    """A typed proxy for the client at the other end of a channel."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    async def session_update(self, params: models.SessionNotification) -> None:
        await self.channel.notify(methods.SESSION_UPDATE.name, params)

    async def request_permission(
        self, params: models.RequestPermissionRequest
    ) -> models.RequestPermissionResponse:
        return await call(self.channel, methods.REQUEST_PERMISSION, params)

    async def read_text_file(
        self, params: models.ReadTextFileRequest
    ) -> models.ReadTextFileResponse:
        return await call(self.channel, methods.READ_TEXT_FILE, params)

    async def write_text_file(
        self, params: models.WriteTextFileRequest
    ) -> models.WriteTextFileResponse:
        return await call(self.channel, methods.WRITE_TEXT_FILE, params)

    async def create_terminal(
        self, params: models.CreateTerminalRequest
    ) -> models.CreateTerminalResponse:
        return await call(self.channel, methods.CREATE_TERMINAL, params)

    async def terminal_output(
        self, params: models.TerminalOutputRequest
    ) -> models.TerminalOutputResponse:
        return await call(self.channel, methods.TERMINAL_OUTPUT, params)

    async def wait_for_terminal_exit(
        self, params: models.WaitForTerminalExitRequest
    ) -> models.WaitForTerminalExitResponse:
        return await call(self.channel, methods.WAIT_FOR_TERMINAL_EXIT, params)

    async def kill_terminal(
        self, params: models.KillTerminalRequest
    ) -> models.KillTerminalResponse:
        return await call(self.channel, methods.KILL_TERMINAL, params)

    async def release_terminal(
        self, params: models.ReleaseTerminalRequest
    ) -> models.ReleaseTerminalResponse:
        return await call(self.channel, methods.RELEASE_TERMINAL, params)

    async def create_elicitation(
        self, params: models.CreateElicitationRequest
    ) -> models.CreateElicitationResponse:
        return await call(self.channel, methods.CREATE_ELICITATION, params)

    async def complete_elicitation(self, params: models.CompleteElicitationNotification) -> None:
        await self.channel.notify(methods.COMPLETE_ELICITATION.name, params)

    async def auth_status_update(self, params: models.AuthStatusUpdateNotification) -> None:
        await self.channel.notify(methods.AUTH_STATUS_UPDATE.name, params)
