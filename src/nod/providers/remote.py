"""A model behind HTTP, in any of the wire formats."""

from copy import copy
from dataclasses import replace

from nod.providers.access import Access, Pass
from nod.providers.attachments import Attachments
from nod.providers.body import Body, Heads
from nod.providers.model import LanguageModel, ModelError, Reply, Request, Show
from nod.providers.refusals import LONGEST_BODY, Refusal
from nod.providers.sse import LARGEST_EVENT
from nod.providers.streaming import read_stream
from nod.providers.window import Window
from nod.providers.wires import WIRES, Target
from nod_protocol.record import Code
from nod_protocol.settings import ModelRow

DEFAULT_MAX_TOOLS = 128
IDLE_SECONDS = 300
_IDLES_IN_A_REPLY = 12


class RemoteModel(LanguageModel):
    def __init__(self, id_: str, name: str, access: Access) -> None:
        """`id_` is as the user spelled it, and `name` as the provider knows it."""
        row = access.row
        known = row.models.get(name, ModelRow())
        self.id = id_
        self.context_window = known.window or self.context_window
        self.max_tools = row.max_tools or (None if row.format == "anthropic" else DEFAULT_MAX_TOOLS)
        self.vision = known.vision is not False
        self._window = Window(access, name)
        self._access = access
        target = Target(
            id=id_,
            provider=access.name,
            model=name,
            max_output_tokens=known.max_output_tokens,
            options=row.options | known.options,
        )
        self._wire = WIRES[row.format or "chat"](target, Attachments(self.vision))
        self._heads = Heads()
        self._body = Body(self._wire, self._heads)

    def for_child(self) -> "RemoteModel":
        """It starts with what refusals have taught this one, so that no child must learn it."""
        child = copy(self)
        child._wire = self._wire.for_child()
        child._body = Body(child._wire, self._heads)
        return child

    async def check(self) -> None:
        used = self._access.find()
        idle = self._access.row.idle_seconds or IDLE_SECONDS
        if tokens := await self._window.changed(used.address, self._wire.headers(used.key), idle):
            self.context_window = tokens

    async def reply(self, request: Request, show: Show) -> Reply:
        used = self._access.find()
        try:
            reply = await self._ask(request, show, used)
        except Refusal as refusal:
            failure = self._learn(refusal, request, self._access.judge(refusal, used))
        except ModelError as error:
            failure = error
        else:
            self._wire.attachments.end_trial(cured=True)
            return reply
        raise ModelError(
            failure.code,
            used.fit_for_record(failure.message),
            retries=failure.retries,
            retry_after=failure.retry_after,
            remedy=failure.remedy,
        )

    async def _ask(self, request: Request, show: Show, used: Pass) -> Reply:
        wire, reader = self._wire, self._wire.reader()
        body = (self._body if request.purpose == "step" else Body(wire, Heads())).encode(request)
        headers = {"content-type": "application/json", **wire.headers(used.key)}
        idle = self._access.row.idle_seconds or IDLE_SECONDS
        exchange = self._access.connections.exchange(used.address, wire.path, body, headers, idle)
        async with exchange as response:
            if response.headers.get("content-encoding", "identity").lower() != "identity":
                told = f"answered {response.status} with a compressed body, which was not asked for"
                raise ModelError(Code.PROVIDER_ERROR, f"{used.address} {told}.")
            if not 200 <= response.status < 300:
                words = await response.take_start(LONGEST_BODY)
                raise Refusal.of_response(response.status, response.headers, words)
            if response.headers.get("content-type", "").startswith("application/json"):
                await reader.read([await response.take_start(LARGEST_EVENT)], show)
                return reader.reply()
            return await read_stream(response, reader, show, idle * _IDLES_IN_A_REPLY)

    def _learn(self, refusal: Refusal, request: Request, error: ModelError) -> ModelError:
        """Take in what a refusal tells of the model. If that changes the request, ask for a try."""
        is_too_long = error.code == Code.CONTEXT_LENGTH and refusal.status != 413
        if is_too_long:
            self.context_window = min(self.context_window, refusal.stated_window or 2**63)
        elif error.remedy or error.code == Code.PROVIDER_AUTH:
            pass
        elif (most := refusal.stated_output_limit) and most != self._wire.target.max_output_tokens:
            self._wire.target = replace(self._wire.target, max_output_tokens=most)
            return self._afresh(error)
        elif refusal.is_about_tool_schema and not self._wire.has_plain_tools:
            self._wire.has_plain_tools = True
            return self._afresh(error)
        elif refusal.is_about_signed_state and self._wire.disown(request.messages):
            return self._afresh(error)  # As after a change of key, or a summary.
        elif self._wire.attachments.blame(refusal, request.messages):
            self.vision = self._wire.attachments.vision
            return self._afresh(error)
        if not error.retries and self._wire.attachments.end_trial(cured=False):
            self._body = Body(self._wire, self._heads)
        return error

    def _afresh(self, error: ModelError) -> ModelError:
        self._body = Body(self._wire, self._heads)
        return ModelError(Code.PROVIDER_ERROR, error.message, retries=6, retry_after=0)
