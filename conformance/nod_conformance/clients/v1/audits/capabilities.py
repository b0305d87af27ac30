"""Audits of features that a client may use only when the agent advertises them.

Never using a feature does not pass. The client must use it where it is advertised, and reach a
turn without using it where it is not.
"""

from collections.abc import Callable, Iterator
from functools import partial

from nod_conformance.clients.audits.registry import Audits, transcripts
from nod_conformance.core.agent import OPEN_METHODS
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Line, advertises, as_list, dig

audits = Audits()

CallTest = Callable[[Line], object]

Feature = tuple[str, CallTest]
"""A capability of the agent, and the test for a call that uses it."""


def _is_method(name: str) -> CallTest:
    return lambda call: call.method == name


def has_item(field: str, kind: str) -> CallTest:
    return lambda call: any(dig(each, "type") == kind for each in as_list(call.params.get(field)))


def _on_open(has: CallTest) -> CallTest:
    return lambda call: call.method in OPEN_METHODS and has(call)


FEATURES: dict[str, Feature] = {
    "auth-logout-advertised": ("auth.logout", _is_method("logout")),
    "auth-status-advertised": ("auth.status", _is_method("auth/status")),
    "session-load-advertised": ("loadSession", _is_method("session/load")),
    "session-resume-advertised": ("sessionCapabilities.resume", _is_method("session/resume")),
    "session-close-advertised": ("sessionCapabilities.close", _is_method("session/close")),
    "session-delete-advertised": ("sessionCapabilities.delete", _is_method("session/delete")),
    "session-title-advertised": ("sessionCapabilities.title", _is_method("session/set_title")),
    "list-advertised": ("sessionCapabilities.list", _is_method("session/list")),
    "session-roots-advertised": (
        "sessionCapabilities.additionalDirectories",
        _on_open(lambda call: call.params.get("additionalDirectories")),
    ),
    "session-system-prompt-advertised": (
        "sessionCapabilities.systemPrompt",
        _on_open(lambda call: call.params.get("systemPrompt") is not None),
    ),
    "session-system-prompt-override": (
        "sessionCapabilities.systemPrompt.mode.override",
        _on_open(lambda call: dig(call.params, "systemPrompt.mode") == "override"),
    ),
    "mcp-http-advertised": ("mcpCapabilities.http", has_item("mcpServers", "http")),
    "mcp-sse-advertised": ("mcpCapabilities.sse", has_item("mcpServers", "sse")),
    "prompt-image-advertised": ("promptCapabilities.image", has_item("prompt", "image")),
    "prompt-audio-advertised": ("promptCapabilities.audio", has_item("prompt", "audio")),
    "prompt-resource-advertised": (
        "promptCapabilities.embeddedContext",
        has_item("prompt", "resource"),
    ),
}


def audit_feature(feature: Feature, trials: Trials, omitted: bool = False) -> Iterator[Finding]:
    """With `omitted`, only an agent that states no capability counts as lacking this one."""
    capability, is_used_by = feature
    use, had_turn_without = None, False
    for transcript in transcripts(trials):
        if not (handshake := transcript.handshake()):
            continue
        offered = transcript.agent_capabilities()
        uses = [call for call in transcript.calls() if is_used_by(call)]
        if advertises(offered, capability):
            use = use or next(iter(uses), None)
        elif omitted and offered:
            continue
        elif uses:
            how = f"The agent did not advertise {capability}."
            yield judge(False, how, handshake[1], uses[0])
        elif transcript.calls("session/prompt"):
            had_turn_without = True
    if use and had_turn_without:
        yield judge(True, "", use)
    else:
        missing = "have a turn without" if use else "use"
        yield Finding("not_exercised", f"The client did not {missing} {capability}.")


audits |= {id_: partial(audit_feature, feature) for id_, feature in FEATURES.items()}


@audits.across_trials("init-omitted-unsupported")
def omitted_is_unsupported(trials: Trials) -> Iterator[Finding]:
    for feature in FEATURES.values():
        found = audit_feature(feature, trials, omitted=True)
        yield from (finding for finding in found if finding.status != "not_exercised")
