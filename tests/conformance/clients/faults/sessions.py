"""Faults in sessions and their settings."""

import os

from .planting import (
    ALL,
    LIST,
    LOAD,
    NEW,
    OMITTED,
    OPTION,
    PROMPT,
    RESUME,
    Fault,
    adds,
    also_calls,
    contains,
    crashes,
    edits_call,
    omits,
    plant,
    sets,
)

SERVER = {"name": "n", "url": "https://mcp.example.invalid/", "headers": []}
MEDIA = {"data": "", "mimeType": "x/y"}
TEXT = [{"type": "text", "text": "Be brief."}]

for requirement, fault in {
    "auth-logout-advertised": also_calls("logout"),
    "auth-status-advertised": also_calls("auth/status"),
    "session-title-advertised": also_calls("session/set_title", sessionId=..., title="Mine"),
    "session-load-advertised": also_calls(LOAD, sessionId=..., cwd=..., mcpServers=[]),
    "session-resume-advertised": also_calls(RESUME, sessionId=..., cwd=...),
    "session-close-advertised": also_calls("session/close", sessionId=...),
    "session-delete-advertised": also_calls("session/delete", sessionId="session-past"),
    "list-advertised": also_calls(LIST),
    "session-roots-advertised": sets(NEW, additionalDirectories=["/"]),
    "session-system-prompt-advertised": sets(NEW, systemPrompt={"mode": "append", "content": TEXT}),
    "mcp-http-advertised": adds(NEW, "mcpServers", {"type": "http", **SERVER}),
    "mcp-sse-advertised": adds(NEW, "mcpServers", {"type": "sse", **SERVER}),
    "prompt-image-advertised": adds(PROMPT, "prompt", {"type": "image", **MEDIA}),
    "prompt-audio-advertised": adds(PROMPT, "prompt", {"type": "audio", **MEDIA}),
    "prompt-resource-advertised": adds(
        PROMPT, "prompt", {"type": "resource", "resource": {"uri": "a:b", "text": ""}}
    ),
}.items():
    plant("minimal", requirement, fault, OMITTED)

fault = sets(NEW, systemPrompt={"mode": "override", "content": TEXT})
plant(
    "some-capabilities",
    "session-system-prompt-override",
    fault,
    f"{OMITTED} session-system-prompt-advertised",
)

for requirement, fault in {
    "session-cwd-absolute": sets(NEW, cwd="."),
    "mcp-command-absolute": edits_call(NEW, lambda p, _: p["mcpServers"][0].update(command="npx")),
    "prompt-needs-session": sets(PROMPT, sessionId="made up"),
    "config-mode-offered": sets("session/set_mode", modeId="made up"),
    "config-modes-fallback": also_calls(OPTION, sessionId=..., configId="mode", value="code"),
}.items():
    plant("minimal", requirement, fault)

plant("minimal", "session-new-params", omits(NEW, "mcpServers"), "schema-params")
plant(ALL, "session-load-params", omits(LOAD, "mcpServers"), "schema-params")
plant(ALL, "session-resume-params", omits(RESUME, "cwd"), "schema-params")
plant(ALL, "session-close-params", omits("session/close", "sessionId"), "schema-params")


def trims_cursor(params, _):
    if "cursor" in params:
        params["cursor"] = params["cursor"].strip()


def merges_roots(params, _):
    params["additionalDirectories"].append(os.path.join(os.getcwd(), "root-1"))


def empty_system_prompt(self, message):
    if contains(message, '"content": [{"type": "text", "text": "Answer briefly."}]'):
        message["params"]["systemPrompt"]["content"] = []
    self.to_agent(message)


for requirement, fault in {
    "session-roots-absolute": sets(LOAD, additionalDirectories=["../other"]),
    "session-system-prompt-text": Fault(from_client=empty_system_prompt),
    "session-system-prompt-repeated": omits(LOAD, "systemPrompt"),
    "list-cwd-absolute": sets(LIST, cwd="."),
    "list-cursor-opaque": edits_call(LIST, trims_cursor),
    "list-stops": also_calls(LIST, before=LOAD, cursor="0004"),
    "list-roots-replaced": edits_call(LOAD, merges_roots),
    "config-preferred": also_calls("session/set_mode", before=LOAD, sessionId=..., modeId="code"),
    "config-value-offered": edits_call(
        OPTION, lambda p, _: "type" in p or p.update(value="made up")
    ),
    "config-boolean": edits_call(
        OPTION, lambda p, _: p.pop("type", None) and p.update(value="true")
    ),
}.items():
    plant(ALL, requirement, fault)

plant("categories", "config-categories", crashes("category_of_a_later_version"))
plant("unknown-option", "config-unknown-type", crashes("_nod_slider"))
plant("early-update", "session-early-update", crashes("available_commands_update"))
plant("idle-update", "session-idle-update", crashes("available_commands_update"))
