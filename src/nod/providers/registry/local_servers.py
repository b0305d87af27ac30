"""The supported local model servers, with their default URLs and set-up advice."""

from typing import NamedTuple

from nod.providers.registry.base_urls import OLLAMA_PORT

OLLAMA, LLAMA_CPP, LM_STUDIO = "ollama", "llamacpp", "lmstudio"


class LocalServer(NamedTuple):
    title: str
    default_url: str
    start: str
    """The commands that make it serve a model."""
    window_advice: str
    truncates_prompts: bool
    """Whether it drops the part of a request that does not fit, instead of refusing it."""


class ServedModel(NamedTuple):
    """What a server reports about a model that it serves."""

    tokens: int
    """The context window in force."""
    kind: str
    """A key of `LOCAL_SERVERS`, or "listing" for any server that reports it in `/models`."""
    parameters: float | None = None


LOCAL_SERVERS = {
    OLLAMA: LocalServer(
        "Ollama",
        f"http://127.0.0.1:{OLLAMA_PORT}/v1",
        "`OLLAMA_CONTEXT_LENGTH=32768 ollama serve` and `ollama pull MODEL`",
        "Restart it with `OLLAMA_CONTEXT_LENGTH=32768 ollama serve`, or raise the context length "
        "in its app's settings.",
        truncates_prompts=True,
    ),
    LLAMA_CPP: LocalServer(
        "llama.cpp",
        "http://127.0.0.1:8080/v1",
        "`llama-server --jinja -c 32768 -m MODEL.gguf`",
        "Restart llama-server with `-c 32768`, or with fewer slots (`-np`).",
        truncates_prompts=False,
    ),
    LM_STUDIO: LocalServer(
        "LM Studio",
        "http://127.0.0.1:1234/v1",
        "`lms server start` and `lms load MODEL --context-length 32768`",
        "Load the model again with `lms load MODEL --context-length 32768`.",
        truncates_prompts=True,
    ),
}

HOW_TO_START = "\n".join(
    [
        "A model on this machine needs no key:",
        *(
            f"- {each.title}: {each.start}, then `nod login {name}`"
            for name, each in LOCAL_SERVERS.items()
        ),
    ]
)
