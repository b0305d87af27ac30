"""Faults in updates and in cancelling."""

from .planting import (
    ELICIT,
    cancels_on,
    contains,
    crashes,
    edits_call,
    edits_response,
    error,
    fails_after,
    intercepts,
    plant,
    plant_each,
    sets,
)

for requirement, text in {
    "update-messages": "agent_thought_chunk",
    "update-content": "audio/wav",
    "update-tool-calls": '"oldText": null',
    "update-plan": '"sessionUpdate": "plan"',
    "update-commands": "available_commands_update",
    "update-config": "config_option_update",
    "update-session-info": '"title": null',
    "update-usage": "usage_update",
    "update-named-plans": "plan_update",
    "update-unknown-plan": "never-announced",
    "update-notices": '"notice"',
    "update-compaction": "compaction_summary_chunk",
    "subagent-updates": "session_message_chunk",
}.items():
    plant("updates", requirement, crashes(text))


plant_each(
    "updates",
    {"update-unknown-plan": [cancels_on("never-announced"), fails_after("never-announced")]},
)


def has_seen_both(proxy, message):
    kinds = {kind for kind in ("usage_update", "session_info_update") if contains(message, kind)}
    proxy.state["kinds"] = proxy.state.get("kinds", set()) | kinds
    return len(proxy.state["kinds"]) == 2


plant("updates", "transport-stays", crashes(has_seen_both))


def cancels_child(params, proxy):
    proxy.to_agent({"jsonrpc": "2.0", "method": "session/cancel", "params": proxy.state["child"]})


def notes_child(proxy, message):
    proxy.state["child"] = {"sessionId": message["params"]["update"]["sessionId"]}
    proxy.to_client(message)


plant_each(
    "cancel",
    {
        "cancel-session": sets("session/cancel", sessionId="made up"),
        "cancel-late-updates": crashes('"status": "failed"'),
        "cancel-internal": edits_response(
            ELICIT, lambda message, _: message.update(error=error(-32603))
        ),
        "subagent-restricted": intercepts("subagent_update", notes_child)
        | edits_call("session/cancel", cancels_child),
    },
)
