# Generated from the JSON Schemas. Do not edit.
"""Models for your schemas, the kinds of entry, and stubs for your tools and methods."""

from .extensions import AgentCaller, AgentExtension, ClientCaller, ClientExtension
from .kinds import KINDS
from .models import SteeringMeta, SteeringOptions, SteeringRequest, SteeringResponse

__all__ = [
    "KINDS",
    "AgentCaller",
    "AgentExtension",
    "ClientCaller",
    "ClientExtension",
    "SteeringMeta",
    "SteeringOptions",
    "SteeringRequest",
    "SteeringResponse",
]
