"""The ways to plant a fault, each as changes to the methods of `Tamper`."""

import json
import os


class Fault:
    def __init__(self, **methods):
        self.methods, self.scenarios, self.also, self.is_slow = methods, (), set(), False

    def __or__(self, other):
        return Fault(**self.methods, **other.methods)


FAULTS = {}


def plant(scenarios, requirement, fault, also="", *, slow=False):
    """`also` is what the same fault breaks besides. `slow` makes the kit wait out its patience."""
    fault.scenarios, fault.also, fault.is_slow = scenarios.split(), set(also.split()), slow
    FAULTS[requirement] = fault


def error(code):
    return {"code": code, "message": "No."}


def has(message, text):
    return text in json.dumps(message, ensure_ascii=False)


def sends(method, change):
    """`change(params, tamper)` edits the client's calls of a method."""

    def outward(self, message):
        if message.get("method") == method:
            change(message["params"], self)
        self.to_agent(message)

    return Fault(outward=outward)


def sets(method, **fields):
    return sends(method, lambda params, _: params.update(fields))


def omits(method, field):
    return sends(method, lambda params, _: params.pop(field, None))


def adds(method, field, item):
    return sends(method, lambda params, _: params[field].append(item))


def also_calls(method, before="session/prompt", envelope=(), **params):
    def call(seen, tamper):
        session = {"sessionId": tamper.memory.get("sessionId"), "cwd": os.getcwd()}
        filled = {key: session[key] if value is ... else value for key, value in params.items()}
        tamper.call(method, filled, **dict(envelope))

    return sends(before, call)


def answers(method, change):
    """`change(message, request_params)` edits the client's answers to a method."""

    def outward(self, message):
        if (request := self.request_of(message)).get("method") == method:
            change(message, request["params"])
        self.to_agent(message)

    return Fault(outward=outward)


def results(method, change):
    return answers(method, lambda m, params: "result" in m and change(m["result"], params))


def hears(method, change):
    """`change(params)` edits what the client is asked."""

    def inward(self, message):
        if message.get("method") == method:
            change(message["params"])
        self.to_client(message)

    return Fault(inward=inward)


def ignores(method, field):
    return hears(method, lambda params: params.pop(field, None))


def upon(test, action):
    """`action(tamper, message)` takes the place of delivery. A string tests for that text."""

    def inward(self, message):
        if has(message, test) if isinstance(test, str) else test(self, message):
            action(self, message)
        else:
            self.to_client(message)

    return Fault(inward=inward)


def crashes(test):
    return upon(test, lambda tamper, _: tamper.crash())


def replies(test, **outcome):
    return upon(test, lambda tamper, message: tamper.answer(message, **outcome))


def drops(test):
    return upon(test, lambda *_: None)


def asks(method, test):
    return lambda _, message: message.get("method") == method and test(message["params"])


def second(test):
    def is_second(tamper, message):
        tamper.memory["seen"] = tamper.memory.get("seen", 0) + has(message, test)
        return has(message, test) and tamper.memory["seen"] > 1

    return is_second


def encodes(encode):
    return Fault(encode=lambda _, message: encode(message))


def line(message, **options):
    return json.dumps(message, ensure_ascii=False, **options) + "\n"


def rewrites_text(method, field, change):
    edit = results if method != "fs/write_text_file" else hears
    return edit(method, lambda value, *_: value.update({field: change(value[field])}))


def with_id(id_):
    return also_calls("_example.org/ping", envelope={"id": id_})


READ, WRITE, OUTPUT = "fs/read_text_file", "fs/write_text_file", "terminal/output"
CREATE, WAIT, ASK = "terminal/create", "terminal/wait_for_exit", "session/request_permission"
NEW, LOAD, RESUME, LIST = "session/new", "session/load", "session/resume", "session/list"
PROMPT, OPTION, ELICIT = "session/prompt", "session/set_config_option", "elicitation/create"
ALL, OMITTED = "all-capabilities", "init-omitted-unsupported"
