"""Spans, as OpenTelemetry's SDK exports them. A provider is set for good, so each has a process."""

import json
import subprocess
import sys

from tests.support.model_server import HttpError, ModelServer
from tests.support.world import call

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
PROGRAM = """
import contextlib, json, nod
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export

@nod.tool
def look(word: str) -> str:
    raise ValueError(word)

@nod.tool(sensitive=True)
def pay() -> str:
    return "Paid"

defer = lambda request: nod.Approval(decision="defer")
with nod.SyncAgent(tools=[look, pay], on_permission=defer) as agent:
    session = agent.new_session()
    session.prompt("Untraced")
    printer = export.ConsoleSpanExporter(formatter=lambda span: span.to_json(None) + "\\n")
    (provider := TracerProvider()).add_span_processor(export.SimpleSpanProcessor(printer))
    trace.set_tracer_provider(provider)
    with trace.get_tracer("host").start_as_current_span("POST"), contextlib.suppress(nod.TurnError):
        session.prompt("zebra prompt")
"""


def run(world, *steps, code=PROGRAM):
    with ModelServer("Hi", *steps).serving(world):
        command = [sys.executable, "-c", code]
        done = subprocess.run(
            command, cwd=world.workspace, env=world.env, capture_output=True, text=True
        )
    assert (done.returncode, done.stderr) == (0, "")
    return sorted(map(json.loads, done.stdout.splitlines()), key=lambda span: span["start_time"])


def outline(spans, parent=None, depth=0):
    for span in spans:
        if span["parent_id"] == parent:
            error = span["attributes"].get("error.type", "")
            yield f"{'  ' * depth}{span['name']} {error}".rstrip()
            yield from outline(spans, span["context"]["span_id"], depth + 1)


def test_spans_nest_under_the_hosts_and_hold_no_text(world):
    details = {"cached_tokens": 70}
    usage = {"prompt_tokens": 100, "completion_tokens": 9, "prompt_tokens_details": details}
    spans = run(
        world,
        {"calls": [call("subagent", prompt="zebra task"), call("zebra")], "usage": usage},
        call("look", word="zebra"),
        "zebra answer",
        HttpError(400, "zebra is refused"),
    )
    assert list(outline(spans)) == [
        "POST",
        "  invoke_agent nod PROVIDER_ERROR",
        "    chat test-model",
        "    execute_tool subagent",
        "      invoke_agent child",
        "        chat test-model",
        "        execute_tool look TOOL_FAILED",
        "        chat test-model",
        "    execute_tool unknown UNKNOWN_TOOL",
        "    chat test-model PROVIDER_ERROR",
    ]
    assert "zebra" not in json.dumps(spans)
    turn, chat = (span["attributes"] for span in spans[1:3])
    assert chat == {
        "gen_ai.operation.name": "chat",
        "gen_ai.conversation.id": turn["gen_ai.conversation.id"],
        "gen_ai.provider.name": "custom",
        "gen_ai.request.model": "test-model",
        "gen_ai.response.finish_reasons": ["tool_call"],
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 9,
        "gen_ai.usage.cache_read.input_tokens": 70,
        "gen_ai.usage.cache_creation.input_tokens": 0,
        "nod.request.purpose": "step",
    }
    assert turn["gen_ai.usage.input_tokens"] == 120


def test_text_is_captured_on_request_without_secrets_and_waiting_is_no_error(world):
    world.env |= {CAPTURE: "SPAN_ONLY", "SHOP_TOKEN": "tok-8f3a9c1d77e2"}
    world.write("note", "zebra tok-8f3a9c1d77e2")
    spans = run(world, call("read", path="note"), {"text": "Paying", "calls": [call("pay")]})
    _, turn, _, read, chat, pay = (span["attributes"] for span in spans)
    assert json.loads(read["gen_ai.tool.call.arguments"]) == {"file_path": "note"}
    assert "zebra" in read["gen_ai.tool.call.result"]
    *_, prompt, asked, result = json.loads(chat["gen_ai.input.messages"])
    assert prompt == {"role": "user", "parts": [{"type": "text", "content": "zebra prompt"}]}
    assert asked["parts"][0]["id"] == result["parts"][0]["id"] == read["gen_ai.tool.call.id"]
    assert json.loads(chat["gen_ai.output.messages"])[0]["parts"][0]["content"] == "Paying"
    assert "8f3a9c1d77e2" not in json.dumps(spans)
    assert (turn["gen_ai.response.finish_reasons"], pay["nod.tool.waiting"]) == (["waiting"], True)
    assert {span["status"]["status_code"] for span in spans} == {"UNSET"}


def test_without_a_provider_nothing_is_loaded(world):
    code = """
import nod, sys
nod.ask("Hi")
assert "opentelemetry" not in sys.modules
import opentelemetry.trace
nod.ask("Hi")
assert "nod.engine.spans" not in sys.modules
"""
    assert run(world, "Again", code=code) == []
