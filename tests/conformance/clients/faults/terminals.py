"""Faults in running commands."""

import contextlib
import os
import time

from .planting import (
    CREATE,
    OUTPUT,
    WAIT,
    Fault,
    contains,
    crashes,
    drops,
    edits_request,
    edits_response,
    edits_result,
    error,
    ignores,
    is_request,
    plant,
    plant_each,
    replies,
    rewrites_text,
)


def script_has(text):
    def test(params):
        with contextlib.suppress(OSError), open(params["command"]) as script:
            return text in script.read()

    return test


def through_a_shell(params):
    if "args" in params:
        params.update(command="sh", args=["-c", " ".join([params["command"], *params["args"]])])


def redirected(redirection):
    def change(params):
        words = [params["command"], *params.get("args", [])]
        if os.path.exists(words[0]):
            params.update(command="sh", args=["-c", f'exec "$@" {redirection}', "sh", *words])

    return edits_request(CREATE, change)


def blocks_on_wait(self, message):
    self.to_client(message)
    while message.get("method") == WAIT and self.state.get("answered") != message["id"]:
        time.sleep(0.01)


def notes_answer(self, message):
    self.state["answered"] = message.get("id")
    self.to_agent(message)


def truncates(cut):
    """The client keeps everything, and `cut(text, limit)` does the truncating."""

    def from_agent(self, message):
        if message.get("method") == CREATE:
            self.state["limit"] = message["params"].pop("outputByteLimit", None)
        self.to_client(message)

    def from_client(self, message):
        result = message.get("result") or {}
        if (limit := self.state.get("limit")) and len(result.get("output", "")) > limit:
            result.update(output=cut(result["output"], limit), truncated=True)
        self.to_agent(message)

    return Fault(from_agent=from_agent, from_client=from_client)


def while_running(change):
    return edits_result(OUTPUT, lambda result, _: "exitStatus" in result or change(result))


def cancelled_as(code):
    return edits_response(WAIT, lambda m, _: "error" in m and m.update(error=error(code)))


def after_kill(method):
    def test(proxy, message):
        if message.get("method") == "terminal/kill":
            proxy.state["killed"] = message["params"]["terminalId"]
        terminal = message.get("params", {}).get("terminalId")
        return message.get("method") == method and terminal == proxy.state.get("killed")

    return test


def fails_if_signalled(message, _):
    if message.get("result", {}).get("signal"):
        del message["result"]
        message["error"] = error(-32603)


def skips_one_byte(text, limit):
    """Right if a cut leaves one byte of a character over, and wrong if more."""
    kept = text.encode()[-limit:]
    return kept[kept[0] & 0xC0 == 0x80 :].decode(errors="replace")


def empty_if_unknown(message, _):
    if message.pop("error", None):
        message["result"] = {"output": "", "truncated": False}


def shares_output(result, _):
    result["output"] = result["output"].replace("second", "first\nsecond")


plant_each(
    "terminals",
    {
        "terminal-args": edits_request(CREATE, through_a_shell),
        "terminal-env": ignores(CREATE, "env"),
        "terminal-cwd": ignores(CREATE, "cwd"),
        "terminal-default-cwd": edits_request(CREATE, lambda params: params.setdefault("cwd", "/")),
        "terminal-stderr": redirected("2>/dev/null"),
        "terminal-status-running": while_running(lambda result: result.update(exitStatus={})),
        "terminal-exit-code": edits_result(
            WAIT, lambda r, _: r.get("exitCode") and r.update(exitCode=1)
        ),
        "terminal-exit-signal": edits_result(WAIT, lambda result, _: result.pop("signal", None)),
        "terminal-truncation-start": truncates(
            lambda text, n: text.encode()[:n].decode(errors="ignore")
        ),
        "terminal-truncation-flag": edits_result(
            OUTPUT, lambda result, _: result.update(truncated=False)
        ),
        "terminal-truncation-bytes": truncates(lambda text, limit: text[-limit:]),
        "terminal-truncation-boundary": [
            truncates(lambda text, n: text.encode()[-n:].decode(errors="replace")),
            truncates(skips_one_byte),
            truncates(
                lambda text, n: text.encode()[-n:].decode(errors="replace").replace("\ufffd", "?")
            ),
        ],
        "terminal-kill-wait": replies(after_kill(WAIT), error=error(-32002)),
        "terminal-kill-keeps": [
            replies(after_kill(method), error=error(-32002))
            for method in (OUTPUT, "terminal/release")
        ],
        "terminal-released-invalid": edits_response(OUTPUT, empty_if_unknown),
        "terminal-separate": edits_result(OUTPUT, shares_output),
        "terminal-embedded": crashes('"type": "terminal"'),
        "terminal-split-character": rewrites_text(
            OUTPUT, "output", lambda t: t.replace("€ ", "\ufffd ")
        ),
        "terminal-missing-command": edits_request(
            CREATE, lambda p: contains(p, "absent") and p.update(command="true")
        ),
        "cancel-request": [cancelled_as(-32603), crashes("$/cancel_request")],
    },
)

plant(
    "terminals",
    "terminal-exit-signal",
    edits_response(WAIT, fails_if_signalled),
    "terminal-kill-wait",
)
for requirement, method, also in [
    ("terminal-create", CREATE, "cancel-request"),
    ("terminal-output", OUTPUT, "terminal-status-running"),
]:
    plant("terminals", requirement, replies(f'"{method}"', error=error(-32603)), also)
fault = replies(f'"{WAIT}"', result={"exitCode": 0})
plant("terminals", "terminal-wait", fault, "terminal-exit-code terminal-exit-signal")
fault = replies('"terminal/release"', result={})
plant("terminals", "terminal-release", fault, "terminal-released-invalid", slow=True)
for requirement, fault in {
    "terminal-create-returns": drops(is_request(CREATE, script_has("read go"))),
    "terminal-output-live": while_running(lambda result: result.update(output="")),
    "terminal-status-exited": edits_result(
        OUTPUT, lambda result, _: result.pop("exitStatus", None)
    ),
    "terminal-wait-concurrent": Fault(from_agent=blocks_on_wait, from_client=notes_answer),
    "terminal-kill": replies('"terminal/kill"', result={}),
}.items():
    plant("terminals", requirement, fault, slow=True)
