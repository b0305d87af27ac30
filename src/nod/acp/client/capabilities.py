"""Infers the client's capabilities, and checks calls against the agent's."""

from collections.abc import Iterator
from typing import Any

from nod.acp.client.errors import NotAdvertised
from nod.acp.extension_capabilities import has_capability, is_advertised
from nod_protocol.acp import v1
from nod_protocol.acp.extensions import ExtensionMethod

_PROMPT_KEYS = {"image": "image", "audio": "audio", "resource": "embeddedContext"}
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


class AgentCapabilities:
    """What the agent advertised in its `initialize` response."""

    def __init__(self, response: v1.InitializeResponse) -> None:
        self._wire = response.model_dump(mode="json")
        self._auth_ids = {
            each.id for each in response.auth_methods if isinstance(each, v1.AuthMethodAgent)
        }

    def check(self, method: str, params: Any) -> None:
        """Raise `NotAdvertised` if the agent did not advertise all that this call needs."""
        if isinstance(params, v1.AuthenticateRequest) and params.method_id not in self._auth_ids:
            raise NotAdvertised(method, f"a sign-in {params.method_id!r} of the agent type")
        for path in _required_capabilities(method, params):
            if not self.includes(path):
                raise NotAdvertised(method, path)

    def includes(self, wanted: str | ExtensionMethod[Any, Any]) -> bool:
        """Takes a dotted path in `agentCapabilities`, or an extension method or its name."""
        path = ("agentCapabilities", *wanted.split(".")) if isinstance(wanted, str) else None
        if path and has_capability(self._wire, path):
            return True
        is_method = not isinstance(wanted, str) or wanted.startswith("_")
        return is_method and is_advertised(self._wire, "agent", wanted)


def _required_capabilities(method: str, params: Any) -> Iterator[str]:
    if (known := v1.METHODS.get(method)) and known.capability:
        yield known.capability.removeprefix("agentCapabilities.")
    match params:
        case v1.PromptRequest(prompt=blocks):
            kinds = [_PROMPT_KEYS[block.type] for block in blocks if block.type in _PROMPT_KEYS]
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
