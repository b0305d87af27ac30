"""Spans in OpenTelemetry's GenAI conventions. `tracing.py` loads this once a provider is set."""

import os
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from opentelemetry import trace
from opentelemetry.trace import Span, SpanKind, StatusCode

from nod.base import json_text
from nod.base.errors import TurnError
from nod.base.events import Delta, TextDelta
from nod.base.redaction import redact
from nod.base.version import __version__
from nod.engine.deferrals import Deferred
from nod.engine.session import EngineSession
from nod.engine.span_messages import input_messages, output_messages, text_parts
from nod.engine.tool import Outcome
from nod.providers import LanguageModel, Reply, Request, Show
from nod.record.calls import as_repaired
from nod.record.conversation import counted
from nod.record.cost import total_cost
from nod.record.state import total_usage
from nod_protocol.record import RequestedCall, TurnEnd, Usage

_CAPTURE_VARIABLE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_PROVIDER_NAMES = {"gemini": "gcp.gemini"}

_tracer = trace.get_tracer("nod", __version__)


async def invoke_agent(
    run: Callable[..., Awaitable[TurnEnd]], session: EngineSession, *rest: Any, **named: Any
) -> TurnEnd:
    """A child's name is the model's choice of words, so it counts as content."""
    name, first = "child" if session.parent else "nod", len(session.record.entries)
    with _span(session, "invoke_agent", name) as span:
        span.set_attributes({"gen_ai.agent.name": name, **_model_attributes(session.model)})
        end = await run(session, *rest, **named)
        entries = session.record.entries[first:]
        _set_usage(span, total_usage(entries), total_cost(entries))
        span.set_attribute("gen_ai.response.finish_reasons", [end.stop_reason])
        if end.code:
            _set_error(span, end.code)
        return end


async def chat(
    run: Callable[..., Awaitable[Reply]], session: EngineSession, request: Request, show: Show
) -> Reply:
    model, began = _model_attributes(session.model), time.monotonic()
    texts: list[str] = []
    waits: list[float] = []

    async def note_and_show(delta: Delta) -> None:
        if not waits:
            waits.append(time.monotonic() - began)
        if isinstance(delta, TextDelta):
            texts.append(delta.text)
        await show(delta)

    with _span(session, "chat", model["gen_ai.request.model"], SpanKind.CLIENT) as span:
        span.set_attributes({**model, "nod.request.purpose": request.purpose})
        if request.output_schema is not None:
            span.set_attribute("gen_ai.output.type", "json")
        if captures := _captures_content(span):
            _set_json(span, "gen_ai.system_instructions", text_parts(request.system))
            _set_json(span, "gen_ai.input.messages", input_messages(request.messages))
        reply = await run(session, request, note_and_show)
        _set_usage(span, reply.usage, session.model.cost(reply.usage))
        finish = "tool_call" if reply.calls and reply.finish == "stop" else reply.finish
        span.set_attribute("gen_ai.response.finish_reasons", [finish])
        if waits:
            span.set_attribute("gen_ai.response.time_to_first_chunk", waits[0])
        if captures:
            messages = output_messages("".join(texts), reply.calls, finish)
            _set_json(span, "gen_ai.output.messages", messages)
        return reply


async def execute_tool(
    run: Callable[..., Awaitable[Outcome]],
    session: EngineSession,
    asked: RequestedCall,
    *rest: Any,
    **named: Any,
) -> Outcome:
    """A name that no tool has is the model's own text, and stays out."""
    call = as_repaired(asked)
    name = call.name if call.name in session.registry.tools else "unknown"
    with _span(session, "execute_tool", name) as span:
        span.set_attributes(
            {
                "gen_ai.tool.name": name,
                "gen_ai.tool.call.id": call.id,
                "gen_ai.tool.type": "function",
            }
        )
        if captures := _captures_content(span):
            arguments = redact(call.arguments, session.tree.secrets)
            span.set_attribute("gen_ai.tool.call.arguments", arguments)
        outcome = await run(session, asked, *rest, **named)
        if captures:
            span.set_attribute("gen_ai.tool.call.result", outcome.result.text)
        if outcome.result.code:
            _set_error(span, outcome.result.code)
        return outcome


@contextmanager
def _span(
    session: EngineSession, operation: str, subject: str, kind: SpanKind = SpanKind.INTERNAL
) -> Iterator[Span]:
    """An exception's message may quote a prompt or a result, so only its code is kept."""
    with _tracer.start_as_current_span(
        f"{operation} {subject}",
        kind=kind,
        attributes={"gen_ai.operation.name": operation, "gen_ai.conversation.id": session.id},
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield span
        except Deferred:
            span.set_attribute("nod.tool.waiting", True)
            raise
        except Exception as error:
            _set_error(span, error.code if isinstance(error, TurnError) else type(error).__name__)
            raise


def _model_attributes(model: LanguageModel) -> dict[str, str]:
    provider, slash, name = model.full_id.partition("/")
    return {
        "gen_ai.provider.name": _PROVIDER_NAMES.get(provider, provider) if slash else "custom",
        "gen_ai.request.model": name or provider,
    }


def _set_usage(span: Span, usage: Usage, cost: float | None) -> None:
    """In the conventions, input tokens include the cached ones."""
    if not counted(usage):
        return
    span.set_attributes(
        {
            "gen_ai.usage.input_tokens": counted(usage) - usage.output_tokens,
            "gen_ai.usage.output_tokens": usage.output_tokens,
            "gen_ai.usage.cache_read.input_tokens": usage.cache_read_tokens,
            "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens,
        }
    )
    if cost is not None:
        span.set_attribute("nod.usage.cost", cost)


def _set_error(span: Span, code: str) -> None:
    span.set_attribute("error.type", str(code))
    span.set_status(StatusCode.ERROR)


def _set_json(span: Span, name: str, value: object) -> None:
    span.set_attribute(name, json_text.dumps(value).decode())


def _captures_content(span: Span) -> bool:
    asked = os.environ.get(_CAPTURE_VARIABLE, "").lower()
    return span.is_recording() and asked in ("true", "span_only", "span_and_event")
