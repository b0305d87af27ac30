"""Faults in updates and in permission requests."""

import threading

from ..elicitation import prefetches
from ..planting import ASK, cancels_on, crashes, error, fails_after, intercepts, is_request, replies
from .planting import as_in_v1, is_update, plant, update_in


def fetches_icon(later):
    def fetch(proxy, message):
        (icon,) = update_in(message)["content"][0]["icons"]
        later(prefetches, {"url": icon["src"].removesuffix("icon.png")})
        proxy.to_client(message)

    return intercepts("icon.png", fetch)


def fetches_icon_on_next_message(proxy, message):
    if url := proxy.state.pop("icon", None):
        prefetches({"url": url.removesuffix("icon.png")})
    if "icon.png" in str(message):
        proxy.state["icon"] = update_in(message)["content"][0]["icons"][0]["src"]
    return False


def lacks_patch(_, message):
    shown = update_in(message).get("content")
    return isinstance(shown, list) and any("changes" in e and "patch" not in e for e in shown)


as_in_v1(
    *("update-content", "update-commands", "update-config", "update-session-info"),
    *("update-compaction", "subagent-updates"),
    *("permission-answered", "permission-option-offered", "permission-choice"),
    "subagent-permission",
)

for requirement, test in {
    "patch-messages": is_update(sessionUpdate="agent_message", content=None),
    "patch-tool-calls": is_update(status="paused"),
    "patch-first-seen": is_update(toolCallId="never-announced"),
    "patch-terminals": "terminal_output_chunk",
    "patch-plans": '"markdown"',
    "patch-usage": is_update(cost=None),
    "update-notices": is_update(severity="warning"),
    "update-unknown-values": "_nod_status",
}.items():
    plant("updates", requirement, crashes(test))

UNKNOWN_PLAN = is_update(planId="never-announced")
plant(
    "updates", "update-unknown-plan", *(f(UNKNOWN_PLAN) for f in (crashes, fails_after, cancels_on))
)
plant(
    "updates",
    "update-diffs",
    crashes('"patch": null'),
    crashes(lacks_patch),
    fails_after('"fileType": "binary"'),
)
plant(
    "updates",
    "update-icon-scheme",
    fetches_icon(lambda fetch, params: fetch(params)),
    fetches_icon(lambda fetch, params: threading.Timer(0, fetch, [params]).start()),
    crashes(fetches_icon_on_next_message),
)

for requirement, test in {
    "permission-concurrent": is_request(ASK, lambda params: "2 of 2" in params["title"]),
    "permission-no-subject": '"subject": null',
    "permission-command": '"type": "command"',
    "permission-unknown-subject": "_nod_sample",
    "permission-unknown-kind": "_nod_later",
}.items():
    plant("permissions", requirement, replies(test, error=error(-32602)))
