# Generated from the JSON Schemas. Do not edit.
"""The models of `authentication.json`."""

from typing import Literal

from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta

AuthState = TypeAliasType("AuthState", str)
"""Whether the user has to sign in. A client takes a value that it does not know as `unknown`."""


class AuthMethodTerminal(AcpModel):
    """A sign-in for which the client runs the agent's program in a terminal."""

    type: Literal["terminal"] = "terminal"
    id: str
    name: str
    description: str | None = None
    args: list[str] | None = None
    """Arguments to add to the agent's command."""
    env: dict[str, str] | None = None
    """Variables to add to the agent's environment."""
    meta: Meta | None = None


class AuthMethodAgent(AcpModel):
    """A sign-in that the agent carries out when `authenticate` is called."""

    id: str
    name: str
    description: str | None = None
    meta: Meta | None = None


class AuthenticateRequest(AcpModel):
    """Asks the agent to sign in."""

    method_id: str
    """The id of a method that the agent listed in `initialize`."""
    meta: Meta | None = None


class AuthenticateResponse(AcpModel):
    """Confirms the sign-in."""

    meta: Meta | None = None


class AuthAccount(AcpModel):
    """An account or a key that the agent has, for display only. It holds no secret."""

    label: str
    description: str | None = None
    active: bool | None = None
    """Whether the agent uses it by default."""
    name: str | None = None
    email: str | None = None
    organization: str | None = None
    meta: Meta | None = None


class AuthStatusRequest(AcpModel):
    """Asks whether the user has to sign in. It changes nothing."""

    meta: Meta | None = None


class AuthStatusResponse(AcpModel):
    """Whether the user has to sign in, and the agent's accounts."""

    state: AuthState
    accounts: list[AuthAccount] | None = None
    meta: Meta | None = None


class AuthStatusUpdateNotification(AcpModel):
    """A new sign-in status, which replaces the last for the whole connection."""

    state: AuthState
    accounts: list[AuthAccount] | None = None
    meta: Meta | None = None


class LogoutRequest(AcpModel):
    """Asks the agent to sign out."""

    meta: Meta | None = None


class LogoutResponse(AcpModel):
    """Confirms the sign-out."""

    meta: Meta | None = None


AuthMethod = TypeAliasType("AuthMethod", AuthMethodTerminal | AuthMethodAgent)
"""One way to sign in."""
