"""What is judged afterwards, from the transcripts of every scenario."""

from nod_conformance.clients.audits import (
    capabilities,
    config,
    handshake,
    messages,
    schema,
    sessions,
)
from nod_conformance.core.suite import Audit

AUDITS: dict[str, Audit] = {
    **messages.audits,
    **schema.audits,
    **handshake.audits,
    **capabilities.audits,
    **sessions.audits,
    **config.audits,
}
