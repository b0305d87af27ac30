"""Faults in cancelling work and single items, and in requests that the agent withdraws."""

from ..planting import (
    ASK,
    ELICIT,
    Fault,
    crashes,
    drops,
    edits_call,
    edits_response,
    error,
    intercepts,
    replies,
)
from .planting import as_in_v1, is_update, misreads, misreads_update, plant, update_in

WITHDRAWAL, CANCEL = "$/cancel_request", {"cancel": {}}


def is_patch(kind, test):
    def is_match(_, message):
        return update_in(message).get("sessionUpdate") == kind and test(update_in(message))

    return is_match


def forgets_capabilities(message):
    del update_in(message)["capabilities"]


def is_announced_without(update):
    return {"title", "command"} & update.keys() and "capabilities" not in update


def fails_with(method, code):
    def fail(message, _):
        message.pop("result", None)
        message["error"] = error(code)

    return edits_response(method, fail)


def withdraws_all(proxy, message):
    proxy.to_client(message)
    for id_, request in proxy.requests.items():
        if request["method"] == ASK:
            proxy.to_client(message | {"params": {"requestId": id_}})


def answers_again(proxy, message):
    request = proxy.requests.get(message["params"]["requestId"], {})
    if request.get("method") == "_nod/ping":
        proxy.answer(request, error=error(-32800))
    proxy.to_client(message)


def closes_child(proxy, message):
    if "cancel-items" in str(message):
        proxy.call("session/close", {"sessionId": proxy.state["child"]})
    if update_in(message).get("sessionUpdate") == "subagent_update":
        proxy.state["child"] = update_in(message)["sessionId"]
    proxy.to_client(message)


for area, kind, method, field in [
    ("tool", "tool_call_update", "tool_call/cancel", "toolCallId"),
    ("terminal", "terminal_update", "terminal/cancel", "terminalId"),
    ("subagent", "subagent_update", None, None),
]:
    is_cleared = is_update(sessionUpdate=kind, capabilities=None)
    is_emptied = is_update(sessionUpdate=kind, capabilities={})
    plant(
        "controls",
        f"{area}-cancel-advertised",
        misreads_update(is_patch(kind, is_announced_without), capabilities=CANCEL),
        misreads_update(is_patch(kind, lambda update: "_meta" in update), capabilities=CANCEL),
    )
    if method:
        fault = edits_call(method, lambda p, proxy, m=method, f=field: proxy.call(m, p | {f: "0"}))
        plant("controls", f"{area}-cancel-advertised", fault)
    plant(
        "controls",
        f"{area}-cancel-revoked",
        misreads(is_cleared, forgets_capabilities),  # It takes null for absent.
        misreads(is_emptied, forgets_capabilities),  # It merges the objects.
        misreads_update(is_emptied, capabilities=CANCEL),  # It takes any object for a yes.
    )
    fault = misreads_update(is_patch(kind, lambda update: "_meta" in update), capabilities=None)
    plant("controls", f"{area}-cancel-kept", fault, slow=True)

plant("controls", "subagent-restricted", Fault(from_agent=closes_child))

as_in_v1("cancel-session")
plant("cancel", "cancel-permission", drops(WITHDRAWAL), slow=True)
plant("cancel", "cancel-permission", fails_with(ASK, -32603), replies(ASK, error=error(-32603)))
plant("cancel", "cancel-late-updates", crashes(is_update(status="cancelled")))

plant("withdrawal", "withdrawn-answered", drops(WITHDRAWAL), slow=True)
plant("withdrawal", "withdrawn-answered", replies(ASK, error=error(-32603)))
plant("withdrawal", "withdrawn-form", replies(ELICIT, error=error(-32603)))
plant("withdrawal", "withdrawn-outcome", fails_with(ASK, -32800))
for method, requirement in [(ASK, "withdrawn-response"), (ELICIT, "withdrawn-form")]:
    plant("withdrawal", requirement, *(fails_with(method, code) for code in (-32603, -32000, 499)))
plant("withdrawal", "withdrawn-only-named", intercepts(WITHDRAWAL, withdraws_all))
plant(
    "withdrawal",
    "withdrawn-too-late",
    intercepts(WITHDRAWAL, answers_again),
    also="jsonrpc-one-response",
)
plant("withdrawal", "withdrawn-unknown-id", crashes("never-sent"))
