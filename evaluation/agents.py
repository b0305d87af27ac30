"""The agents under test: how each runs one turn, and what it saves of a session.

Each has its default settings, and may use its tools unasked, as pi always does.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evaluation.sandbox import NPM, Sandbox


@dataclass(frozen=True)
class Model:
    id: str
    """As nod spells it: `provider/id`, or the id alone with `NOD_BASE_URL`."""
    environ: dict[str, str]
    """Its key, and `NOD_BASE_URL` if it has one."""


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int
    """Cached ones included."""
    output_tokens: int


class Nod:
    name = "nod"
    sessions = ".nod/sessions/*/*.jsonl"

    def set_up(self, sandbox: Sandbox, model: Model) -> dict[str, str]:
        return model.environ

    def command(self, model: Model, prompt: str, *, is_first: bool) -> list[str]:
        allowed = [f"--allow={tool}" for tool in ("edit", "write", "bash", "run_code")]
        flags = ["--model", model.id, *allowed, *([] if is_first else ["--continue"])]
        return [sys.executable, "-m", "nod", "ask", *flags, prompt]

    def replies(self, entries: list[dict]) -> Iterator[Reply]:
        if entries[0]["data"].get("parent"):
            return  # A child's tokens are in its parent's record too.
        text = ""
        for entry in entries:
            if usage := entry["data"].get("usage"):
                text = entry["data"].get("text", text)
                output = usage.get("output_tokens", 0)
                yield Reply(text, sum(usage.values()) - output, output)


class Pi:
    name = "pi"
    sessions = ".pi/agent/sessions/*/*.jsonl"

    def set_up(self, sandbox: Sandbox, model: Model) -> dict[str, str]:
        if url := model.environ.get("NOD_BASE_URL"):
            row = {
                "baseUrl": url,
                "api": "openai-completions",
                "apiKey": "$NOD_API_KEY" if "NOD_API_KEY" in model.environ else "none",
                "models": [{"id": model.id}],
                "compat": {"supportsDeveloperRole": False},
            }
            path = sandbox.home / ".pi/agent/models.json"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps({"providers": {"custom": row}}))
        return model.environ | {"PI_OFFLINE": "1"}

    def command(self, model: Model, prompt: str, *, is_first: bool) -> list[str]:
        is_custom = "NOD_BASE_URL" in model.environ
        provider, id_ = ("custom", model.id) if is_custom else model.id.split("/", 1)
        flags = ["--provider", {"gemini": "google"}.get(provider, provider), "--model", id_]
        flags += [] if is_first else ["--continue"]
        return [f"{NPM}/node_modules/.bin/pi", *flags, "--print", prompt]

    def replies(self, entries: list[dict]) -> Iterator[Reply]:
        for entry in entries:
            if (message := entry.get("message", {})).get("role") == "assistant":
                text = "".join(part.get("text", "") for part in message["content"])
                usage = message["usage"]
                read = usage["input"] + usage["cacheRead"] + usage["cacheWrite"]
                yield Reply(text, read, usage["output"])


Agent = Nod | Pi
AGENTS: dict[str, Agent] = {agent.name: agent for agent in (Nod(), Pi())}


def read_entries(path: Path) -> list[dict]:
    """An agent that was stopped may have left half a line."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]
