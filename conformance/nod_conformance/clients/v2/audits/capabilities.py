"""Audits of features that a client may use only when the agent advertises them."""

from collections.abc import Iterator
from functools import partial

from nod_conformance.clients.audits.registry import Audits, transcripts
from nod_conformance.clients.v1.audits.capabilities import FEATURES, audit_feature, has_item
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.suite import CONTROL, Trials

audits = Audits()

# A call uses these features as in version 1, but their capabilities have other paths.
for _id, _capability in {
    "auth-status-advertised": "auth.status",
    "session-delete-advertised": "session.delete",
    "session-title-advertised": "session.title",
    "session-roots-advertised": "session.additionalDirectories",
    "session-system-prompt-advertised": "session.systemPrompt",
    "session-system-prompt-override": "session.systemPrompt.mode.override",
    "mcp-http-advertised": "session.mcp.http",
    "prompt-image-advertised": "session.prompt.image",
    "prompt-audio-advertised": "session.prompt.audio",
    "prompt-resource-advertised": "session.prompt.embeddedContext",
}.items():
    audits[_id] = partial(audit_feature, (_capability, FEATURES[_id][1]))

_STDIO_MCP = "session.mcp.stdio", has_item("mcpServers", "stdio")
audits["mcp-stdio-advertised"] = partial(audit_feature, _STDIO_MCP)


@audits.across_trials("session-advertised")
def sessions_advertised(trials: Trials) -> Iterator[Finding]:
    has_sessions = any(t.calls("session/prompt") for t in trials if t.scenario == CONTROL)
    for transcript in transcripts([t for t in trials if t.scenario == "no-sessions"]):
        if handshake := transcript.handshake():
            uses = [call for call in transcript.calls() if call.method.startswith("session/")]
            if uses or has_sessions:
                how = "The agent did not advertise session."
                yield judge(not uses, how, handshake[1], *uses[:1])


def _needs_auth_methods(method: str, trials: Trials) -> Iterator[Finding]:
    use, had_turn_without = None, False
    for transcript in transcripts(trials):
        for _, answer in transcript.exchanges("initialize")[:1]:
            uses = transcript.calls(method)
            if answer.result.get("authMethods"):
                use = use or next(iter(uses), None)
            elif uses:
                yield judge(False, "The agent has no authMethods.", answer, uses[0])
            elif transcript.calls("session/prompt"):
                had_turn_without = True
    if use and had_turn_without:
        yield judge(True, "", use)


audits["auth-login-advertised"] = partial(_needs_auth_methods, "auth/login")
audits["auth-logout-advertised"] = partial(_needs_auth_methods, "auth/logout")
