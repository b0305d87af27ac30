"""The answer to `initialize`. Like version 1's, it needs no engine."""

from nod.acp.server.handshake import AGENT_INFO, SIGN_IN, SIGN_IN_METHOD, ClientFeatures
from nod_protocol.acp import v2 as acp


def client_features(params: acp.InitializeRequest, *, is_remote: bool) -> ClientFeatures:
    """Most of what version 1 leaves to a client is required here, or gone."""
    given = params.capabilities or acp.ClientCapabilities()
    return ClientFeatures(
        read_files=False,
        write_files=False,
        terminal_auth=bool(given.auth and given.auth.terminal) and not is_remote,
        terminal_auth_by_meta=False,
        booleans=True,
        notices=True,
        idle_chunks=True,
        resends_stopped=False,
        compaction=True,
        subagents=True,
        forms=bool(given.elicitation and given.elicitation.form),
    )


def initialize_response(features: ClientFeatures) -> acp.InitializeResponse:
    session = {
        "prompt": {"image": {}, "embeddedContext": {}},
        "mcp": {"stdio": {}, "http": {}},
        "delete": {},
        "title": {},
        "additionalDirectories": {},
        "systemPrompt": {"mode": {"override": {}}},
    }
    methods = [{"methodId": SIGN_IN_METHOD, **SIGN_IN}] if features.terminal_auth else []
    return acp.InitializeResponse.model_validate(
        {
            "protocolVersion": acp.PROTOCOL_VERSION,
            "info": AGENT_INFO,
            "capabilities": {"session": session, "auth": {"status": {}}},
            "authMethods": methods,
        }
    )
