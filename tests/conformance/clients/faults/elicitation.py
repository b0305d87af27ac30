"""Faults in forms and URLs."""

import threading

from .planting import (
    ELICIT,
    cancels_on,
    crashes,
    edits_request,
    edits_response,
    edits_result,
    error,
    fails_after,
    is_request,
    plant,
    plant_each,
    replies,
)


def prefetches(params):
    import socket

    if url := params.get("url"):
        socket.create_connection(("127.0.0.1", int(url.split(":")[2].strip("/")))).close()


def prefetches_on_answer(_, params):
    prefetches(params)


def prefetches_later(params):
    threading.Timer(0, prefetches, [params]).start()


def has_id(test):
    return is_request(ELICIT, lambda params: test(params.get("elicitationId", "")))


def content(change):
    return edits_result(ELICIT, lambda result, _: "content" in result and change(result["content"]))


def completed_twice(proxy, message):
    id_ = message.get("method") == "elicitation/complete" and message["params"]["elicitationId"]
    was_completed, proxy.state["completed"] = (
        proxy.state.get("completed"),
        id_ or proxy.state.get("completed"),
    )
    return id_ and id_ == was_completed


plant_each(
    "elicitation",
    {
        "elicitation-form": replies('"mode": "form"', error=error(-32602)),
        "elicitation-content": content(lambda fields: fields.update(count="5")),
        "elicitation-defaults": content(lambda fields: fields.pop("ratio")),
        "elicitation-id-opaque": [
            replies("not/a uuid", error=error(-32602)),
            replies(has_id(lambda id_: len(id_) > 255), error=error(-32603)),
            crashes(has_id(lambda id_: not id_.isascii())),
        ],
        "elicitation-unknown-id": [crashes("never-announced"), cancels_on("never-announced")],
        "elicitation-finished-id": [
            crashes(completed_twice),
            cancels_on(completed_twice),
            fails_after(completed_twice),
        ],
        "elicitation-no-prefetch": [
            edits_request(ELICIT, prefetches),
            edits_request(ELICIT, prefetches_later),
            edits_response(ELICIT, prefetches_on_answer),
        ],
    },
)
fault = replies("never-announced", error=error(-32602))
plant("elicitation", "elicitation-unknown-id", fault, "jsonrpc-notification-unanswered")
