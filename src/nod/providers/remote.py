"""A model behind HTTP, in any of the wire formats."""

import math
from copy import copy
from dataclasses import replace

from nod.providers.access import Access, Pass
from nod.providers.body import Body, Heads
from nod.providers.learning import Learner
from nod.providers.model import LanguageModel, ModelError, Reply, Request, Show
from nod.providers.model_rows import model_row
from nod.providers.refusals import LONGEST_BODY, Refusal
from nod.providers.sse import MAX_EVENT_BYTES, read_stream
from nod.providers.window import Window
from nod.providers.wires import WIRES, Target
from nod_protocol.record import Code

DEFAULT_MAX_TOOLS = 128
MAX_SMALL_MODEL_PARAMETERS = 2_000_000_000
IDLE_SECONDS = 300
_IDLES_IN_A_REPLY = 12


class RemoteModel(LanguageModel):
    def __init__(self, id_: str, name: str, access: Access) -> None:
        """`id_` is as the user spelled it, and `name` as the provider knows it."""
        row = access.row
        known = model_row(access.name, row, name)
        self.id = id_
        self.context_window = known.window or self.context_window
        self.max_tools = row.max_tools or (None if row.format == "anthropic" else DEFAULT_MAX_TOOLS)
        self.vision = known.vision is not False
        self._small = known.small
        self._window = Window(access, name, known.window)
        self._access = access
        self._idle_seconds = row.idle_seconds or IDLE_SECONDS
        target = Target(
            id=id_,
            provider=access.name,
            model=name,
            max_output_tokens=known.max_output_tokens,
            options=known.options,
        )
        self._wire = WIRES[row.format or "chat"](target, vision=self.vision)
        self._learner = Learner(self._wire)
        self._heads = Heads()
        self._body = Body(self._wire, self._heads)

    @property
    def full_id(self) -> str:
        return self._wire.target.full_id

    def for_child(self) -> "RemoteModel":
        """It starts with what refusals have taught this one, so that no child must learn it."""
        child = copy(self)
        child._wire = copy(self._wire)
        child._learner = self._learner.for_child(child._wire)
        child._body = Body(child._wire, self._heads)
        return child

    async def check(self) -> None:
        self._learner.start_turn()
        used = self._access.find()
        headers = self._wire.headers(used.key)
        if tokens := await self._window.changed(used.address, headers, self._idle_seconds):
            self.context_window = tokens
        has_few = (self._window.parameters or math.inf) <= MAX_SMALL_MODEL_PARAMETERS
        self.is_small = has_few if self._small is None else self._small
        if self.is_small and "temperature" not in (target := self._wire.target).options:
            # Ollama's default of 1 makes a small model's calls a matter of luck.
            self._wire.target = replace(target, options=target.options | {"temperature": 0})

    async def reply(self, request: Request, show: Show) -> Reply:
        used = self._access.find()
        self._learner.before(request)
        try:
            reply = await self._ask(request, show, used)
            if truncation := self._window.truncation(request, reply.usage):
                window, message = truncation
                self.context_window = min(self.context_window, window)
                raise ModelError(Code.CONTEXT_LENGTH, message)
        except Refusal as refusal:
            failure = self._learner.refused(request, refusal, self._access.judge(refusal, used))
            self.context_window = min(self.context_window, refusal.stated_window or 2**63)
            self.max_tools = self._wire.adaptations.max_tools or self.max_tools
            self.vision = self._wire.adaptations.vision
        except ModelError as error:
            failure = error
        else:
            reply = self._learner.replied(request, reply, self._body.fresh)
            small = self._window.warnings() if request.purpose == "step" else []
            return replace(reply, warnings=[*small, *map(used.fit_for_record, reply.warnings)])
        raise type(failure)(
            failure.code,
            used.fit_for_record(failure.message),
            retries=failure.retries,
            retry_after=failure.retry_after,
            remedy=failure.remedy,
        )

    async def _ask(self, request: Request, show: Show, used: Pass) -> Reply:
        wire, reader, idle = self._wire, self._wire.reader(), self._idle_seconds
        encoder = self._body if request.purpose == "step" else Body(wire, Heads())
        body = await encoder.encode(request)
        headers = {"content-type": "application/json", **wire.headers(used.key)}
        exchange = self._access.connections.exchange(used.address, wire.path, body, headers, idle)
        async with exchange as response:
            if response.headers.get("content-encoding", "identity").lower() != "identity":
                told = f"answered {response.status} with a compressed body, which was not asked for"
                raise ModelError(Code.PROVIDER_ERROR, f"{used.address} {told}.")
            if not 200 <= response.status < 300:
                words = await response.take_start(LONGEST_BODY)
                raise Refusal.of_response(response.status, response.headers, words)
            if response.headers.get("content-type", "").startswith("application/json"):
                await reader.read([await response.take_start(MAX_EVENT_BYTES)], show)
                return reader.reply()
            return await read_stream(response, reader, show, idle * _IDLES_IN_A_REPLY)
