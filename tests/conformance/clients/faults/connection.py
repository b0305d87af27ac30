"""Faults in the handshake and in signing in."""

import os
import subprocess
import time

from .planting import (
    NEW,
    OMITTED,
    READ,
    Fault,
    also_calls,
    contains,
    crashes,
    error,
    intercepts,
    omits,
    plant,
    replies,
    sets,
)


def pipelines(self, message):
    self.to_agent(message)
    if message.get("method") == "initialize":
        self.call(NEW, {"cwd": os.getcwd(), "mcpServers": []})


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
    return contains(message, "-32000") and "logout" in proxy.methods.values()


def terminal_method_as_agent_method(proxy, message):
    del message["result"]["authMethods"][0]["type"]
    proxy.to_client(message)


def default_to_true(proxy, message):
    message["result"]["agentCapabilities"].setdefault("loadSession", True)
    proxy.to_client(message)


for requirement, fault in {
    "init-first": also_calls("_example.org/ping", before="initialize"),
    "init-version": sets("initialize", protocolVersion=0),
    "init-version-followed": also_calls("auth/logout"),
    "init-capabilities-true": replies(f'"{READ}"', error=error(-32601)),
    "init-client-info": omits("initialize", "clientInfo"),
    "auth-method-offered": also_calls("authenticate", methodId="guessed"),
}.items():
    plant("minimal", requirement, fault)

fault = omits("initialize", "clientCapabilities")
plant("minimal", "init-capabilities-stated", fault, "extension-advertised")
plant(
    "minimal", OMITTED, intercepts("agentCapabilities", default_to_true), "session-load-advertised"
)
plant("slow-start", "init-awaited", Fault(from_client=pipelines))
plant("slow-start", "init-slow", Fault(from_client=impatient))
plant("wrong-version", "init-close-on-version", intercepts('"protocolVersion": 99', any_version))
plant("some-capabilities", "init-any-capabilities", crashes('"resume": null'))
plant("sign-in", "auth-after-logout", intercepts(refused_after_logout, tries_again))
for requirement, fault in {
    "auth-no-terminal-method": intercepts("scripted-terminal", terminal_method_as_agent_method),
    "auth-terminal-launch": Fault(start=sign_in_without_env),
    "auth-terminal-reconnect": intercepts("-32000", signs_in_on_the_side),
}.items():
    plant("terminal-sign-in", requirement, fault)
