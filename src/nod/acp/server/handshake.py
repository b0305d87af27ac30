"""The answer to `initialize`, and what the client said in it. This much needs no engine."""

from dataclasses import dataclass
from typing import Any

from nod.base.version import __version__
from nod_protocol.acp import v1 as acp


@dataclass(frozen=True)
class ClientFeatures:
    """What the client advertised. nod uses nothing else."""

    read_files: bool
    write_files: bool
    terminal_auth: bool
    notices: bool
    compaction: bool
    subagents: bool
    forms: bool

    @classmethod
    def of(cls, params: acp.InitializeRequest) -> "ClientFeatures":
        def has(*path: str) -> bool:
            value: Any = params.client_capabilities
            for name in path:
                value = getattr(value, name, None)
            return value is not None and value is not False

        return cls(
            read_files=has("fs", "read_text_file"),
            write_files=has("fs", "write_text_file"),
            terminal_auth=has("auth", "terminal"),
            notices=has("session", "notices"),
            compaction=has("session", "compaction"),
            subagents=has("subagents"),
            forms=has("elicitation", "form"),
        )


def initialize_response(features: ClientFeatures) -> acp.InitializeResponse:
    # As one value rather than as nested models, each of which would build a validator of its own.
    capabilities = {
        "loadSession": True,
        "promptCapabilities": {"image": True, "embeddedContext": True},
        "mcpCapabilities": {"http": True, "sse": True},
        "sessionCapabilities": {
            "list": {},
            "resume": {},
            "close": {},
            "delete": {},
            "additionalDirectories": {},
            "systemPrompt": {"mode": {"override": {}}},
        },
    }
    sign_in = {
        "type": "terminal",
        "id": "nod-login",
        "name": "Sign in to a model provider",
        "args": ["--login"],
    }
    return acp.InitializeResponse.model_validate(
        {
            "protocolVersion": acp.PROTOCOL_VERSION,
            "agentInfo": {"name": "nod", "title": "nod", "version": __version__},
            "agentCapabilities": capabilities,
            "authMethods": [sign_in] if features.terminal_auth else [],
        }
    )
