"""Infers the client's capabilities, and names those of the agent that a call needs."""

from collections.abc import Iterator
from typing import Any

from nod.acp.client.channel import PROMPT_CAPABILITIES, require_absolute
from nod_protocol.acp import v2


def client_capabilities(
    client: v2.Client, stated: v2.ClientCapabilities | None
) -> v2.ClientCapabilities:
    """Inferred from the handlers that it overrides. A field that is set in `stated` wins."""

    def handles(name: str) -> bool:
        return getattr(type(client), name) is not getattr(v2.BaseClient, name)

    stated = stated or v2.ClientCapabilities()
    if "elicitation" in stated.model_fields_set or not handles("create_elicitation"):
        return stated
    url = v2.ElicitationUrlCapabilities() if handles("complete_elicitation") else None
    modes = v2.ElicitationCapabilities(form=v2.ElicitationFormCapabilities(), url=url)
    return stated.model_copy(update={"elicitation": modes})


def required_capabilities(method: str, params: Any) -> Iterator[str]:
    """Also refuses a folder that is not absolute."""
    known = v2.METHODS.get(method)
    if known and known.capability and known.capability.startswith("capabilities."):
        yield known.capability.removeprefix("capabilities.")
    match params:
        case v2.PromptRequest(prompt=blocks):
            kinds = filter(None, (PROMPT_CAPABILITIES.get(block.type) for block in blocks))
            yield from (f"session.prompt.{kind}" for kind in kinds)
        case v2.NewSessionRequest() | v2.ResumeSessionRequest():
            for folder in (params.cwd, *(params.additional_directories or ())):
                require_absolute(folder)
            for server in params.mcp_servers or ():
                if not isinstance(server, v2.OtherMcpServer):
                    yield f"session.mcp.{server.type}"
            if params.additional_directories:
                yield "session.additionalDirectories"
            if params.system_prompt:
                yield "session.systemPrompt"
                if params.system_prompt.mode == "override":
                    yield "session.systemPrompt.mode.override"
