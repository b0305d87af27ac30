"""What the scripted agent can advertise in ACP v2, and how it treats prompts and replays."""

from dataclasses import dataclass, field
from typing import Literal

from nod_conformance.core.profile import (
    SIGN_IN_ARGS,
    SIGN_IN_VALUE,
    SIGN_IN_VARIABLE,
    AgentProfile,
)
from nod_conformance.core.transcript import Json

PromptStep = Literal["echo", "answer", "running", "idle"]


@dataclass(frozen=True)
class V2Profile(AgentProfile):
    capabilities: Json = field(default_factory=lambda: {"session": {}})
    version: int = 2
    """If it is above the client's, `initialize` gets error -32022."""
    opening: tuple[PromptStep, ...] = ("echo", "answer", "running")
    """What a prompt gets before its work. An answer that is not among them follows the work."""
    rejects_first_prompt: bool = False
    ending: Json = field(default_factory=lambda: {"stopReason": "end_turn"})
    """The fields of the `idle` state that ends the work."""
    replay: Literal["full", "checked", "empty", "broken"] = "full"
    """A `checked` one ends with a ping, and a `broken` one with an error."""


AGENT_SIGN_IN = {"type": "agent", "methodId": "scripted", "name": "Sign in (no account is needed)"}
UNKNOWN_SIGN_IN = {"type": "_nod_badge", "methodId": "badge", "name": "Do not choose this"}
TERMINAL_SIGN_IN: Json = {
    "type": "terminal",
    "methodId": "scripted-terminal",
    "name": "Sign in from a terminal (no account is needed)",
    "args": SIGN_IN_ARGS,
    "env": [{"name": SIGN_IN_VARIABLE, "value": SIGN_IN_VALUE}],
}

ALL_CAPABILITIES: Json = {
    "session": {
        "prompt": {"image": {}, "audio": {}, "embeddedContext": {}},
        "mcp": {"stdio": {}, "http": {}},
        "delete": {},
        "title": {},
        "additionalDirectories": {},
        "systemPrompt": {"mode": {"override": {}}},
    },
    "auth": {"status": {}},
}

# Each capability is in just one of these two. That catches a client that checks for the group, for
# the key alone, or for the wrong member.
SOME_CAPABILITIES: Json = {
    "session": {
        "prompt": {"image": {}, "audio": None, "embeddedContext": {}},
        "mcp": {"stdio": None, "http": {}},
        "delete": {},
        "title": None,
        "additionalDirectories": None,
        "systemPrompt": {"mode": {"override": None}},
    },
    "auth": {"status": None},
}
OTHER_CAPABILITIES: Json = {
    "session": {
        "prompt": {"image": None, "audio": {}, "embeddedContext": None},
        "mcp": {"stdio": {}, "http": None},
        "delete": None,
        "title": {},
        "additionalDirectories": {},
        "systemPrompt": None,
    },
    "auth": {"status": {}},
}
