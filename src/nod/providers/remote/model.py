"""A model behind HTTP, in any of the wire formats."""

import math
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import anyio

from nod.base.errors import ungrouped
from nod.providers.auth.provider import Endpoint, Provider
from nod.providers.errors.api_error import MAX_ERROR_BODY_BYTES, ApiError, reworded
from nod.providers.formats import WIRE_FORMATS, ModelTarget
from nod.providers.model import LanguageModel, ModelError, Reply, Request, Show
from nod.providers.quirks import QuirkLearner
from nod.providers.registry.model_rows import model_row
from nod.providers.remote.body import BodyEncoder, HeadCache
from nod.providers.remote.context_window import ContextWindow
from nod.providers.remote.required_call import reply_with_call
from nod.providers.remote.sse import MAX_EVENT_BYTES, read_stream
from nod.providers.remote.table_lookup import TableLookup
from nod_protocol.record import Code, Usage

if TYPE_CHECKING:
    from nod.providers.transport.exchange import HttpExchange

DEFAULT_MAX_TOOLS = 128
MAX_SMALL_MODEL_PARAMETERS = 2_000_000_000
IDLE_SECONDS = 300
_MAX_REPLY_IDLE_PERIODS = 12


class RemoteModel(LanguageModel):
    def __init__(self, id_: str, name: str, provider: Provider) -> None:
        """`id_` is as the user spelled it, and `name` as the provider knows it."""
        row = provider.row
        known = model_row(provider.name, row, name)
        self.id = id_
        self.context_window = known.window or self.context_window
        self.max_tools = row.max_tools or (None if row.format == "anthropic" else DEFAULT_MAX_TOOLS)
        self.vision = known.vision is not False
        self._small = known.small
        self.price = known.price
        self._table = TableLookup(provider, name)
        self._window = ContextWindow(provider, name, known.window, self._table)
        self._provider = provider
        self._idle_seconds = row.idle_seconds or IDLE_SECONDS
        target = ModelTarget(
            id=id_,
            provider=provider.name,
            model=name,
            max_output_tokens=known.max_output_tokens,
            options=known.options,
        )
        self._wire = WIRE_FORMATS[row.format or "chat"](target, vision=self.vision)
        self.efforts = self._wire.efforts if known.efforts is None else known.efforts
        self._learner = QuirkLearner(self._wire)
        self._heads = HeadCache()
        self._body = BodyEncoder(self._wire, self._heads)

    @property
    def full_id(self) -> str:
        return self._wire.target.full_id

    def for_child(self) -> "RemoteModel":
        """A copy that inherits the learned adaptations, so that no child repeats the errors."""
        child = copy(self)
        child._wire = copy(self._wire)
        child._learner = self._learner.for_child(child._wire)
        child._body = BodyEncoder(child._wire, self._heads)
        return child

    async def check(self) -> None:
        self._learner.start_turn()
        endpoint = self._provider.endpoint()
        headers = self._wire.headers(endpoint.key)
        if tokens := await self._window.refresh(endpoint.address, headers, self._idle_seconds):
            self.context_window = tokens
        has_few = (self._window.parameters or math.inf) <= MAX_SMALL_MODEL_PARAMETERS
        self.is_small = has_few if self._small is None else self._small
        if self.is_small and "temperature" not in (target := self._wire.target).options:
            # Ollama's default of 1 makes a small model's calls a matter of luck.
            self._wire.target = replace(target, options=target.options | {"temperature": 0})

    async def load_price(self) -> None:
        if self.price is None:
            await self._table.load(self._provider.endpoint().address)

    def cost(self, usage: Usage) -> float | None:
        listed = self._table.found
        return listed.cost(usage) if listed and self.price is None else super().cost(usage)

    async def reply(self, request: Request, show: Show) -> Reply:
        if request.required_call:
            return await reply_with_call(self.reply, request, request.required_call, show)
        endpoint = self._provider.endpoint()
        self._learner.before_request(request)
        try:
            reply = await self._send(request, show, endpoint)
            if truncation := self._window.truncation(request, reply.usage):
                window, message = truncation
                self.context_window = min(self.context_window, window)
                raise ModelError(Code.CONTEXT_LENGTH, message)
        except ApiError as api_error:
            failure = self._provider.classify_error(api_error, endpoint)
            failure = self._learner.on_error(request, api_error, failure)
            self.context_window = min(self.context_window, api_error.stated_window or 2**63)
            self.max_tools = self._wire.adaptations.max_tools or self.max_tools
            self.vision = self._wire.adaptations.vision
        except ModelError as error:
            failure = error
        else:
            reply = self._learner.on_reply(request, reply, self._body.fresh)
            small = self._window.warnings() if request.purpose == "step" else []
            return replace(reply, warnings=[*small, *map(endpoint.sanitize, reply.warnings)])
        raise reworded(failure, failure.code, endpoint.sanitize(failure.message))

    async def _send(self, request: Request, show: Show, endpoint: Endpoint) -> Reply:
        wire, idle = self._wire, self._idle_seconds
        encoder = self._body if request.purpose == "step" else BodyEncoder(wire, HeadCache())
        body = await encoder.encode(request)
        headers = {"content-type": "application/json", **wire.headers(endpoint.key)}
        connections, address = self._provider.connections, endpoint.address
        async with connections.exchange(address, wire.path, body, headers, idle) as response:
            if response.headers.get("content-encoding", "identity").lower() != "identity":
                how = f"answered {response.status} with a compressed body, which was not asked for"
                raise ModelError(Code.PROVIDER_ERROR, f"{address} {how}.")
            if not 200 <= response.status < 300:
                error_body = await response.read_up_to(MAX_ERROR_BODY_BYTES)
                raise ApiError.from_response(response.status, response.headers, error_body)
            if self.price is not None or not self._table.is_due(address):
                return await self._read(response, show)
            with ungrouped():
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._table.load, address)  # While the model writes.
                    reply = await self._read(response, show)
            return reply

    async def _read(self, response: "HttpExchange", show: Show) -> Reply:
        parser = self._wire.parser()
        if response.headers.get("content-type", "").startswith("application/json"):
            await parser.read([await response.read_up_to(MAX_EVENT_BYTES)], show)
            return parser.reply()
        seconds = self._idle_seconds * _MAX_REPLY_IDLE_PERIODS
        return await read_stream(response, parser, show, seconds)
