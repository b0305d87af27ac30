# Generated from the JSON Schemas. Do not edit.
"""The models of `config.json`."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta


class OtherConfigOption(AcpModel):
    """A setting of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    config_id: str
    name: str
    description: str | None = None
    category: str | None = None
    """What the setting is about, so that a client can place it well."""
    meta: Meta | None = None


class BooleanOption(AcpModel):
    """A setting that is on or off."""

    type: Literal["boolean"] = "boolean"
    config_id: str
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

    group_id: str
    name: str
    """The heading."""
    options: Annotated[list[SessionConfigSelectOption], Field(min_length=1)]
    meta: Meta | None = None


class SetOtherOptionRequest(AcpModel):
    """Sets a value of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    session_id: str
    config_id: str
    value: Any
    """Any JSON value."""
    meta: Meta | None = None


class SetSelectOptionRequest(AcpModel):
    """Picks one of a selector's values."""

    type: Literal["id"] = "id"
    session_id: str
    config_id: str
    value: str
    meta: Meta | None = None


class SetBooleanOptionRequest(AcpModel):
    """Turns a setting on or off."""

    type: Literal["boolean"] = "boolean"
    session_id: str
    config_id: str
    value: bool
    meta: Meta | None = None


SessionConfigSelectOptionsArray = TypeAliasType(
    "SessionConfigSelectOptionsArray",
    Annotated[list[SessionConfigSelectOption], Field(min_length=1)],
)


SessionConfigSelectOptionsArrayValue = TypeAliasType(
    "SessionConfigSelectOptionsArrayValue",
    Annotated[list[SessionConfigSelectGroup], Field(min_length=1)],
)


SessionConfigSelectOptions = TypeAliasType(
    "SessionConfigSelectOptions",
    SessionConfigSelectOptionsArray | SessionConfigSelectOptionsArrayValue,
)
"""A selector's values, either all loose or all in groups."""


SetSessionConfigOptionRequest = TypeAliasType(
    "SetSessionConfigOptionRequest",
    SetSelectOptionRequest | SetBooleanOptionRequest | SetOtherOptionRequest,
)
"""Changes one setting of a session."""


class SelectOption(AcpModel):
    """A setting that takes one of several values."""

    type: Literal["select"] = "select"
    config_id: str
    name: str
    current_value: str
    options: SessionConfigSelectOptions
    description: str | None = None
    category: str | None = None
    """What the setting is about, so that a client can place it well."""
    meta: Meta | None = None


SessionConfigOption = TypeAliasType(
    "SessionConfigOption", SelectOption | BooleanOption | OtherConfigOption
)
"""A setting of a session, with its present value."""


class SetSessionConfigOptionResponse(AcpModel):
    """Every setting after the change, since one may affect others."""

    config_options: list[SessionConfigOption]
    meta: Meta | None = None
