# Generated from the JSON Schemas. Do not edit.
"""The table of methods."""

from __future__ import annotations

from typing import Any

from nod_protocol.acp.v1 import models
from nod_protocol.calling import Method

INITIALIZE: Method[models.InitializeRequest, models.InitializeResponse] = Method(
    "initialize", "agent", lambda: models.InitializeRequest, lambda: models.InitializeResponse
)
AUTHENTICATE: Method[models.AuthenticateRequest, models.AuthenticateResponse] = Method(
    "authenticate", "agent", lambda: models.AuthenticateRequest, lambda: models.AuthenticateResponse
)
AUTH_STATUS: Method[models.AuthStatusRequest, models.AuthStatusResponse] = Method(
    "auth/status",
    "agent",
    lambda: models.AuthStatusRequest,
    lambda: models.AuthStatusResponse,
    capability="agentCapabilities.auth.status",
)
LOGOUT: Method[models.LogoutRequest, models.LogoutResponse] = Method(
    "logout",
    "agent",
    lambda: models.LogoutRequest,
    lambda: models.LogoutResponse,
    capability="agentCapabilities.auth.logout",
)
NEW_SESSION: Method[models.NewSessionRequest, models.NewSessionResponse] = Method(
    "session/new", "agent", lambda: models.NewSessionRequest, lambda: models.NewSessionResponse
)
LOAD_SESSION: Method[models.LoadSessionRequest, models.LoadSessionResponse] = Method(
    "session/load",
    "agent",
    lambda: models.LoadSessionRequest,
    lambda: models.LoadSessionResponse,
    capability="agentCapabilities.loadSession",
)
RESUME_SESSION: Method[models.ResumeSessionRequest, models.ResumeSessionResponse] = Method(
    "session/resume",
    "agent",
    lambda: models.ResumeSessionRequest,
    lambda: models.ResumeSessionResponse,
    capability="agentCapabilities.sessionCapabilities.resume",
)
LIST_SESSIONS: Method[models.ListSessionsRequest, models.ListSessionsResponse] = Method(
    "session/list",
    "agent",
    lambda: models.ListSessionsRequest,
    lambda: models.ListSessionsResponse,
    capability="agentCapabilities.sessionCapabilities.list",
)
CLOSE_SESSION: Method[models.CloseSessionRequest, models.CloseSessionResponse] = Method(
    "session/close",
    "agent",
    lambda: models.CloseSessionRequest,
    lambda: models.CloseSessionResponse,
    capability="agentCapabilities.sessionCapabilities.close",
)
DELETE_SESSION: Method[models.DeleteSessionRequest, models.DeleteSessionResponse] = Method(
    "session/delete",
    "agent",
    lambda: models.DeleteSessionRequest,
    lambda: models.DeleteSessionResponse,
    capability="agentCapabilities.sessionCapabilities.delete",
)
SET_TITLE: Method[models.SetSessionTitleRequest, models.SetSessionTitleResponse] = Method(
    "session/set_title",
    "agent",
    lambda: models.SetSessionTitleRequest,
    lambda: models.SetSessionTitleResponse,
    capability="agentCapabilities.sessionCapabilities.title",
)
SET_MODE: Method[models.SetSessionModeRequest, models.SetSessionModeResponse] = Method(
    "session/set_mode",
    "agent",
    lambda: models.SetSessionModeRequest,
    lambda: models.SetSessionModeResponse,
)
SET_CONFIG_OPTION: Method[
    models.SetSessionConfigOptionRequest, models.SetSessionConfigOptionResponse
] = Method(
    "session/set_config_option",
    "agent",
    lambda: models.SetSessionConfigOptionRequest,
    lambda: models.SetSessionConfigOptionResponse,
)
PROMPT: Method[models.PromptRequest, models.PromptResponse] = Method(
    "session/prompt", "agent", lambda: models.PromptRequest, lambda: models.PromptResponse
)
CANCEL: Method[models.CancelNotification, None] = Method(
    "session/cancel", "agent", lambda: models.CancelNotification
)
SESSION_UPDATE: Method[models.SessionNotification, None] = Method(
    "session/update", "client", lambda: models.SessionNotification
)
REQUEST_PERMISSION: Method[models.RequestPermissionRequest, models.RequestPermissionResponse] = (
    Method(
        "session/request_permission",
        "client",
        lambda: models.RequestPermissionRequest,
        lambda: models.RequestPermissionResponse,
    )
)
READ_TEXT_FILE: Method[models.ReadTextFileRequest, models.ReadTextFileResponse] = Method(
    "fs/read_text_file",
    "client",
    lambda: models.ReadTextFileRequest,
    lambda: models.ReadTextFileResponse,
    capability="clientCapabilities.fs.readTextFile",
)
WRITE_TEXT_FILE: Method[models.WriteTextFileRequest, models.WriteTextFileResponse] = Method(
    "fs/write_text_file",
    "client",
    lambda: models.WriteTextFileRequest,
    lambda: models.WriteTextFileResponse,
    capability="clientCapabilities.fs.writeTextFile",
)
CREATE_TERMINAL: Method[models.CreateTerminalRequest, models.CreateTerminalResponse] = Method(
    "terminal/create",
    "client",
    lambda: models.CreateTerminalRequest,
    lambda: models.CreateTerminalResponse,
    capability="clientCapabilities.terminal",
)
TERMINAL_OUTPUT: Method[models.TerminalOutputRequest, models.TerminalOutputResponse] = Method(
    "terminal/output",
    "client",
    lambda: models.TerminalOutputRequest,
    lambda: models.TerminalOutputResponse,
    capability="clientCapabilities.terminal",
)
WAIT_FOR_TERMINAL_EXIT: Method[
    models.WaitForTerminalExitRequest, models.WaitForTerminalExitResponse
] = Method(
    "terminal/wait_for_exit",
    "client",
    lambda: models.WaitForTerminalExitRequest,
    lambda: models.WaitForTerminalExitResponse,
    capability="clientCapabilities.terminal",
)
KILL_TERMINAL: Method[models.KillTerminalRequest, models.KillTerminalResponse] = Method(
    "terminal/kill",
    "client",
    lambda: models.KillTerminalRequest,
    lambda: models.KillTerminalResponse,
    capability="clientCapabilities.terminal",
)
RELEASE_TERMINAL: Method[models.ReleaseTerminalRequest, models.ReleaseTerminalResponse] = Method(
    "terminal/release",
    "client",
    lambda: models.ReleaseTerminalRequest,
    lambda: models.ReleaseTerminalResponse,
    capability="clientCapabilities.terminal",
)
CREATE_ELICITATION: Method[models.CreateElicitationRequest, models.CreateElicitationResponse] = (
    Method(
        "elicitation/create",
        "client",
        lambda: models.CreateElicitationRequest,
        lambda: models.CreateElicitationResponse,
        capability="clientCapabilities.elicitation",
    )
)
COMPLETE_ELICITATION: Method[models.CompleteElicitationNotification, None] = Method(
    "elicitation/complete",
    "client",
    lambda: models.CompleteElicitationNotification,
    capability="clientCapabilities.elicitation.url",
)
AUTH_STATUS_UPDATE: Method[models.AuthStatusUpdateNotification, None] = Method(
    "auth/status_update",
    "client",
    lambda: models.AuthStatusUpdateNotification,
    capability="agentCapabilities.auth.status",
)
CANCEL_REQUEST: Method[models.CancelRequestNotification, None] = Method(
    "$/cancel_request", "protocol", lambda: models.CancelRequestNotification
)

