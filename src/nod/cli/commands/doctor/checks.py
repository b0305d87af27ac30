"""The checks of `nod doctor`. Each warning or problem says how to fix it."""

import os
import shlex
import shutil
import sysconfig
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, suppress
from pathlib import Path

from nod.base.errors import NodError, RecordError, SessionNotFound, SettingsError, ToolError
from nod.cli.commands.doctor.agent_files import check_agent_files
from nod.cli.commands.doctor.check import Check
from nod.cli.display.formatting import format_path, plural
from nod.cli.flags import Flags
from nod.config import SettingsFiles
from nod.config.credentials import CredentialFile
from nod.config.home import default_home
from nod.config.mcp import configured_servers, passed_over
from nod.providers import Catalog, Connections, ModelError
from nod.record import Codec, FileStore
from nod.record.backends import STORE_VARIABLE, database_of, default_store
from nod.record.file_database import FileDatabase
from nod.sandbox import sandbox_problem
from nod.tools.mcp.health import check_servers
from nod.tools.schedule.store import TaskStore
from nod_protocol.settings import Settings


async def run_checks(flags: Flags) -> list[Check]:
    home, cwd = default_home(), Path.cwd()
    checks = [*_check_home(home), *await _check_saved_data(home)]
    try:
        files = SettingsFiles(home, cwd)
        settings = files.load(os.environ, flags.settings_layer(cwd))
        checks.append(Check("fine", "Settings", "They are valid."))
        checks += [Check("warning", "Settings", each) for each in files.warnings()]
    except SettingsError as error:
        rest = "Correct that, and run this again to check the rest."
        return [*checks, Check("problem", "Settings", f"{error}\n{rest}"), *_check_programs()]
    checks += check_agent_files(settings, home, cwd)
    async with aclosing(Connections()) as connections:
        catalog = Catalog(settings, home, os.environ, connections)
        checks.append(await _check_model(catalog, flags.model))
        checks += [each async for each in _check_servers(settings, catalog, home, cwd)]
    return [*checks, await _check_sandbox(settings), *_check_programs()]


def _check_home(home: Path) -> Iterator[Check]:
    nearest = next(each for each in (home, *home.parents) if os.path.exists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        fix = "Set NOD_HOME to a folder of your own."
        yield Check("problem", "Home", f"{nearest} is not a folder that nod can write in.\n{fix}")
        return
    yield Check("fine", "Home", format_path(home))
    if nearest == home and home.stat().st_mode & 0o077:
        fix = f"Run: chmod 700 {shlex.quote(str(home))}"
        yield Check("warning", "Home", f"Other users can look into it.\n{fix}")
    try:
        CredentialFile(home).read()
    except SettingsError as error:
        yield Check("problem", "Sign-ins", str(error))


async def _check_saved_data(home: Path) -> list[Check]:
    if url := os.environ.get(STORE_VARIABLE, "").strip():
        return await _check_store(home, url)
    checks = [Check("problem", "Sessions", each) for each in _record_problems(home)]
    try:
        await FileDatabase(home).check()
        problems = (await TaskStore(FileDatabase(home)).all()).unreadable
    except ToolError as error:
        fix = "If it is damaged, restore it from a backup, or move it away to start without them."
        problems = [f"{error}\nIt holds the memories and scheduled tasks. {fix}"]
    checks += [Check("problem", "Saved", each) for each in problems]
    return checks or [Check("fine", "Saved", "Sessions, memories and tasks can all be read.")]


async def _check_store(home: Path, url: str) -> list[Check]:
    """The records are not read: they are all its users', and may be many."""
    try:
        store = default_store(home, url)
        problems = (await TaskStore(database_of(store, home)).all()).unreadable
    except NodError as error:
        problems = [f"{error}\nStart the database, or correct {STORE_VARIABLE}."]
    checks = [Check("problem", "Saved", each) for each in problems]
    return checks or [Check("fine", "Saved", f"Sessions, memories and tasks are in {store}.")]


def _record_problems(home: Path) -> Iterator[str]:
    """Reads every record whole. An embedding program's own kinds of entry are not errors."""
    store, codec = FileStore(home / "sessions"), Codec(pass_unknown=True)
    for session_id in sorted(store.ids()):
        try:
            with suppress(SessionNotFound), store.reader(session_id) as file:
                if content := file.read():  # An empty file is new, or has nothing to lose.
                    codec.decode(content, file.name)
        except RecordError as error:
            yield f"{error}\nMend that line, restore the file from a backup, or delete it."
        except OSError as error:
            yield f"{error}\nMake the file readable."


async def _check_model(catalog: Catalog, given: str | None) -> Check:
    try:
        model = catalog.open(given)
        await model.check()
    except ModelError as error:
        return Check("problem", "Model", error.message)
    return Check("fine", "Model", f"{model.id}, with a window of {model.context_window:,} tokens")


async def _check_servers(
    settings: Settings, catalog: Catalog, home: Path, cwd: Path
) -> AsyncIterator[Check]:
    servers, mistakes = configured_servers(cwd, settings, home)
    for mistake in mistakes:
        yield Check("problem", "MCP", str(mistake))
    if not servers and not mistakes:
        yield Check("fine", "MCP", "No server is configured.")
    for each in passed_over(cwd, home):
        yield Check("unused", "MCP", each)
    keys = catalog.key_variables()
    environ = {name: value for name, value in os.environ.items() if name not in keys}
    for server, found in zip(
        servers, await check_servers(servers, cwd, environ, home=home), strict=True
    ):
        if found.state == "ready":
            yield Check("fine", "MCP", f"{found.name} offers {plural(len(found.tools), 'tool')}.")
        elif found.state == "failed":
            file = ".mcp.json" if server.source == "project" else format_path(home / "mcp.json")
            fix = f"Correct or remove its entry in {file}."
            yield Check("problem", "MCP", f"{found.name} failed. {found.problem}\n{fix}")
        else:
            message = f"{found.name} is {found.state}.\n{found.problem}"
            yield Check("warning" if found.state == "pending" else "unused", "MCP", message)


async def _check_sandbox(settings: Settings) -> Check:
    is_on = settings.sandbox.enabled
    if problem := await sandbox_problem():
        return Check("problem" if is_on else "warning", "Sandbox", problem)
    return Check("fine", "Sandbox", "It is on." if is_on else "It can run. --sandbox turns it on.")


def _check_programs() -> Iterator[Check]:
    path = os.environ.get("PATH", "")
    wanted = {
        "bash": (f"{path}:/bin", "Commands cannot run. Install bash."),
        "rg": (f"{path}:{sysconfig.get_path('scripts')}", "Searches fail. Install ripgrep."),
    }
    for name, (places, fix) in wanted.items():
        if found := shutil.which(name, path=places):
            yield Check("fine", "Programs", f"{name} is {format_path(found)}")
        else:
            yield Check("problem", "Programs", f"{name} is not on the PATH.\n{fix}")
    if not shutil.which("git"):
        yield Check(
            "warning", "Programs", "git is not on the PATH.\nInstall it for the model to use."
        )
