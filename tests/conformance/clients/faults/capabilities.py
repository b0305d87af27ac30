"""Faults in reading the agent's capabilities: not at all, by the key alone, or at another key."""

import copy
import operator

from .planting import (
    LIST,
    LOAD,
    NEW,
    OMITTED,
    PROMPT,
    RESUME,
    adds,
    also_calls,
    intercepts,
    plant,
    plant_each,
    sets,
)

SERVER = {"name": "n", "url": "https://mcp.example.invalid/", "headers": []}
MEDIA = {"data": "", "mimeType": "x/y"}
TEXT = [{"type": "text", "text": "Be brief."}]

plant_each(
    "minimal",
    {
        "auth-logout-advertised": also_calls("logout"),
        "auth-status-advertised": also_calls("auth/status"),
        "session-title-advertised": also_calls("session/set_title", sessionId=..., title="Mine"),
        "session-load-advertised": also_calls(LOAD, sessionId=..., cwd=..., mcpServers=[]),
        "session-resume-advertised": also_calls(RESUME, sessionId=..., cwd=...),
        "session-close-advertised": also_calls("session/close", sessionId=...),
        "session-delete-advertised": also_calls("session/delete", sessionId="session-past"),
        "list-advertised": also_calls(LIST),
        "session-roots-advertised": sets(NEW, additionalDirectories=["/"]),
        "session-system-prompt-advertised": sets(
            NEW, systemPrompt={"mode": "append", "content": TEXT}
        ),
        "mcp-http-advertised": adds(NEW, "mcpServers", {"type": "http", **SERVER}),
        "mcp-sse-advertised": adds(NEW, "mcpServers", {"type": "sse", **SERVER}),
        "prompt-image-advertised": adds(PROMPT, "prompt", {"type": "image", **MEDIA}),
        "prompt-audio-advertised": adds(PROMPT, "prompt", {"type": "audio", **MEDIA}),
        "prompt-resource-advertised": adds(
            PROMPT, "prompt", {"type": "resource", "resource": {"uri": "a:b", "text": ""}}
        ),
    },
    OMITTED,
)

fault = sets(NEW, systemPrompt={"mode": "override", "content": TEXT})
plant(
    "some-capabilities",
    "session-system-prompt-override",
    fault,
    f"{OMITTED} session-system-prompt-advertised session-system-prompt-repeated",
)


def find(capabilities, path):
    """The object that holds a capability, and the capability's key. It adds missing groups."""
    *groups, key = path.split(".")
    for group in groups:
        capabilities = capabilities.setdefault(group, {})
    return capabilities, key


def assumes(path, test):
    """The client takes `path` as advertised if `test(capabilities)` holds."""

    def change(proxy, message):
        capabilities = message["result"]["agentCapabilities"]
        if test(copy.deepcopy(capabilities)):
            group, key = find(capabilities, path)
            group[key] = {} if path.startswith(("session", "auth")) else True
        proxy.to_client(message)

    return intercepts("agentCapabilities", change)


def has_key(path):
    return lambda capabilities: operator.contains(*find(capabilities, path))


def is_on(path):
    return lambda capabilities: dict.get(*find(capabilities, path)) in (True, {})


SOME, OTHER = "some-capabilities", "other-capabilities"
S, P, M = "sessionCapabilities.", "promptCapabilities.", "mcpCapabilities."
for requirement, scenario, path, mistaken_for in [
    ("auth-logout-advertised", SOME, "auth.logout", "auth.status"),
    ("auth-status-advertised", OTHER, "auth.status", "auth.logout"),
    ("session-load-advertised", SOME, "loadSession", S + "resume"),
    ("session-resume-advertised", OTHER, S + "resume", "loadSession"),
    ("session-close-advertised", SOME, S + "close", S + "delete"),
    ("session-delete-advertised", OTHER, S + "delete", S + "close"),
    ("session-title-advertised", SOME, S + "title", S + "list"),
    ("list-advertised", OTHER, S + "list", "loadSession"),
    ("session-roots-advertised", SOME, S + "additionalDirectories", S + "list"),
    ("session-system-prompt-advertised", OTHER, S + "systemPrompt", S + "title"),
    ("session-system-prompt-override", SOME, S + "systemPrompt.mode.override", S + "list"),
    ("mcp-http-advertised", OTHER, M + "http", M + "sse"),
    ("mcp-sse-advertised", SOME, M + "sse", M + "http"),
    ("prompt-image-advertised", OTHER, P + "image", P + "audio"),
    ("prompt-audio-advertised", SOME, P + "audio", P + "image"),
    ("prompt-resource-advertised", OTHER, P + "embeddedContext", P + "audio"),
]:
    plant(scenario, requirement, assumes(path, has_key(path)))
    plant(scenario, requirement, assumes(path, is_on(mistaken_for)))

for path, also in {
    "loadSession": "session-load-advertised",
    P + "image": "prompt-image-advertised",
    S + "list": "list-advertised",
}.items():
    plant("minimal", OMITTED, assumes(path, operator.not_), also)
