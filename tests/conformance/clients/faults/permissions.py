"""Faults in answering permission requests."""

from .planting import (
    ASK,
    Fault,
    contains,
    crashes,
    drops,
    edits_call,
    edits_response,
    edits_result,
    error,
    is_request,
    plant,
    plant_each,
    replies,
)


def selected(id_):
    return {"outcome": "selected", "optionId": id_}


def chooses(choose):
    """`choose(ids, outcome)` replaces the outcome that a sound client gives."""

    def change(result, params):
        ids = [option["optionId"] for option in params["options"]]
        result["outcome"] = choose(ids, result["outcome"])

    return edits_result(ASK, change)


def edits_id(change):
    return chooses(lambda _, outcome: selected(change(outcome["optionId"])))


def from_child(proxy, message):
    is_asking = message.get("method") == ASK
    return is_asking and message["params"]["sessionId"] != proxy.state["sessionId"]


def has_title(words):
    return is_request(ASK, lambda params: words in params["toolCall"]["title"])


def fails_when_cancelled(message, _):
    del message["result"]
    message["error"] = error(-32800)


def allows_the_second(result, params):
    if "too" in params["toolCall"]["title"]:
        result["outcome"] = selected("allow")


def without_terminals(fault):
    return fault | edits_call("initialize", lambda p, _: p["clientCapabilities"].pop("terminal"))


def forgets_cancelled(self, message):
    if message.get("method") == "initialize":
        del message["params"]["clientCapabilities"]["terminal"]
    if not contains(message, '"code": -32800'):
        self.to_agent(message)


CANCELLED = {"outcome": "cancelled"}
plant_each(
    "permissions",
    {
        "permission-answered": replies(f'"{ASK}"', error=error(-32603)),
        "permission-option-offered": [
            edits_id(str.strip),
            edits_id(lambda id_: id_.replace("É", "?")),
        ],
        "permission-choice": [
            chooses(lambda ids, _: selected(ids[0])),
            chooses(lambda ids, _: selected(ids[-1])),
            chooses(lambda ids, _: selected(ids[1])),
            chooses(lambda ids, _: selected("allow") if "allow" in ids else CANCELLED),
            chooses(lambda ids, sound: selected("allow") if "allow" in ids else sound),
        ],
        "permission-denial": replies(has_title("Choose Reject"), result={"outcome": CANCELLED}),
        "permission-concurrent": replies(has_title("2 of 2"), error=error(-32603)),
        "subagent-permission": replies(from_child, error=error(-32002)),
    },
)
plant(
    "permissions",
    "permission-choice",
    chooses(lambda *_: selected("allow")),
    "permission-option-offered",
)

plant_each(
    "cancel",
    {
        "cancel-permission": [
            chooses(lambda *_: selected("reject")),
            edits_response(ASK, fails_when_cancelled),
            edits_result(ASK, allows_the_second),
            replies(f'"{ASK}"', error=error(-32603)),
        ]
    },
)
plant("cancel", "cancel-permission", drops(f'"{ASK}"'), slow=True)

fault = without_terminals(replies(f'"{ASK}"', error=error(-32603)))
plant("terminals", "cancel-request", fault)
plant("terminals", "cancel-request", without_terminals(crashes("$/cancel_request")))
plant("terminals", "cancel-request", Fault(from_client=forgets_cancelled), slow=True)
