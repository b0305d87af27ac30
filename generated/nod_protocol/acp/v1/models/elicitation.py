# Generated from the JSON Schemas. Do not edit.
"""The models of `elicitation.json`."""

from typing import Literal

from pydantic import ConfigDict
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta, RequestId
from nod_protocol.acp.v1.models.forms import ElicitationSchema


class SessionUrlElicitation(AcpModel):
    """Sends the user to a web page for a session."""

    mode: Literal["url"] = "url"
    session_id: str
    message: str
    """Tells the user what is wanted and why."""
    elicitation_id: str
    """The id that `elicitation/complete` will name."""
    url: str
    tool_call_id: str | None = None
    """The tool call that needs the input."""
    meta: Meta | None = None


class RequestUrlElicitation(AcpModel):
    """Sends the user to a web page for a request outside any session."""

    mode: Literal["url"] = "url"
    message: str
    """Tells the user what is wanted and why."""
    request_id: RequestId
    elicitation_id: str
    """The id that `elicitation/complete` will name."""
    url: str
    meta: Meta | None = None


class OtherSessionElicitation(AcpModel):
    """Asks for input for a session, in a mode that this version does not define."""

    model_config = ConfigDict(extra="allow")
    mode: str
    session_id: str
    message: str
    """Tells the user what is wanted and why."""
    tool_call_id: str | None = None
    """The tool call that needs the input."""
    meta: Meta | None = None


class OtherRequestElicitation(AcpModel):
    """Asks for input for a request, in a mode that this version does not define."""

    model_config = ConfigDict(extra="allow")
    mode: str
    message: str
    """Tells the user what is wanted and why."""
    request_id: RequestId
    meta: Meta | None = None


class DeclinedElicitation(AcpModel):
    """The user said no."""

    action: Literal["decline"] = "decline"
    meta: Meta | None = None


class CancelledElicitation(AcpModel):
    """The question was dismissed without an answer."""

    action: Literal["cancel"] = "cancel"
    meta: Meta | None = None


class OtherElicitationResponse(AcpModel):
    """An answer that this version does not define."""

    model_config = ConfigDict(extra="allow")
    action: str
    meta: Meta | None = None


ElicitationContentValue = TypeAliasType(
    "ElicitationContentValue", str | int | float | bool | list[str]
)
"""The value of one form field."""


class CompleteElicitationNotification(AcpModel):
    """Tells the client that the work on a web page is done."""

    elicitation_id: str
    meta: Meta | None = None


class AcceptedElicitation(AcpModel):
    """The user sent the form, or agreed to open the page."""

    action: Literal["accept"] = "accept"
    content: dict[str, ElicitationContentValue] | None = None
    """The form's values, by field name."""
    meta: Meta | None = None


CreateElicitationResponse = TypeAliasType(
    "CreateElicitationResponse",
    AcceptedElicitation | DeclinedElicitation | CancelledElicitation | OtherElicitationResponse,
)
"""What the user did when asked for input."""


class SessionFormElicitation(AcpModel):
    """Asks the user to fill in a form for a session."""

    mode: Literal["form"] = "form"
    session_id: str
    message: str
    """Tells the user what is wanted and why."""
    requested_schema: ElicitationSchema
    tool_call_id: str | None = None
    """The tool call that needs the input."""
    meta: Meta | None = None


class RequestFormElicitation(AcpModel):
    """Asks the user to fill in a form for a request outside any session."""

    mode: Literal["form"] = "form"
    message: str
    """Tells the user what is wanted and why."""
    request_id: RequestId
    requested_schema: ElicitationSchema
    meta: Meta | None = None


CreateElicitationRequest = TypeAliasType(
    "CreateElicitationRequest",
    SessionFormElicitation
    | RequestFormElicitation
    | SessionUrlElicitation
    | RequestUrlElicitation
    | OtherSessionElicitation
    | OtherRequestElicitation,
)
"""Asks the user for input, on behalf of a session or of one request."""
