"""The agents under measurement, and how each is pointed at the loopback model."""

import json
import os
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.driver import Command

WINDOW = 10_000_000
"""Tokens. So many that no agent has cause to summarise."""

LONGEST_REPLY = 32_000
HERE = Path(__file__).parent

Launch = tuple[Command, dict[str, str]]


@dataclass(frozen=True)
class Agent:
    name: str
    launch: Callable[[Path, str], Launch]
    """Given a home and the model's URL, writes settings, and gives a command and its variables."""
    read_tool: str = "read"
    path_argument: str = "file_path"


def nod() -> Command:
    """`nod acp`, from the environment that runs the benchmark."""
    return [Path(sys.executable).with_name("nod"), "acp"]


def launch_nod(home: Path, url: str, command: Command = (), **settings: str) -> Launch:
    providers = {"custom": {"models": {"mock": {"window": WINDOW}}}}
    _save(home / ".nod/settings.json", {"providers": providers, **settings})
    return command or nod(), {"NOD_BASE_URL": url, "NOD_MODEL": "mock"}


def launch_echo(home: Path, url: str) -> Launch:
    return [part("python") / "bin/python", HERE / "echo_agent.py"], {}


def launch_floor(home: Path, url: str) -> Launch:
    return [sys.executable, HERE / "import_floor.py"], {}


def launch_dsh(home: Path, url: str) -> Launch:
    model = {"id": "mock", "contextWindow": WINDOW, "maxTokens": LONGEST_REPLY}
    provider = {"api": "openai-completions", "baseURL": url, "apiKeyEnv": "KEY", "models": [model]}
    choice = {"provider": "mock", "model": "mock"}
    patch = [
        {"id": "llm-pi-ai", "config": {"providers": {"mock": provider}}},
        {"id": "acp", "config": choice},
        {"id": "agent-default-model", "config": choice},
        {"id": "session-telemetry-otel", "disabled": True},
    ]
    flags = ["--profile", "acp", "--patch", _save(home / "patch.yml", patch)]
    env = {"DSH_HOME": str(home / "dsh"), "DSH_TELEMETRY_DISABLED": "1", "KEY": "none"}
    return [part("dsh") / "bin/dsh", *flags], env


def launch_opencode(home: Path, url: str) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": url, "apiKey": "none"},
        "models": {"mock": {"limit": {"context": WINDOW, "output": LONGEST_REPLY}}},
    }
    settings = {"provider": {"mock": provider}, "model": "mock/mock", "share": "disabled"}
    _save(home / ".config/opencode/opencode.json", settings)
    unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    env = {"OPENCODE_PURE": "1", **{f"OPENCODE_DISABLE_{name}": "1" for name in unwanted}}
    return [part("opencode") / "node_modules/.bin/opencode", "acp"], env


def launch_deepagents(home: Path, url: str) -> Launch:
    script = HERE / "peers/deepagents_agent.py"
    env = {"LANGSMITH_TRACING": "false"}
    return [part("deepagents") / "bin/python", script, url, str(WINDOW)], env


NOD = Agent("nod", launch_nod)
ECHO = Agent("echo", launch_echo)
FLOOR = Agent("floor", launch_floor)
PEERS = (
    Agent("dsh", launch_dsh),
    Agent("opencode", launch_opencode, path_argument="filePath"),
    Agent("deepagents", launch_deepagents, read_tool="read_file"),
)
"""The other agents that call a model and run tools."""


def part(name: str) -> Path:
    """Where `scripts/interop.sh` has installed an outside program."""
    folder = os.environ.get(f"INTEROP_{name.upper()}")
    if not folder or [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        sys.exit("Other agents run only in isolation. Use `make bench`, or give `--agents nod`.")
    if not Path(folder, "installed").exists():
        sys.exit(f"A part is missing. Run `scripts/interop.sh --install {name}`.")
    return Path(folder)


def _save(path: Path, settings: object) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))
    return path
