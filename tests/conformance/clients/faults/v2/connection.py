"""Faults in the handshake, in signing in, and in reading the agent's capabilities."""

import copy
import os

from ..capabilities import MEDIA, SERVER, TEXT, find, has_key, is_on
from ..connection import notifies_first, pipelines
from ..planting import (
    NEW,
    PROMPT,
    Fault,
    adds,
    also_calls,
    crashes,
    edits_call,
    intercepts,
    omits,
    sets,
)
from .planting import as_in_v1, calls_on, misreads, plant

ANSWER, REFUSAL, LOGIN = '"authMethods"', '"code": -32022', "auth/login"
SUCCESS = {"protocolVersion": 2, "info": {"name": "a", "version": "1"}}
SUCCESS |= {"capabilities": {"session": {}}}


def reads_answer(change):
    return misreads(ANSWER, lambda message: change(message["result"]))


def assumes(path, test):
    """The client takes `path` as advertised if `test(capabilities)` holds."""

    def change(result):
        if test(copy.deepcopy(result["capabilities"])):
            group, key = find(result["capabilities"], path)
            group[key] = {}

    return reads_answer(change)


def ignores_refusal(message):
    del message["error"]
    message["result"] = SUCCESS


def skips_initialize(self, message):
    if message.get("method") == "initialize":
        self.to_client({"jsonrpc": "2.0", "id": message["id"], "result": SUCCESS})
    else:
        self.to_agent(message)


def goes_on(test, method, **params):
    """The client calls a method, and leaves only when that is answered."""

    def from_agent(self, message):
        if "refusal" in self.state:
            self.to_client(self.state["refusal"])
        elif test in str(message):
            self.state["refusal"] = message
            self.call(method, params)

    return Fault(from_agent=from_agent)


def as_agent_method(result):
    result["authMethods"][0]["type"] = "agent"


as_in_v1("init-slow", "auth-terminal-launch", "auth-terminal-reconnect")

first = also_calls("_example.org/ping", before="initialize")
plant("minimal", "init-first", first, Fault(from_client=notifies_first))
plant("minimal", "init-first", Fault(from_client=skips_initialize), also="extension-advertised")
plant(
    "slow-start",
    "init-awaited",
    pipelines(NEW, cwd=os.getcwd()),
    pipelines("_example.org/ping", after_seconds=0.1),
    pipelines("session/list"),
)
plant(
    "minimal",
    "init-version",
    sets("initialize", protocolVersion="2"),
    sets("initialize", protocolVersion=2.1),
    omits("initialize", "protocolVersion"),
    also="schema-params",
)
plant(
    "minimal",
    "init-version-followed",
    also_calls("session/load", sessionId=..., cwd=..., mcpServers=[]),
    also_calls("session/set_mode", sessionId=..., modeId="bold"),
    also_calls("authenticate", methodId="scripted"),
    also="extension-method-prefix",
)
plant(
    "wrong-version",
    "init-version-checked",
    reads_answer(lambda result: result.update(protocolVersion=2)),
    goes_on("authMethods", "session/list"),
    goes_on("authMethods", NEW, cwd=os.getcwd()),
    also="init-close-on-version",
)
plant("wrong-version", "init-close-on-version", intercepts(ANSWER, lambda *_: None), slow=True)
plant("refused-version", "init-refused", misreads(REFUSAL, ignores_refusal))
plant(
    "refused-version",
    "init-refused",
    goes_on("-32022", "session/list"),
    goes_on("-32022", NEW, cwd=os.getcwd()),
)
plant("some-capabilities", "init-any-capabilities", crashes('"stdio": null'))
plant(
    "no-sessions",
    "session-advertised",
    assumes("session", lambda _: True),
    calls_on('"capabilities": {}', "session/list"),
    calls_on('"capabilities": {}', "session/resume", sessionId="past", cwd=os.getcwd()),
)

for requirement, method, params in [
    ("auth-login-advertised", LOGIN, {"methodId": "scripted"}),
    ("auth-logout-advertised", "auth/logout", {}),
]:
    plant(
        "minimal",
        requirement,
        also_calls(method, before=NEW, **params),
        also_calls(method, before="session/close", **params),
    )
    # `capabilities.auth` says nothing of these two methods.
    plant("all-capabilities", requirement, calls_on('"auth": {"status": {}}', method, **params))

plant("sign-in", "auth-method-offered", sets(LOGIN, methodId="guessed"))
plant("sign-in", "auth-unknown-type", reads_answer(as_agent_method))
plant(
    "terminal-sign-in",
    "auth-no-terminal-method",
    reads_answer(as_agent_method),
    calls_on("scripted-terminal", LOGIN, methodId="scripted-terminal"),
    calls_on('"code": -32000', LOGIN, methodId="scripted-terminal"),
)

STDIO = {"type": "stdio", "name": "n", "command": "/no/such/server"}
RESOURCE = {"type": "resource", "resource": {"uri": "a:b", "text": ""}}
for requirement, fault in {
    "auth-status-advertised": also_calls("auth/status"),
    "session-title-advertised": also_calls("session/set_title", sessionId=..., title="Mine"),
    "session-delete-advertised": also_calls("session/delete", sessionId="session-past"),
    "session-roots-advertised": sets(NEW, additionalDirectories=[os.getcwd()]),
    "mcp-stdio-advertised": adds(NEW, "mcpServers", STDIO),
    "mcp-http-advertised": adds(NEW, "mcpServers", {"type": "http", **SERVER}),
    "prompt-image-advertised": adds(PROMPT, "prompt", {"type": "image", **MEDIA}),
    "prompt-audio-advertised": adds(PROMPT, "prompt", {"type": "audio", **MEDIA}),
    "prompt-resource-advertised": adds(PROMPT, "prompt", RESOURCE),
}.items():
    plant("minimal", requirement, fault)

SOME, OTHER, ONLY_ONCE = "some-capabilities", "other-capabilities", "session-system-prompt-repeated"
fault = sets(NEW, systemPrompt={"mode": "append", "content": TEXT})
plant("minimal", "session-system-prompt-advertised", fault, also=ONLY_ONCE)
fault = edits_call(NEW, lambda params, _: params.get("systemPrompt", {}).update(mode="override"))
plant(SOME, "session-system-prompt-override", fault, also=ONLY_ONCE)

S, P, M = "session.", "session.prompt.", "session.mcp."
for requirement, scenario, path, mistaken_for in [
    ("auth-status-advertised", SOME, "auth.status", S + "delete"),
    ("session-delete-advertised", OTHER, S + "delete", S + "title"),
    ("session-title-advertised", SOME, S + "title", S + "delete"),
    ("session-roots-advertised", SOME, S + "additionalDirectories", S + "delete"),
    ("session-system-prompt-advertised", OTHER, S + "systemPrompt", S + "title"),
    ("session-system-prompt-override", SOME, S + "systemPrompt.mode.override", S + "delete"),
    ("mcp-http-advertised", OTHER, M + "http", M + "stdio"),
    ("mcp-stdio-advertised", SOME, M + "stdio", M + "http"),
    ("prompt-image-advertised", OTHER, P + "image", P + "audio"),
    ("prompt-audio-advertised", SOME, P + "audio", P + "image"),
    ("prompt-resource-advertised", OTHER, P + "embeddedContext", P + "audio"),
]:
    plant(scenario, requirement, assumes(path, has_key(path)), assumes(path, is_on(mistaken_for)))
