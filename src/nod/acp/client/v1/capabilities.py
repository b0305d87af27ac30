"""Infers the client's capabilities, and names those of the agent that a call needs."""

from collections.abc import Iterator
from typing import Any

from nod.acp.client.channel import PROMPT_CAPABILITIES
from nod_protocol.acp import v1

_TERMINAL_HANDLERS = (
    "create_terminal",
    "terminal_output",
    "wait_for_terminal_exit",
    "kill_terminal",
    "release_terminal",
)


def client_capabilities(
    client: v1.Client, stated: v1.ClientCapabilities | None, *, files: bool, terminals: bool
) -> v1.ClientCapabilities:
    """Inferred from the handlers that it overrides. A field that is set in `stated` wins."""

    def handles(name: str) -> bool:
        return getattr(type(client), name) is not getattr(v1.BaseClient, name)

    elicitation = v1.ElicitationCapabilities(
        form=v1.ElicitationFormCapabilities(),
        url=v1.ElicitationUrlCapabilities() if handles("complete_elicitation") else None,
    )
    found = v1.ClientCapabilities(
        fs=v1.FileSystemCapabilities(
            read_text_file=files or handles("read_text_file"),
            write_text_file=files or handles("write_text_file"),
        ),
        terminal=terminals or all(map(handles, _TERMINAL_HANDLERS)),
        elicitation=elicitation if handles("create_elicitation") else None,
    )
    if stated is None:
        return found
    return found.model_copy(update={key: getattr(stated, key) for key in stated.model_fields_set})


def required_capabilities(method: str, params: Any) -> Iterator[str]:
    if (known := v1.METHODS.get(method)) and known.capability:
        yield known.capability.removeprefix("agentCapabilities.")
    match params:
        case v1.PromptRequest(prompt=blocks):
            kinds = filter(None, (PROMPT_CAPABILITIES.get(block.type) for block in blocks))
            yield from (f"promptCapabilities.{kind}" for kind in kinds)
        case v1.NewSessionRequest() | v1.LoadSessionRequest() | v1.ResumeSessionRequest():
            for server in params.mcp_servers or ():
                if not isinstance(server, v1.McpServerStdio):
                    yield f"mcpCapabilities.{server.type}"
            if params.additional_directories:
                yield "sessionCapabilities.additionalDirectories"
            if params.system_prompt:
                yield "sessionCapabilities.systemPrompt"
                if params.system_prompt.mode == "override":
                    yield "sessionCapabilities.systemPrompt.mode.override"
