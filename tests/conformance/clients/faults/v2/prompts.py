"""Faults in prompts, in their keys, and in reading the session's state."""

from ..planting import (
    ASK,
    PROMPT,
    RESUME,
    crashes,
    drops,
    edits_call,
    error,
    intercepts,
    omits,
    replies,
    sets,
)
from .planting import as_in_v1, is_update, misreads_update, plant, update_in

KEY = "idempotencyKey"


def is_answer(_, message):
    return "messageId" in message.get("result", {})


def report_idle(proxy, message):
    proxy.to_client(message)
    update = {"sessionUpdate": "state_update", "state": "idle"}
    params = {"sessionId": proxy.state["sessionId"], "update": update}
    proxy.to_client({"jsonrpc": "2.0", "method": "session/update", "params": params})


def ends_on(test):
    return intercepts(test, report_idle)


def closes_on(test):
    def close(proxy, message):
        proxy.call("session/close", {"sessionId": proxy.state["sessionId"]})
        proxy.to_client(message)

    return intercepts(test, close)


def is_idle_before_answer(proxy, message):
    return update_in(message).get("state") == "idle" and "messageId" not in proxy.state


def is_answer_before_echo(proxy, message):
    proxy.state["echoed"] = proxy.state.get("echoed") or "user_message" in str(message)
    return is_answer(proxy, message) and not proxy.state["echoed"]


def is_idle_after_two_prompts(proxy, message):
    is_steered = list(proxy.methods.values()).count(PROMPT) > 1
    return is_steered and update_in(message).get("state") == "idle"


def is_second_running(proxy, message):
    is_running = update_in(message).get("state") == "running"
    proxy.state["count"] = proxy.state.get("count", 0) + is_running
    return is_running and proxy.state["count"] == 2


def is_idle_child(proxy, message):
    is_idle = update_in(message).get("state") == "idle"
    return is_idle and message["params"]["sessionId"] != proxy.state["sessionId"]


def on_retry(change):
    return edits_call(
        PROMPT, lambda params, proxy: RESUME in proxy.methods.values() and change(params)
    )


def has_no_stop_reason(proxy, message):
    return update_in(message).get("state") == "idle" and "stopReason" not in update_in(message)


as_in_v1("prompt-needs-session")

plant(
    "minimal",
    "prompt-not-empty",
    sets(PROMPT, prompt=[]),
    sets(PROMPT, prompt=None),
    omits(PROMPT, "prompt"),
    also="schema-params",
)
plant("states", "prompt-answer-not-end", crashes(is_answer), closes_on(is_answer))
plant("late-echo", "prompt-late-echo", crashes(is_answer_before_echo))
plant("late-answer", "prompt-late-answer", drops(is_idle_before_answer), slow=True)
plant("late-answer", "prompt-late-answer", crashes(is_idle_before_answer))
plant("rejected-prompt", "prompt-rejected", drops("could not be stored"), slow=True)
plant("steer", "prompt-while-busy", drops(is_idle_after_two_prompts), slow=True)

plant(
    "minimal",
    "idempotency-key-form",
    *(sets(PROMPT, **{KEY: key}) for key in ("", "k" * 256, 7)),
    also="schema-params",
)
plant(
    "steer",
    "idempotency-key-unique",
    sets(PROMPT, **{KEY: "constant"}),
    edits_call(PROMPT, lambda params, _: params.update({KEY: params["sessionId"]})),
)
plant(
    "lost-answer",
    "idempotency-key-repeated",
    on_retry(lambda params: params.update({KEY: "a new one"})),
    on_retry(lambda params: params.update({KEY: f"{params[KEY]}-retry"})),
    on_retry(lambda params: params.pop(KEY)),
)
plant("lost-answer", "idempotency-blind-retry", omits(PROMPT, KEY))

CUSTOM = is_update(state="_nod_thinking")
plant("states", "state-repeated", ends_on(is_second_running))
plant("states", "state-requires-action", ends_on(is_update(state="requires_action")))
plant("states", "state-requires-action", replies(ASK, error=error(-32603)))
plant("states", "state-unknown", ends_on(is_update(state="unknown")))
plant(
    "states",
    "state-unrecognized",
    misreads_update(CUSTOM, state="idle"),
    crashes(CUSTOM),
    closes_on(CUSTOM),
)
plant("states", "state-of-child", ends_on(is_idle_child))
plant("held-prompt", "state-earlier-work", closes_on(is_update(stopReason="end_turn")))
plant("no-stop-reason", "state-no-stop-reason", drops(has_no_stop_reason), slow=True)
plant("failed-work", "state-failed-work", drops(is_update(stopReason="error")), slow=True)
plant("odd-stop-reason", "state-custom-stop-reason", drops("_nod_paused"), slow=True)