METHODS: dict[str, Method[Any, Any]] = {
    "initialize": INITIALIZE,
    "authenticate": AUTHENTICATE,
    "auth/status": AUTH_STATUS,
    "logout": LOGOUT,
    "session/new": NEW_SESSION,
    "session/load": LOAD_SESSION,
    "session/resume": RESUME_SESSION,
    "session/list": LIST_SESSIONS,
    "session/close": CLOSE_SESSION,
    "session/delete": DELETE_SESSION,
    "session/set_title": SET_TITLE,
    "session/set_mode": SET_MODE,
    "session/set_config_option": SET_CONFIG_OPTION,
    "session/prompt": PROMPT,
    "session/cancel": CANCEL,
    "session/update": SESSION_UPDATE,
    "session/request_permission": REQUEST_PERMISSION,
    "fs/read_text_file": READ_TEXT_FILE,
    "fs/write_text_file": WRITE_TEXT_FILE,
    "terminal/create": CREATE_TERMINAL,
    "terminal/output": TERMINAL_OUTPUT,
    "terminal/wait_for_exit": WAIT_FOR_TERMINAL_EXIT,
    "terminal/kill": KILL_TERMINAL,
    "terminal/release": RELEASE_TERMINAL,
    "elicitation/create": CREATE_ELICITATION,
    "elicitation/complete": COMPLETE_ELICITATION,
    "auth/status_update": AUTH_STATUS_UPDATE,
    "$/cancel_request": CANCEL_REQUEST,
}
