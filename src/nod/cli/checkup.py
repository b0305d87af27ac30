"""What `nod doctor` looks at. Whatever is not fine comes with the way to mend it."""

import os
import shlex
import shutil
import sysconfig
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nod.base.errors import SettingsError
from nod.cli.flags import Flags
from nod.cli.saved_checks import database_problems, record_problems
from nod.cli.wording import count, folder
from nod.config import load_settings, settings_warnings
from nod.config.credentials import CredentialFile
from nod.config.home import default_home
from nod.config.mcp import configured_servers
from nod.providers import Catalog, Connections, ModelError
from nod.tools.mcp.health import check_servers
from nod_protocol.settings import Settings


@dataclass(frozen=True)
class Check:
    verdict: Literal["fine", "warning", "problem"]
    topic: str
    words: str


async def examine(flags: Flags) -> list[Check]:
    home, cwd = default_home(), Path.cwd()
    checks = [*_home(home), *await _saved(home)]
    try:
        settings = load_settings(home, cwd, os.environ, flags.layer(cwd))
        checks.append(Check("fine", "Settings", "They are valid."))
        checks += [Check("warning", "Settings", each) for each in settings_warnings(home, cwd)]
    except SettingsError as error:
        rest = "Correct that, and run this again to check the model and the MCP servers."
        return [*checks, Check("problem", "Settings", f"{error}\n{rest}"), *_programs()]
    async with aclosing(Connections()) as connections:
        catalog = Catalog(settings, home, os.environ, connections)
        checks.append(await _model(catalog, flags.model))
        checks += [each async for each in _servers(settings, catalog, home, cwd)]
    return [*checks, *_programs()]


def _home(home: Path) -> Iterator[Check]:
    nearest = next(each for each in (home, *home.parents) if os.path.exists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        mend = "Set NOD_HOME to a folder of your own."
        yield Check("problem", "Home", f"{nearest} is not a folder that nod can write in.\n{mend}")
        return
    yield Check("fine", "Home", folder(home))
    if nearest == home and home.stat().st_mode & 0o077:
        mend = f"Run: chmod 700 {shlex.quote(str(home))}"
        yield Check("warning", "Home", f"Other users can look into it.\n{mend}")
    try:
        CredentialFile(home).read()
    except SettingsError as error:
        yield Check("problem", "Sign-ins", str(error))


async def _saved(home: Path) -> list[Check]:
    checks = [Check("problem", "Sessions", each) for each in record_problems(home)]
    checks += [Check("problem", "Saved", each) for each in await database_problems(home)]
    return checks or [Check("fine", "Saved", "Sessions, memories and tasks can all be read.")]


async def _model(catalog: Catalog, given: str | None) -> Check:
    try:
        model = catalog.open(given)
        await model.check()
    except ModelError as error:
        return Check("problem", "Model", error.message)
    return Check("fine", "Model", f"{model.id}, with a window of {model.context_window:,} tokens")


async def _servers(
    settings: Settings, catalog: Catalog, home: Path, cwd: Path
) -> AsyncIterator[Check]:
    servers, mistakes = configured_servers(cwd, settings, home)
    for mistake in mistakes:
        yield Check("problem", "MCP", str(mistake))
    if not servers and not mistakes:
        yield Check("fine", "MCP", "No server is configured.")
    keys = catalog.key_variables()
    environ = {name: value for name, value in os.environ.items() if name not in keys}
    for server, found in zip(servers, await check_servers(servers, cwd, environ), strict=True):
        if found.state == "ready":
            yield Check("fine", "MCP", f"{found.name} offers {count(len(found.tools), 'tool')}.")
        elif found.state == "failed":
            file = ".mcp.json" if server.source == "project" else folder(home / "mcp.json")
            mend = f"Correct or remove its entry in {file}."
            yield Check("problem", "MCP", f"{found.name} failed. {found.problem}\n{mend}")
        else:
            words = f"{found.name} is {found.state}.\n{found.problem}"
            yield Check("warning" if found.state == "pending" else "fine", "MCP", words)


def _programs() -> Iterator[Check]:
    path = os.environ.get("PATH", "")
    wanted = {
        "bash": (f"{path}:/bin", "Commands cannot run. Install bash."),
        "rg": (f"{path}:{sysconfig.get_path('scripts')}", "Searches fail. Install ripgrep."),
    }
    for name, (places, mend) in wanted.items():
        if found := shutil.which(name, path=places):
            yield Check("fine", "Programs", f"{name} is {folder(found)}")
        else:
            yield Check("problem", "Programs", f"{name} is not on the PATH.\n{mend}")
    if not shutil.which("git"):
        yield Check(
            "warning", "Programs", "git is not on the PATH.\nInstall it for the model to use."
        )
