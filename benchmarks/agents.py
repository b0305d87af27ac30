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

PEERS_FOLDER = Path(__file__).with_name("peers")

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
    return [_part("python") / "bin/python", Path(__file__).with_name("echo_agent.py")], {}


NOD = Agent("nod", launch_nod)
ECHO = Agent("echo", launch_echo)
PEERS = ()
"""The other agents that call a model and run tools."""


def _part(name: str) -> Path:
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
