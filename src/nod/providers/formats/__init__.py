"""The wire formats, which encode requests and parse replies. They do no network I/O."""

from nod.providers.formats.anthropic import AnthropicFormat
from nod.providers.formats.base import ModelTarget, WireFormat
from nod.providers.formats.chat import ChatFormat
from nod.providers.formats.history import Exchange
from nod.providers.formats.parser import ReplyParser
from nod.providers.formats.responses import ResponsesFormat

WIRE_FORMATS: dict[str, type[WireFormat]] = {
    "chat": ChatFormat,
    "responses": ResponsesFormat,
    "anthropic": AnthropicFormat,
}

__all__ = ["WIRE_FORMATS", "Exchange", "ModelTarget", "ReplyParser", "WireFormat"]
