# Generated from the JSON Schemas. Do not edit.
"""The table of methods."""

from __future__ import annotations

from typing import Any

from nod_protocol.acp.v2 import models
from nod_protocol.calling import Method

INITIALIZE: Method[models.InitializeRequest, models.InitializeResponse] = Method(
    "initialize", "agent", lambda: models.InitializeRequest, lambda: models.InitializeResponse
)
LOGIN: Method[models.LoginAuthRequest, models.LoginAuthResponse] = Method(
    "auth/login",
    "agent",
    lambda: models.LoginAuthRequest,
    lambda: models.LoginAuthResponse,
    capability="authMethods",
)
LOGOUT: Method[models.LogoutAuthRequest, models.LogoutAuthResponse] = Method(
    "auth/logout",
    "agent",
    lambda: models.LogoutAuthRequest,
    lambda: models.LogoutAuthResponse,
    capability="authMethods",
)
AUTH_STATUS: Method[models.AuthStatusRequest, models.AuthStatusResponse] = Method(
    "auth/status",
    "agent",
    lambda: models.AuthStatusRequest,
    lambda: models.AuthStatusResponse,
    capability="capabilities.auth.status",
)
NEW_SESSION: Method[models.NewSessionRequest, models.NewSessionResponse] = Method(
    "session/new",
    "agent",
    lambda: models.NewSessionRequest,
    lambda: models.NewSessionResponse,
    capability="capabilities.session",
)
RESUME_SESSION: Method[models.ResumeSessionRequest, models.ResumeSessionResponse] = Method(
    "session/resume",
    "agent",
    lambda: models.ResumeSessionRequest,
    lambda: models.ResumeSessionResponse,
    capability="capabilities.session",
)
LIST_SESSIONS: Method[models.ListSessionsRequest, models.ListSessionsResponse] = Method(
    "session/list",
    "agent",
    lambda: models.ListSessionsRequest,
    lambda: models.ListSessionsResponse,
    capability="capabilities.session",
)
CLOSE_SESSION: Method[models.CloseSessionRequest, models.CloseSessionResponse] = Method(
    "session/close",
    "agent",
    lambda: models.CloseSessionRequest,
    lambda: models.CloseSessionResponse,
    capability="capabilities.session",
)
DELETE_SESSION: Method[models.DeleteSessionRequest, models.DeleteSessionResponse] = Method(
    "session/delete",
    "agent",
    lambda: models.DeleteSessionRequest,
    lambda: models.DeleteSessionResponse,
    capability="capabilities.session.delete",
)
SET_TITLE: Method[models.SetSessionTitleRequest, models.SetSessionTitleResponse] = Method(
    "session/set_title",
    "agent",
    lambda: models.SetSessionTitleRequest,
    lambda: models.SetSessionTitleResponse,
    capability="capabilities.session.title",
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
    "session/prompt",
    "agent",
    lambda: models.PromptRequest,
    lambda: models.PromptResponse,
    capability="capabilities.session",
)
CANCEL: Method[models.CancelSessionNotification, None] = Method(
    "session/cancel",
    "agent",
    lambda: models.CancelSessionNotification,
    capability="capabilities.session",
)
CANCEL_TOOL_CALL: Method[models.CancelToolCallRequest, models.CancelToolCallResponse] = Method(
    "tool_call/cancel",
    "agent",
    lambda: models.CancelToolCallRequest,
    lambda: models.CancelToolCallResponse,
)
CANCEL_TERMINAL: Method[models.CancelTerminalRequest, models.CancelTerminalResponse] = Method(
    "terminal/cancel",
    "agent",
    lambda: models.CancelTerminalRequest,
    lambda: models.CancelTerminalResponse,
)
SESSION_UPDATE: Method[models.UpdateSessionNotification, None] = Method(
    "session/update", "client", lambda: models.UpdateSessionNotification
)
REQUEST_PERMISSION: Method[models.RequestPermissionRequest, models.RequestPermissionResponse] = (
    Method(
        "session/request_permission",
        "client",
        lambda: models.RequestPermissionRequest,
        lambda: models.RequestPermissionResponse,
    )
)
CREATE_ELICITATION: Method[models.CreateElicitationRequest, models.CreateElicitationResponse] = (
    Method(
        "elicitation/create",
        "client",
        lambda: models.CreateElicitationRequest,
        lambda: models.CreateElicitationResponse,
        capability="capabilities.elicitation",
    )
)
COMPLETE_ELICITATION: Method[models.CompleteElicitationNotification, None] = Method(
    "elicitation/complete",
    "client",
    lambda: models.CompleteElicitationNotification,
    capability="capabilities.elicitation.url",
)
AUTH_STATUS_UPDATE: Method[models.AuthStatusUpdateNotification, None] = Method(
    "auth/status_update",
    "client",
    lambda: models.AuthStatusUpdateNotification,
    capability="capabilities.auth.status",
)
CANCEL_REQUEST: Method[models.CancelRequestNotification, None] = Method(
    "$/cancel_request", "protocol", lambda: models.CancelRequestNotification
)

METHODS: dict[str, Method[Any, Any]] = {
    "initialize": INITIALIZE,
    "auth/login": LOGIN,
    "auth/logout": LOGOUT,
    "auth/status": AUTH_STATUS,
    "session/new": NEW_SESSION,
    "session/resume": RESUME_SESSION,
    "session/list": LIST_SESSIONS,
    "session/close": CLOSE_SESSION,
    "session/delete": DELETE_SESSION,
    "session/set_title": SET_TITLE,
    "session/set_config_option": SET_CONFIG_OPTION,
    "session/prompt": PROMPT,
    "session/cancel": CANCEL,
    "tool_call/cancel": CANCEL_TOOL_CALL,
    "terminal/cancel": CANCEL_TERMINAL,
    "session/update": SESSION_UPDATE,
    "session/request_permission": REQUEST_PERMISSION,
    "elicitation/create": CREATE_ELICITATION,
    "elicitation/complete": COMPLETE_ELICITATION,
    "auth/status_update": AUTH_STATUS_UPDATE,
    "$/cancel_request": CANCEL_REQUEST,
}
