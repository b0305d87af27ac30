"""The answer to `initialize`, and what the client said in it. This much needs no engine."""

import sys
from typing import Any, NamedTuple

from nod.base.version import __version__
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp

SIGN_IN_METHOD = "nod-login"
SIGN_IN = {"type": "terminal", "name": "Sign in to a model provider", "args": ["--login"]}
AGENT_INFO = {"name": "nod", "title": "nod", "version": __version__}

_TERMINAL_AUTH = "terminal-auth"


class ClientFeatures(NamedTuple):
    """What the client advertised. nod uses nothing else."""

    read_files: bool
    write_files: bool
    terminal_auth: bool
    terminal_auth_by_meta: bool
    """The older form of `terminal_auth`, which the ACP registry checks."""
    booleans: bool
    notices: bool
    idle_chunks: bool
    """Whether it shows a chunk that comes between prompts. CodeCompanion drops one."""
    resends_stopped: bool
    """Whether it puts a prompt that the user stopped before the next one, as CodeCompanion does."""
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

        meta = getattr(params.client_capabilities, "meta", None) or {}
        name = params.client_info.name if params.client_info else ""
        is_codecompanion = name.startswith("CodeCompanion")
        return cls(
            read_files=has("fs", "read_text_file"),
            write_files=has("fs", "write_text_file"),
            terminal_auth=has("auth", "terminal"),
            terminal_auth_by_meta=meta.get(_TERMINAL_AUTH) is True,
            booleans=has("session", "config_options", "boolean"),
            notices=has("session", "notices"),
            idle_chunks=not is_codecompanion,
            resends_stopped=is_codecompanion,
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
            "title": {},
            "additionalDirectories": {},
            "systemPrompt": {"mode": {"override": {}}},
        },
        "auth": {"status": {}},
    }
    return acp.InitializeResponse.model_validate(
        {
            "protocolVersion": acp.PROTOCOL_VERSION,
            "agentInfo": AGENT_INFO,
            "agentCapabilities": capabilities,
            "authMethods": _auth_methods(features),
            "_meta": {"steering": {"supported": True}},
        }
    )


def unsupported_version(requested: int, supported: list[int]) -> RpcError:
    versions = " or ".join(map(str, supported))
    return RpcError(
        ErrorCode.UNSUPPORTED_PROTOCOL_VERSION,
        f"This connection takes version {versions} of the protocol, and not {requested}.",
        {"requested": requested, "supported": supported},
    )


def _auth_methods(features: ClientFeatures) -> list[dict[str, Any]]:
    method: dict[str, Any] = {"id": SIGN_IN_METHOD, **SIGN_IN}
    if features.terminal_auth_by_meta:  # With -P, a project's own folder `nod` is not imported.
        command = {"command": sys.executable, "args": ["-P", "-m", "nod", "login"]}
        method["_meta"] = {_TERMINAL_AUTH: command | {"label": SIGN_IN["name"]}}
    return [method] if features.terminal_auth or features.terminal_auth_by_meta else []
