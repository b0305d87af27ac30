"""Faults in forms and URLs."""

from .planting import ELICIT, crashes, edits_request, edits_result, error, plant, replies


def prefetches(params):
    import socket

    if url := params.get("url"):
        socket.create_connection(("127.0.0.1", int(url.split(":")[2].strip("/")))).close()


def content(change):
    return edits_result(ELICIT, lambda result, _: "content" in result and change(result["content"]))


def completed_twice(proxy, message):
    id_ = message.get("method") == "elicitation/complete" and message["params"]["elicitationId"]
    was_completed, proxy.state["completed"] = (
        proxy.state.get("completed"),
        id_ or proxy.state.get("completed"),
    )
    return id_ and id_ == was_completed


for requirement, fault in {
    "elicitation-form": replies('"mode": "form"', error=error(-32602)),
    "elicitation-content": content(lambda fields: fields.update(count="5")),
    "elicitation-defaults": content(lambda fields: fields.pop("ratio")),
    "elicitation-id-opaque": replies("not/a uuid", error=error(-32602)),
    "elicitation-unknown-id": crashes("never-announced"),
    "elicitation-finished-id": crashes(completed_twice),
    "elicitation-no-prefetch": edits_request(ELICIT, prefetches),
}.items():
    plant("elicitation", requirement, fault)
