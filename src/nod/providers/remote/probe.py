"""Queries a server for the context window that it has in force for a model."""

import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from nod.base import json_text
from nod.providers.model import ModelError
from nod.providers.registry.local_servers import LLAMA_CPP, LM_STUDIO, OLLAMA, ServedModel
from nod.providers.transport.address import Address
from nod.providers.transport.connections import Connections

PROBE_SECONDS = 5
MAX_WINDOW_TOKENS = 10**9

_LISTING = "listing"
# vLLM and SGLang; OpenRouter and Together; Groq; Mistral.
_WINDOW_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")
_SHAPE_ERRORS = (AttributeError, LookupError, TypeError)
_UNAVAILABLE_STATUSES = (401, 429, 502, 503, 504)

_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([KMBT]?)")

_Query = Callable[[], Awaitable[Any]]
"""Returns the window and the model's size, unvalidated."""


@dataclass(frozen=True)
class WindowProbe:
    """Probes one server for one model. It sends a POST only once it knows the kind of server."""

    connections: Connections
    address: Address
    model: str
    headers: Mapping[str, str] = field(repr=False)
    load_seconds: float
    """How long the server may take to load the model, as the first request would make it do."""

    async def query(self) -> ServedModel | None:
        """None if the server reports no window. One that has none of the paths is probed once.

        Raises `ModelError` if the server falls silent or goes away while it loads the model.
        """
        kinds: dict[str, _Query] = {_LISTING: self._model_list}
        if self.address.has_known_root:
            kinds |= {OLLAMA: self._ollama, LLAMA_CPP: self._llama_cpp, LM_STUDIO: self._lm_studio}
        if (key := (self.address, self.model)) in (known := self.connections.served_windows):
            if (last := known[key]) is None:
                return None
            kinds = {last.kind: kinds[last.kind]} | kinds
        return await self._first_answer(kinds)

    async def query_listing(self) -> ServedModel | None:
        """Query only `/models`, and only once: a hosted service's list is long and stable."""
        if (key := (self.address, self.model)) in (known := self.connections.served_windows):
            return known[key]
        return await self._first_answer({_LISTING: self._model_list})

    async def _first_answer(self, kinds: Mapping[str, _Query]) -> ServedModel | None:
        served = None
        with suppress(_ServerUnavailable):
            for kind, query in kinds.items():
                with suppress(*_SHAPE_ERRORS):
                    tokens, size = await query()
                    if type(tokens) is int and 0 < tokens <= MAX_WINDOW_TOKENS:
                        served = ServedModel(tokens, kind, _parameter_count(size))
                        break
            self.connections.served_windows[self.address, self.model] = served
        return served

    async def _model_list(self) -> Any:
        listing = await self._get(self.address, "/models")
        models = listing if isinstance(listing, list) else listing["data"]
        entry = {each["id"]: each for each in models}[self.model]
        return next(filter(None, map(entry.get, _WINDOW_FIELDS)), None), None

    async def _ollama(self) -> Any:
        """Loads the model first: only then is its window listed, with this client's size."""
        root = self.address.root
        if not isinstance((await self._get(root, "/api/ps"))["models"], list):
            return None
        await self._load(root, "/api/generate", {"model": self.model, "stream": False})
        names = {self.model.lower(), f"{self.model.lower()}:latest"}
        loaded = (await self._get(root, "/api/ps"))["models"]
        model: Any = next((each for each in loaded if each["name"].lower() in names), {})
        return model["context_length"], model.get("details", {}).get("parameter_size")

    async def _llama_cpp(self) -> Any:
        """The window of one slot. In router mode, asking about a model loads it."""
        root = self.address.root
        props = await self._get(root, "/props")
        if props.get("role") == "router":
            props = await self._get(root.with_query(model=self.model), "/props", self.load_seconds)
        tokens, size = props["default_generation_settings"]["n_ctx"], None
        with suppress(*_SHAPE_ERRORS):
            models = (await self._get(self.address, "/models"))["data"]
            named = [each for each in models if each["id"] == self.model or len(models) == 1]
            size = named[0]["meta"]["n_params"]
        return tokens, size

    async def _lm_studio(self) -> Any:
        """Loads the model with a chat request, which keeps the user's set-up and auto-unloading."""
        if not (loaded := await self._lm_studio_instances()):
            prompt = {"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
            await self._load(self.address, "/chat/completions", {"model": self.model, **prompt})
            loaded = await self._lm_studio_instances()
        return loaded[0]["config"]["context_length"], loaded[0]["size"]

    async def _lm_studio_instances(self) -> list[Any]:
        """Raises `LookupError` if the server has no such model."""
        models = (await self._get(self.address.root, "/api/v1/models"))["models"]
        by_key = {
            model["key"]: [
                each | {"size": model.get("params_string")} for each in model["loaded_instances"]
            ]
            for model in models
        }
        named = [each for loaded in by_key.values() for each in loaded if each["id"] == self.model]
        return named or by_key[self.model]

    async def _get(self, address: Address, path: str, seconds: float | None = None) -> Any:
        fetch, seconds = self.connections.fetch, seconds or PROBE_SECONDS
        try:
            status, answer = await fetch(address, path, None, self.headers, seconds)
        except ModelError:
            raise _ServerUnavailable from None
        if status in _UNAVAILABLE_STATUSES:
            raise _ServerUnavailable
        return answer if status == 200 else None

    async def _load(self, address: Address, path: str, fields: dict[str, Any]) -> None:
        body = json_text.dumps(fields)
        headers = {**self.headers, "content-type": "application/json"}
        status, _ = await self.connections.fetch(address, path, body, headers, self.load_seconds)
        if status != 200:
            raise _ServerUnavailable


def _parameter_count(size: object) -> float | None:
    """Parses a number, or a size such as `352.38M` or `7B`."""
    found = _SIZE.fullmatch(str(size))
    return float(found[1]) * 1000.0 ** " KMBT".index(found[2] or " ") or None if found else None


class _ServerUnavailable(Exception):
    """The server is down, busy or lacks the model. The request itself will report that."""
