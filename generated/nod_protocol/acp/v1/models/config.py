# Generated from the JSON Schemas. Do not edit.
"""The models of `config.json`."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta


class SessionMode(AcpModel):
    """One way in which the agent can work."""

    id: str
    name: str
    description: str | None = None
    meta: Meta | None = None


class SetSessionModeRequest(AcpModel):
    """Switches a session to another mode."""

    session_id: str
    mode_id: str
    meta: Meta | None = None


class SetSessionModeResponse(AcpModel):
    """Confirms the change of mode."""

    meta: Meta | None = None


class BooleanOption(AcpModel):
    """A setting that is on or off."""

    type: Literal["boolean"] = "boolean"
    id: str
    name: str
    current_value: bool
    description: str | None = None
    category: str | None = None
    """What the setting is about, so that a client can place it well."""
    meta: Meta | None = None


class SessionConfigSelectOption(AcpModel):
    """One value that a selector offers."""

    value: str
    name: str
    description: str | None = None
    meta: Meta | None = None


class SessionConfigSelectGroup(AcpModel):
    """Values that a selector shows under one heading."""

    group: str
    """The group's id."""
    name: str
    """The heading."""
    options: list[SessionConfigSelectOption]
    meta: Meta | None = None


class SetSelectOptionRequest(AcpModel):
    """Picks one of a selector's values."""

    session_id: str
    config_id: str
    value: str
    type: Any | None = None
    """Normally absent; anything but `boolean` marks `value` as a selector's value."""
    meta: Meta | None = None


class SetBooleanOptionRequest(AcpModel):
    """Turns a setting on or off."""

    type: Literal["boolean"] = "boolean"
    session_id: str
    config_id: str
    value: bool
    meta: Meta | None = None


class SessionModeState(AcpModel):
    """A session's modes and the one in force."""

    current_mode_id: str
    available_modes: list[SessionMode]
    meta: Meta | None = None


SessionConfigSelectOptions = TypeAliasType(
    "SessionConfigSelectOptions", list[SessionConfigSelectOption] | list[SessionConfigSelectGroup]
)
"""A selector's values, either all loose or all in groups."""


SetSessionConfigOptionRequest = TypeAliasType(
    "SetSessionConfigOptionRequest", SetSelectOptionRequest | SetBooleanOptionRequest
)
"""Changes one setting of a session."""


class SelectOption(AcpModel):
    """A setting that takes one of several values."""

    type: Literal["select"] = "select"
    id: str
    name: str
    current_value: str
    options: SessionConfigSelectOptions
    description: str | None = None
    category: str | None = None
    """What the setting is about, so that a client can place it well."""
    meta: Meta | None = None


SessionConfigOption = TypeAliasType(
    "SessionConfigOption", Annotated[SelectOption | BooleanOption, Field(discriminator="type")]
)
"""A setting of a session, with its present value."""


class SetSessionConfigOptionResponse(AcpModel):
    """Every setting after the change, since one may affect others."""

    config_options: list[SessionConfigOption]
    meta: Meta | None = None
