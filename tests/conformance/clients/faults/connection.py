"""Faults in the handshake and in signing in."""

import os
import subprocess
import time

from .planting import (
    NEW,
    READ,
    WRITE,
    Fault,
    also_calls,
    contains,
    crashes,
    error,
    intercepts,
    omits,
    plant,
    plant_each,
    replies,
    sets,
)


def pipelines(method, after_seconds=0, **params):
    def from_client(self, message):
        self.to_agent(message)
        if message.get("method") == "initialize":
            time.sleep(after_seconds)
            id_ = {} if method.startswith("$/") else {"id": "extra"}
            self.to_agent({"jsonrpc": "2.0", **id_, "method": method, "params": params})

    return Fault(from_client=from_client)


def notifies_first(self, message):
    if message.get("method") == "initialize":
        self.to_agent({"jsonrpc": "2.0", "method": "_example.org/starting"})
    self.to_agent(message)


def skips_initialize(self, message):
    if message.get("method") == "initialize":
        self.to_client({"jsonrpc": "2.0", "id": message["id"], "result": {"protocolVersion": 1}})
    else:
        self.to_agent(message)


def authenticates_on(text):
    def authenticate(proxy, message):
        proxy.call("authenticate", {"methodId": "scripted-terminal"})
        proxy.to_client(message)

    return intercepts(text, authenticate)


def impatient(self, message):
    self.to_agent(message)
    if message.get("method") == "initialize":
        time.sleep(1.8)
        if "protocolVersion" not in self.state:
            self.crash()


def any_version(proxy, message):
    message["result"]["protocolVersion"] = 1
    proxy.to_client(message)


def sign_in_without_env(_, command):
    pipe, env = subprocess.PIPE, os.environ | {"NOD_SIGN_IN": ""}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env)


def signs_in_on_the_side(proxy, message):
    env = os.environ | {"NOD_SIGN_IN": "from the method"}
    subprocess.run([*proxy.agent.args, "--nod-sign-in", "two words"], env=env, check=True)
    proxy.call(NEW, {"cwd": os.getcwd(), "mcpServers": []}, id=message["id"])


def tries_again(proxy, message):
    proxy.call(NEW, {"cwd": os.getcwd(), "mcpServers": []}, id=message["id"])


def refused_after_logout(proxy, message):
    return contains(message, '"code": -32000') and "logout" in proxy.methods.values()


def terminal_method_as_agent_method(proxy, message):
    del message["result"]["authMethods"][0]["type"]
    proxy.to_client(message)


plant_each(
    "minimal",
    {
        "init-first": [
            also_calls("_example.org/ping", before="initialize"),
            Fault(from_client=notifies_first),
        ],
        "init-version": [sets("initialize", protocolVersion=0)],
        "init-version-followed": [
            also_calls(method) for method in ("auth/logout", "tool_call/cancel", "terminal/cancel")
        ],
        "init-capabilities-true": replies(f'"{READ}"', error=error(-32601)),
        "init-client-info": omits("initialize", "clientInfo"),
        "auth-method-offered": also_calls("authenticate", methodId="guessed"),
    },
)

fault = omits("initialize", "clientCapabilities")
plant("minimal", "init-capabilities-stated", fault, "extension-advertised")
plant("minimal", "init-first", Fault(from_client=skips_initialize), "extension-advertised")
plant_each(
    "minimal",
    {
        "init-version": [
            sets("initialize", protocolVersion="1"),
            omits("initialize", "protocolVersion"),
        ]
    },
    "schema-params",
)
for scenario, method, also in [
    ("terminals", "terminal/kill", "terminal-kill terminal-kill-keeps"),
    ("editor", WRITE, "fs-write-open-file"),
]:
    plant(scenario, "init-capabilities-true", replies(f'"{method}"', error=error(-32601)), also)
plant_each(
    "slow-start",
    {
        "init-awaited": [
            pipelines(NEW, cwd=os.getcwd(), mcpServers=[]),
            pipelines("_example.org/ping", after_seconds=0.1),
            pipelines("$/cancel_request", requestId=1),
        ]
    },
)
plant("slow-start", "init-slow", Fault(from_client=impatient))
plant("wrong-version", "init-close-on-version", intercepts('"protocolVersion": 99', any_version))
plant("some-capabilities", "init-any-capabilities", crashes('"close": null'))
plant("sign-in", "auth-after-logout", intercepts(refused_after_logout, tries_again))
plant_each(
    "terminal-sign-in",
    {
        "auth-no-terminal-method": [
            intercepts("scripted-terminal", terminal_method_as_agent_method),
            authenticates_on("scripted-terminal"),
            authenticates_on('"code": -32000'),
        ],
        "auth-terminal-launch": Fault(start=sign_in_without_env),
        "auth-terminal-reconnect": intercepts('"code": -32000', signs_in_on_the_side),
    },
)
