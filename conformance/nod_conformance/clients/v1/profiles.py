"""What the scripted agent can advertise in ACP v1."""

from nod_conformance.core.profile import SIGN_IN_ARGS, SIGN_IN_VALUE, SIGN_IN_VARIABLE
from nod_conformance.core.transcript import Json

AUTH_METHODS: dict[str, Json] = {
    "agent": {"id": "scripted", "name": "Sign in (no account is needed)"},
    "terminal": {
        "type": "terminal",
        "id": "scripted-terminal",
        "name": "Sign in from a terminal (no account is needed)",
        "args": SIGN_IN_ARGS,
        "env": {SIGN_IN_VARIABLE: SIGN_IN_VALUE},
    },
}

ALL_CAPABILITIES = {
    "loadSession": True,
    "promptCapabilities": {"image": True, "audio": True, "embeddedContext": True},
    "mcpCapabilities": {"http": True, "sse": True},
    "sessionCapabilities": {
        "list": {},
        "delete": {},
        "resume": {},
        "close": {},
        "title": {},
        "additionalDirectories": {},
        "systemPrompt": {"mode": {"override": {}}},
    },
    "auth": {"status": {}},
}

# Each capability is in just one of these two, and its nearest kin in the other. That catches a
# client that checks for the group, for the key alone, or for the wrong member.
SOME_CAPABILITIES = {
    "loadSession": False,
    "promptCapabilities": {"image": True, "audio": False, "embeddedContext": True},
    "mcpCapabilities": {"http": True, "sse": False},
    "sessionCapabilities": {
        "list": {},
        "delete": {},
        "resume": {},
        "close": None,
        "title": None,
        "additionalDirectories": None,
        "systemPrompt": {"mode": {"override": None}},
    },
    "auth": {"logout": None, "status": {}},
}
OTHER_CAPABILITIES = {
    "loadSession": True,
    "promptCapabilities": {"image": False, "audio": True, "embeddedContext": False},
    "mcpCapabilities": {"http": False, "sse": True},
    "sessionCapabilities": {
        "list": None,
        "delete": None,
        "resume": None,
        "close": {},
        "title": {},
        "additionalDirectories": {},
        "systemPrompt": None,
    },
    "auth": {"logout": {}, "status": None},
}
