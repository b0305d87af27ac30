"""What the fork server loads before it forks a victim: modules and validators, and no state."""

import gc
import importlib
import pkgutil
import threading

from pydantic import BaseModel

_PACKAGES = (
    *("acp.server", "api", "cli.process", "config", "engine", "permissions", "providers"),
    *("record.index", "runtime", "sandbox", "snapshots", "system", "tools"),
)
_UNUSED = ("nod.tools.mcp.", "nod.tools.web.", "nod.tools.files.read.pdf_", "nod.system.httpx2")
"""Only what nod imports of these by itself is loaded, since a larger process is slower to fork."""
_MODULES = (
    *("nod.acp.extensions", "nod.cli.acp_server", "nod.tools.mcp.command"),
    *("anyio._backends._asyncio", "anyio._core._sockets", "anyio._core._streams"),
    *("encodings.utf_8_sig", "httpcore", "httpcore._backends.anyio", "httpx_sse"),
    *("pydantic.dataclasses", "pydantic_monty"),
    # Each fork imports the harness again, which needs these.
    *("argparse", "concurrent.futures.process", "tests.support.model_server"),
    *("tests.support.workspaces", "tests.crash.actions", "tests.crash.checks"),
    *("tests.crash.model", "tests.crash.service", "tests.crash.victims"),
)


def _import_all(name):
    for module in pkgutil.iter_modules(importlib.import_module(name).__path__, f"{name}."):
        if module.ispkg:
            _import_all(module.name)
        elif not module.name.startswith(_UNUSED):
            importlib.import_module(module.name)


def _build_validators(model):
    for each in model.__subclasses__():
        each.model_rebuild(raise_errors=False)
        _build_validators(each)


for _name in _PACKAGES:
    _import_all(f"nod.{_name}")
for _name in _MODULES:
    importlib.import_module(_name)
_build_validators(BaseModel)
assert threading.active_count() == 1
gc.freeze()
