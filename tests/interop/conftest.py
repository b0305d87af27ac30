"""The outside programs, as `scripts/interop.sh` installs them and points to them."""

import os
import site
import sysconfig
from pathlib import Path

import pytest

from tests.interop.ollama_server import serve

PARTS = {
    part: Path(folder)
    for part in ("python", "conda", "llama", "neovim", "npm", "model")
    if (folder := os.environ.get(f"INTEROP_{part.upper()}"))
}

if PARTS:
    # Last on the path, so that nod runs on its own dependencies and not on the outside copies.
    site.addsitedir(sysconfig.get_path("purelib", "venv", {"base": PARTS["python"]}))
else:
    collect_ignore_glob = ["*"]


def pytest_report_header():
    return [] if PARTS else ["tests/interop is left out: run it with `make interop`"]


@pytest.fixture(scope="session")
def outside_python():
    """An interpreter that has the packages of requirements.txt and knows nothing of nod."""
    return PARTS["python"] / "bin/python"


@pytest.fixture(scope="session")
def node():
    """Node.js, which is also on PATH for the programs below."""
    return PARTS["conda"] / "bin/node"


@pytest.fixture(scope="session")
def neovim():
    """The program `nvim`."""
    return PARTS["neovim"] / "bin/nvim"


@pytest.fixture(scope="session")
def node_modules():
    """The folder with the packages of package.json."""
    return PARTS["npm"] / "node_modules"


@pytest.fixture(scope="session")
def acpx(node_modules):
    """The command-line ACP client."""
    return node_modules / ".bin/acpx"


@pytest.fixture(scope="session")
def server_everything(node_modules):
    """The MCP project's reference server."""
    return node_modules / ".bin/mcp-server-everything"


@pytest.fixture(scope="session")
def ollama():
    """A running Ollama: `.base_url` and `.model`."""
    refusal = PARTS["model"] / "refused"
    if refusal.exists():
        pytest.skip(refusal.read_text())
    with serve(PARTS["conda"] / "bin/ollama", PARTS["model"]) as server:
        yield server


# The next four import late, because their modules need the outside packages.


@pytest.fixture(scope="session")
def official(node_modules):
    """The official schema of stable ACP v1."""
    from tests.interop.catalog import read_official

    return read_official(node_modules / "@agentclientprotocol/sdk/schema/v1/schema.json")


@pytest.fixture(scope="session")
def official_v2(node_modules):
    """The official schema of ACP v2."""
    from tests.interop.catalog import read_official

    return read_official(node_modules / "@agentclientprotocol/sdk/schema/v2/schema.json")


@pytest.fixture(scope="session")
def wire(official):
    """Checks a recorded exchange: `wire.check(tap.lines())`."""
    from tests.interop.wire import WireChecker

    return WireChecker(official)


@pytest.fixture
def tap(tmp_path_factory):
    """Records an agent's traffic: have the client start `tap.around(*command)`."""
    from tests.interop.wire import Tap

    return Tap(tmp_path_factory.mktemp("tap") / "wire.jsonl")
