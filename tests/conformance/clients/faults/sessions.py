"""Faults in sessions and their settings."""

import os

from .planting import (
    ALL,
    CLOSE,
    LIST,
    LOAD,
    NEW,
    OPTION,
    PROMPT,
    RESUME,
    Fault,
    adds,
    also_calls,
    crashes,
    edits_call,
    omits,
    plant,
    plant_each,
    sets,
)

RELATIVE = (".", "~/project", "file:///project")


def mcp_command(name):
    return edits_call(NEW, lambda params, _: params["mcpServers"][0].update(command=name))


def edits_cursor(change):
    return edits_call(LIST, lambda p, _: "cursor" in p and p.update(cursor=change(p["cursor"])))


def merges_roots(method, index):
    def change(params, _):
        params["additionalDirectories"].insert(index, os.path.join(os.getcwd(), "root-1"))

    return edits_call(method, change)


def system_prompt_of(*blocks):
    def from_client(self, message):
        if "systemPrompt" in message.get("params", ()):
            message["params"]["systemPrompt"]["content"] = blocks
        self.to_agent(message)

    return Fault(from_client=from_client)


plant_each(
    "minimal",
    {
        "session-cwd-absolute": [sets(NEW, cwd=path) for path in RELATIVE],
        "mcp-command-absolute": [mcp_command(name) for name in ("npx", "./server", "~/bin/server")],
        "prompt-needs-session": [
            sets(PROMPT, sessionId="made up"),
            edits_call(PROMPT, lambda p, _: p.update(sessionId=p["sessionId"][:8])),
            edits_call(PROMPT, lambda p, _: p.update(sessionId=f"acp:{p['sessionId']}")),
        ],
        "config-mode-offered": [
            sets("session/set_mode", modeId=id_) for id_ in ("code", "Careful", "")
        ],
        "config-modes-fallback": also_calls(OPTION, sessionId=..., configId="mode", value="code"),
    },
)

plant("minimal", "session-new-params", omits(NEW, "mcpServers"), "schema-params")
plant_each(
    ALL,
    {
        "session-load-params": [
            omits(LOAD, "mcpServers"),
            omits(LOAD, "sessionId"),
            sets(LOAD, cwd=None),
        ],
        "session-resume-params": [
            omits(RESUME, "cwd"),
            omits(RESUME, "sessionId"),
            sets(RESUME, cwd=None),
        ],
        "session-close-params": [
            omits(CLOSE, "sessionId"),
            sets(CLOSE, sessionId=None),
            also_calls(CLOSE, before=RESUME),
        ],
    },
    "schema-params",
)

LINK = {"type": "resource_link", "uri": "file:///rules.md", "name": "rules.md"}
plant_each(
    ALL,
    {
        "session-roots-absolute": [
            sets(LOAD, additionalDirectories=["../other"]),
            adds(LOAD, "additionalDirectories", "~"),
            sets(RESUME, additionalDirectories=["file:///other"]),
        ],
        "session-system-prompt-text": [
            system_prompt_of(),
            system_prompt_of(LINK),
            system_prompt_of({"type": "text", "text": "Follow these:"}, LINK),
        ],
        "session-system-prompt-repeated": omits(LOAD, "systemPrompt"),
        "list-cwd-absolute": [sets(LIST, cwd=path) for path in RELATIVE],
        "list-cursor-opaque": [
            edits_cursor(str.strip),
            edits_cursor(lambda cursor: cursor.replace("%20", " ")),
            edits_cursor(lambda cursor: cursor.lstrip("0")),
        ],
        "list-stops": [also_calls(LIST, before=LOAD, cursor=each) for each in ("0004", "0003", "")],
        "list-roots-replaced": [
            merges_roots(LOAD, 1),
            merges_roots(LOAD, 0),
            merges_roots(RESUME, 1),
        ],
        "config-preferred": also_calls(
            "session/set_mode", before=LOAD, sessionId=..., modeId="bold"
        ),
        "config-value-offered": edits_call(
            OPTION, lambda p, _: "type" in p or p.update(value="made up")
        ),
        "config-boolean": edits_call(
            OPTION, lambda p, _: p.pop("type", None) and p.update(value="true")
        ),
    },
)

plant_each(
    "categories",
    {
        "config-categories": [
            crashes("category_of_a_later_version"),
            crashes("_nod_custom"),
            crashes(
                lambda _, m: any(
                    "category" not in o for o in m.get("result", {}).get("configOptions", ())
                )
            ),
        ]
    },
)
plant("unknown-option", "config-unknown-type", crashes("_nod_slider"))
plant("early-update", "session-early-update", crashes("available_commands_update"))
plant("idle-update", "session-idle-update", crashes("available_commands_update"))
