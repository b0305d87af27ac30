"""Faults in sessions, in replay and in config options."""

import os

from ..planting import (
    ALL,
    LIST,
    NEW,
    OPTION,
    RESUME,
    Fault,
    also_calls,
    crashes,
    drops,
    edits_call,
    omits,
    sets,
)
from ..sessions import LINK, RELATIVE, merges_roots, system_prompt_of
from .planting import as_in_v1, misreads, plant


def edits_both(change):
    def from_client(self, message):
        if message.get("method") in (NEW, RESUME):
            change(message["params"])
        self.to_agent(message)

    return Fault(from_client=from_client)


def edits_option(kind, **fields):
    return edits_call(OPTION, lambda params, _: params["type"] == kind and params.update(fields))


def keeps_stale_option(message):
    stale = {"configId": "stale", "name": "Stale", "type": "boolean", "currentValue": True}
    message["result"]["configOptions"].append(stale)


def waits_for_history(proxy, message):
    if proxy.methods.get(message.get("id")) != RESUME or "method" in message:
        proxy.to_client(message)


def renames_servers(params):
    for server in params["mcpServers"]:
        server["name"] = "server"


def has_options(_, message):
    return {"sessionId", "configOptions"} <= message.get("result", {}).keys()


as_in_v1(
    *("session-close-params", "list-cwd-absolute"),
    *("list-cursor-opaque", "config-categories", "config-unknown-type"),
)

plant(
    "minimal",
    "session-cwd-absolute",
    *(edits_both(lambda p, c=c: p.update(cwd=c)) for c in RELATIVE),
)
plant(
    ALL,
    "session-roots-absolute",
    sets(NEW, additionalDirectories=["../other"]),
    sets(NEW, additionalDirectories=[os.getcwd(), "~"]),
    sets(RESUME, additionalDirectories=["file:///other"]),
    also="session-roots-advertised",
)
plant(ALL, "session-system-prompt-text", system_prompt_of(), also="schema-params")
plant(
    ALL,
    "session-system-prompt-text",
    system_prompt_of(LINK),
    system_prompt_of({"type": "text", "text": "Follow these:"}, LINK),
)
plant(ALL, "session-system-prompt-repeated", omits(RESUME, "systemPrompt"))
plant("early-update", "session-early-update", crashes("config_option_update"))
plant("idle-update", "session-idle-update", crashes("tool_call_update"))
plant("minimal", "session-resume-params", omits(RESUME, "sessionId"), also="schema-params")
plant(
    "minimal",
    "session-resume-params",
    omits(RESUME, "cwd"),
    sets(RESUME, cwd=None),
    also="schema-params resume-same-cwd",
)
plant(
    "minimal",
    "resume-same-cwd",
    sets(RESUME, cwd=os.path.dirname(os.getcwd())),
    sets(RESUME, cwd=os.path.join(os.getcwd(), "src")),
    sets(RESUME, cwd=os.getcwd().upper()),
)
fault = sets(RESUME, replayFrom={"type": "beginning"})
plant("minimal", "replay-cursor", fault, also="extension-custom-values")
plant("minimal", "replay-cursor", sets(RESUME, replayFrom="start"), also="schema-params")
plant("replay", "replay-accepted", *map(crashes, ("replay_complete", "past-terminal", "past-2")))


def hangs_without_history(self, message):
    self.state["history"] = self.state.get("history") or "past-1" in str(message)
    self.to_client(message) if self.state["history"] else waits_for_history(self, message)


plant("empty-replay", "replay-empty", Fault(from_agent=hangs_without_history), slow=True)
plant("broken-replay", "replay-truncated", drops("history is lost"), slow=True)

plant(ALL, "list-stops", *(also_calls(LIST, before=RESUME, cursor=c) for c in ("0004", "0003", "")))
plant(
    ALL,
    "list-roots-replaced",
    merges_roots(RESUME, 0),
    merges_roots(RESUME, 1),
    edits_call(RESUME, lambda p, _: p["additionalDirectories"].extend([f"{p['cwd']}/root-1"] * 2)),
)
plant(
    ALL,
    "mcp-command-absolute",
    *(
        edits_call(NEW, lambda p, _, name=name: p["mcpServers"][0].update(command=name))
        for name in ("npx", "./server", "~/bin/server")
    ),
)
plant(
    ALL,
    "mcp-names-unique",
    edits_both(renames_servers),
    edits_call(RESUME, lambda params, _: params["mcpServers"].extend(params["mcpServers"])),
    edits_call(NEW, lambda params, _: params["mcpServers"].extend(params["mcpServers"][:1])),
)
plant(
    ALL,
    "config-value-offered",
    edits_option("id", value="made up"),
    edits_option("id", type="_select"),
)
plant(ALL, "config-boolean", edits_option("boolean", type="id", value="true"))
plant("early-update", "config-list-replaced", misreads(has_options, keeps_stale_option))
