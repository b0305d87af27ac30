"""Features that a client may use only when the agent advertises them.

Never using a feature is no pass. A client passes by using it where it is offered, and getting to
a turn without it where it is not.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from nod_conformance.clients.audits.registry import OPENINGS, Audits, transcripts
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Line, advertises, dig, items

audits = Audits()

Use = Callable[[Line], object]


@dataclass(frozen=True)
class _Feature:
    capability: str
    is_used_by: Use


def _method(name: str) -> Use:
    return lambda call: call.method == name


def _member(field: str, kind: str) -> Use:
    return lambda call: any(dig(each, "type") == kind for each in items(call.params.get(field)))


def _opening(has: Use) -> Use:
    return lambda call: call.method in OPENINGS and has(call)


_FEATURES = {
    "auth-logout-advertised": _Feature("auth.logout", _method("logout")),
    "session-load-advertised": _Feature("loadSession", _method("session/load")),
    "session-resume-advertised": _Feature("sessionCapabilities.resume", _method("session/resume")),
    "session-close-advertised": _Feature("sessionCapabilities.close", _method("session/close")),
    "session-delete-advertised": _Feature("sessionCapabilities.delete", _method("session/delete")),
    "list-advertised": _Feature("sessionCapabilities.list", _method("session/list")),
    "session-roots-advertised": _Feature(
        "sessionCapabilities.additionalDirectories",
        _opening(lambda call: call.params.get("additionalDirectories")),
    ),
    "session-system-prompt-advertised": _Feature(
        "sessionCapabilities.systemPrompt",
        _opening(lambda call: call.params.get("systemPrompt") is not None),
    ),
    "session-system-prompt-override": _Feature(
        "sessionCapabilities.systemPrompt.mode.override",
        _opening(lambda call: dig(call.params, "systemPrompt.mode") == "override"),
    ),
    "mcp-http-advertised": _Feature("mcpCapabilities.http", _member("mcpServers", "http")),
    "mcp-sse-advertised": _Feature("mcpCapabilities.sse", _member("mcpServers", "sse")),
    "prompt-image-advertised": _Feature("promptCapabilities.image", _member("prompt", "image")),
    "prompt-audio-advertised": _Feature("promptCapabilities.audio", _member("prompt", "audio")),
    "prompt-resource-advertised": _Feature(
        "promptCapabilities.embeddedContext", _member("prompt", "resource")
    ),
}


def _respected(feature: _Feature, trials: Trials, *, omitted: bool = False) -> Iterator[Finding]:
    """With `omitted`, only an agent that states no capability counts as lacking this one."""
    use, has_refrained = None, False
    for transcript in transcripts(trials):
        if not (handshake := transcript.handshake()):
            continue
        offered = handshake[1].result["agentCapabilities"]
        uses = [call for call in transcript.calls() if feature.is_used_by(call)]
        if advertises(offered, feature.capability):
            use = use or next(iter(uses), None)
        elif omitted and offered:
            continue
        elif uses:
            how = f"The agent did not advertise {feature.capability}."
            yield judge(False, how, handshake[1], uses[0])
        elif transcript.calls("session/prompt"):
            has_refrained = True
    if use and has_refrained:
        yield judge(True, "", use)
    else:
        missing = "have a turn without" if use else "use"
        yield Finding("not_exercised", f"The client did not {missing} {feature.capability}.")


audits |= {id_: partial(_respected, feature) for id_, feature in _FEATURES.items()}


@audits.whole("init-omitted-unsupported")
def omitted_is_unsupported(trials: Trials) -> Iterator[Finding]:
    for feature in _FEATURES.values():
        found = _respected(feature, trials, omitted=True)
        yield from (finding for finding in found if finding.status != "not_exercised")
