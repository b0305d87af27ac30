"""Faults in updates, permissions and cancelling."""

from .planting import (
    ASK,
    ELICIT,
    contains,
    crashes,
    edits_call,
    edits_response,
    edits_result,
    error,
    intercepts,
    plant,
    replies,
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


def from_child(_, message):
    return message.get("method") == ASK and message["params"]["sessionId"].startswith("child")


def always_allow(result, _):
    result["outcome"] = {"outcome": "selected", "optionId": "allow"}


def cancels_child(params, proxy):
    proxy.to_agent({"jsonrpc": "2.0", "method": "session/cancel", "params": proxy.state["child"]})


def notes_child(proxy, message):
    proxy.state["child"] = {"sessionId": message["params"]["update"]["sessionId"]}
    proxy.to_client(message)


for requirement, fault in {
    "permission-answered": replies(f'"{ASK}"', error=error(-32603)),
    "permission-option-offered": edits_result(ASK, always_allow),
    "permission-concurrent": replies(
        lambda _, m: m.get("method") == ASK and contains(m, "2 of 2"), error=error(-32603)
    ),
    "subagent-permission": replies(from_child, error=error(-32002)),
}.items():
    plant("permissions", requirement, fault)

for requirement, fault in {
    "cancel-permission": edits_result(ASK, always_allow),
    "cancel-session": sets("session/cancel", sessionId="made up"),
    "cancel-late-updates": crashes('"status": "failed"'),
    "cancel-internal": edits_response(
        ELICIT, lambda message, _: message.update(error=error(-32603))
    ),
    "subagent-restricted": intercepts("subagent_update", notes_child)
    | edits_call("session/cancel", cancels_child),
}.items():
    plant("cancel", requirement, fault)
