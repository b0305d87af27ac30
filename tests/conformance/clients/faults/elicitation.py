"""Faults in forms and URLs."""

from .planting import ELICIT, crashes, error, hears, plant, replies, results


def prefetches(params):
    import socket

    if url := params.get("url"):
        socket.create_connection(("127.0.0.1", int(url.split(":")[2].strip("/")))).close()


def content(change):
    return results(ELICIT, lambda result, _: "content" in result and change(result["content"]))


def completed_twice(tamper, message):
    id_ = message.get("method") == "elicitation/complete" and message["params"]["elicitationId"]
    was_completed, tamper.memory["completed"] = (
        tamper.memory.get("completed"),
        id_ or tamper.memory.get("completed"),
    )
    return id_ and id_ == was_completed


for requirement, fault in {
    "elicitation-form": replies('"mode": "form"', error=error(-32602)),
    "elicitation-content": content(lambda fields: fields.update(count="5")),
    "elicitation-defaults": content(lambda fields: fields.pop("ratio")),
    "elicitation-id-opaque": replies("not/a uuid", error=error(-32602)),
    "elicitation-unknown-id": crashes("never-announced"),
    "elicitation-finished-id": crashes(completed_twice),
    "elicitation-no-prefetch": hears(ELICIT, prefetches),
}.items():
    plant("elicitation", requirement, fault)
