"""The wire formats: how a request is written and a reply is read. There is no I/O here."""

from nod.providers.wires.anthropic import Anthropic
from nod.providers.wires.chat import Chat
from nod.providers.wires.history import Exchange
from nod.providers.wires.reader import Reader
from nod.providers.wires.responses import Responses
from nod.providers.wires.wire import Target, Wire

WIRES: dict[str, type[Wire]] = {"chat": Chat, "responses": Responses, "anthropic": Anthropic}

__all__ = ["WIRES", "Exchange", "Reader", "Target", "Wire"]
