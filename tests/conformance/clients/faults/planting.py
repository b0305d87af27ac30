"""The ways to plant a fault, each as changes to the methods of `FaultProxy`."""

import json
import os


class Fault:
    def __init__(self, **methods):
        self.methods, self.scenarios, self.also, self.is_slow = methods, (), set(), False

    def __or__(self, other):
        return Fault(**self.methods, **other.methods)


FAULTS = {}
"""By name: `requirement` for its first fault, and then `requirement/2` and so on."""


def plant(scenarios, requirement, fault, also="", *, slow=False):
    """`also` names other requirements that the fault breaks. A `slow` fault causes a timeout."""
    fault.scenarios, fault.also, fault.is_slow = scenarios.split(), set(also.split()), slow
    count = sum(name.partition("/")[0] == requirement for name in FAULTS)
    FAULTS[f"{requirement}/{count + 1}" if count else requirement] = fault


def plant_each(scenarios, faults, also=""):
    """`faults` has one fault, or a list of different ones, for each requirement."""
    for requirement, given in faults.items():
        for fault in given if isinstance(given, list) else [given]:
            plant(scenarios, requirement, fault, also)


def error(code):
    return {"code": code, "message": "No."}


def contains(message, text):
    return text in json.dumps(message, ensure_ascii=False)


def edits_call(method, change):
    """`change(params, proxy)` edits the client's calls of a method."""

    def from_client(self, message):
        if message.get("method") == method:
            change(message["params"], self)
        self.to_agent(message)

    return Fault(from_client=from_client)


def sets(method, **fields):
    return edits_call(method, lambda params, _: params.update(fields))


def omits(method, field):
    return edits_call(method, lambda params, _: params.pop(field, None))


def adds(method, field, item):
    return edits_call(method, lambda params, _: params[field].append(item))


def also_calls(method, before="session/prompt", envelope=(), **params):
    def call(seen, proxy):
        session = {"sessionId": proxy.state.get("sessionId"), "cwd": os.getcwd()}
        filled = {key: session[key] if value is ... else value for key, value in params.items()}
        proxy.call(method, filled, **dict(envelope))

    return edits_call(before, call)


def edits_response(method, change):
    """`change(message, request_params)` edits the client's answers to a method."""

    def from_client(self, message):
        if (request := self.request_of(message)).get("method") == method:
            change(message, request["params"])
        self.to_agent(message)

    return Fault(from_client=from_client)


def edits_result(method, change):
    return edits_response(method, lambda m, params: "result" in m and change(m["result"], params))


def edits_request(method, change):
    """`change(params)` edits what the client is asked."""

    def from_agent(self, message):
        if message.get("method") == method:
            change(message["params"])
        self.to_client(message)

    return Fault(from_agent=from_agent)


def ignores(method, field):
    return edits_request(method, lambda params: params.pop(field, None))


def intercepts(test, action):
    """`action(proxy, message)` takes the place of delivery. A string tests for that text."""

    def from_agent(self, message):
        if contains(message, test) if isinstance(test, str) else test(self, message):
            action(self, message)
        else:
            self.to_client(message)

    return Fault(from_agent=from_agent)


def crashes(test):
    return intercepts(test, lambda proxy, _: proxy.crash())


def replies(test, **outcome):
    return intercepts(test, lambda proxy, message: proxy.answer(message, **outcome))


def drops(test):
    return intercepts(test, lambda *_: None)


def fails_after(test):
    """Once a message passes the test, every request gets an error."""

    def is_broken(proxy, message):
        is_cause = contains(message, test) if isinstance(test, str) else test(proxy, message)
        proxy.state["broken"] = proxy.state.get("broken") or is_cause
        return proxy.state["broken"] and "method" in message and "id" in message

    return replies(is_broken, error=error(-32603))


def cancels_on(test):
    def cancel(proxy, _):
        params = {"sessionId": proxy.state["sessionId"]}
        proxy.to_agent({"jsonrpc": "2.0", "method": "session/cancel", "params": params})

    return intercepts(test, cancel)


def is_request(method, test):
    return lambda _, message: message.get("method") == method and test(message["params"])


def second_time(test):
    def is_second(proxy, message):
        proxy.state["seen"] = proxy.state.get("seen", 0) + contains(message, test)
        return contains(message, test) and proxy.state["seen"] > 1

    return is_second


def encodes(encode):
    return Fault(encode=lambda _, message: encode(message))


def line(message, **options):
    return json.dumps(message, ensure_ascii=False, **options) + "\n"


def rewrites_text(method, field, change):
    edit = edits_result if method != "fs/write_text_file" else edits_request
    return edit(method, lambda value, *_: value.update({field: change(value[field])}))


def with_id(id_):
    return also_calls("_example.org/ping", envelope={"id": id_})


READ, WRITE, OUTPUT = "fs/read_text_file", "fs/write_text_file", "terminal/output"
CREATE, WAIT, ASK = "terminal/create", "terminal/wait_for_exit", "session/request_permission"
NEW, LOAD, RESUME, LIST = "session/new", "session/load", "session/resume", "session/list"
PROMPT, OPTION, ELICIT = "session/prompt", "session/set_config_option", "elicitation/create"
CLOSE = "session/close"
ALL, OMITTED = "all-capabilities", "init-omitted-unsupported"
