"""The sandbox of one root session and its children.

Nothing runs until a command needs it, and a session that has it off imports little of it.
"""

import os
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.base.notifier import Notifier
from nod.config import Workspace
from nod.permissions.paths import SessionDirs
from nod.sandbox.environment import confined_environment
from nod.sandbox.import_path import stop_importing_from
from nod.sandbox.mounts import Access, is_within, mount_options
from nod.system.login_path import with_login_path
from nod.system.paths import resolve
from nod.system.private_files import make_private_folder
from nod.system.threads import in_thread
from nod_protocol.settings import Settings

if TYPE_CHECKING:
    from nod.sandbox.after_kill import Remember
    from nod.sandbox.git_index import GitIndexes
    from nod.sandbox.layout import Layout
    from nod.sandbox.namespaces import Namespaces
    from nod.sandbox.protection import PathProtection
    from nod.system.processes import Guarded

MAX_CLOSING_SECONDS = 5
"""How long the namespaces wait for the commands in them to be stopped in good order."""

_IF_NEEDED = (
    "If the task needs a protected path, use write or unconfined: true, which ask the user."
)
_IF_YOURS = "If you made it yourself, stop the jobs and rename it back."


class _Running(NamedTuple):
    layout: "Layout"
    protection: "PathProtection"
    namespaces: "Namespaces"
    first_plan: dict[str, Access]
    first_mount_points: set[str]
    git_indexes: "GitIndexes"
    remember: "Remember"

    def mounts(self, plan: Mapping[str, Access]) -> list[str]:
        """Options for bubblewrap, for what has changed since the namespaces were opened."""
        held = self.namespaces.mount_points()
        # What the host has mounted since, such as a disk, arrives writable.
        new: dict[str, Access] = {
            path: "protected"
            for path in sorted(held - self.first_mount_points)
            if not is_within(path, ["/dev", *self.layout.writable_folders])
            and os.path.isdir(self.namespaces.host_path(path))
        }
        new |= {
            path: access
            for path, access in plan.items()
            if path not in held or self.first_plan.get(path) != access
        }
        return mount_options(new)


@dataclass(kw_only=True, eq=False, repr=False)
class Sandbox:
    """Confines commands. Its namespaces are opened for the first one."""

    settings: Settings
    workspace: Workspace
    home: Path | None
    skills: Path | None
    """The user's, in nod's home. Commands can run their scripts."""
    data: Path
    outputs: Path
    environ: Mapping[str, str]
    tasks: BackgroundTasks
    """The root session's."""
    warn: Callable[[str, str], None]
    """Tells the user, with a title and a detail."""
    unreported: list[str] = field(default_factory=list, init=False)
    """What was set aside, until a command's result tells the model."""

    def __post_init__(self) -> None:
        self._dirs = SessionDirs.of(self.workspace, self.home, self.outputs)
        self._state: _Running | OSError | None = None
        self._is_starting = False
        self._notifier = Notifier()
        self._lock = anyio.Lock()
        self._launches: dict[object, Guarded | None] = {}
        self._is_quiet = True
        """Whether no confined process has run since the last look for new protected paths."""

    async def problem(self) -> str | None:
        """Why it cannot confine this session's commands, and how to mend that."""
        from nod.sandbox.namespaces import sandbox_problem

        if "/" in (*self._dirs.roots, *map(resolve, self.settings.sandbox.writable)):
            return "Commands could write anywhere. Name a folder other than /."
        if not all(map(self._dirs.boundary.holds, self._dirs.roots)):
            return "A link has taken the place of one of the session's folders."
        return await sandbox_problem(await with_login_path(self.environ))

    async def start(self) -> _Running:
        """The first call walks the roots, which can take seconds. Raises `OSError`."""
        if not self._is_starting and not isinstance(self._state, _Running):
            self._is_starting = True
            self.tasks.start(self._hold)
        await self._notifier.until(lambda: not self._is_starting)
        if not isinstance(self._state, _Running):
            raise OSError(f"the sandbox cannot run: {self._state or 'it has ended'}")
        return self._state

    @asynccontextmanager
    async def guarded(
        self, command: Sequence[str], *, cwd: Path, env: Mapping[str, str], **streams: Any
    ) -> AsyncIterator["Guarded"]:
        """Like `nod.system.processes.guarded`, with the program confined."""
        running = await self.start()
        layout, network = running.layout, self.settings.sandbox.network
        env = {**env, "HOME": "/tmp"} if layout.only_visible else env
        env = confined_environment(env, layout.writable_folders, network=network)
        await self.set_aside()
        async with self._lock:
            make_plan = partial(running.protection.plan, command[-1], cwd, accept=self._is_quiet)
            plan = await in_thread(make_plan)
            self._launches[launch := object()] = None
            self._is_quiet = False
        try:
            self._remember()
            hidden = [it for it in plan if plan[it] == "hidden" and is_within(it, layout.roots)]
            mounts = running.mounts(plan)
            mounts += await running.git_indexes.mounts(hidden, mounts, env)
            async with running.namespaces.guarded(
                command, mounts, cwd=cwd, env=env, **streams
            ) as run:
                self._launches[launch] = run
                yield run
        finally:
            del self._launches[launch]
            self._notifier.notify()
            await self.set_aside()

    async def set_aside(self) -> None:
        """Rename the protected paths that confined processes have made. Cannot be cancelled."""
        with anyio.CancelScope(shield=True):
            if isinstance(running := self._state, _Running) and not self._is_quiet:
                async with self._lock:
                    is_busy = running.namespaces.has_processes() or any(
                        run is None or run.process.returncode is None
                        for run in self._launches.values()
                    )
                    await self._rename_new(running.protection)
                    self._is_quiet = not is_busy
                    self._remember()

    async def accept(self, paths: Iterable[str] | None = None) -> None:
        """Keep what an approved action made while a confined job ran: at `paths`, or anywhere."""
        if isinstance(self._state, _Running) and not self._is_quiet:
            await in_thread(self._state.protection.accept, paths)
            self._remember()

    def _remember(self) -> None:
        """Keep the baseline where it outlasts a kill of nod."""
        if isinstance(running := self._state, _Running):
            running.remember(None if self._is_quiet else running.protection.baseline)

    async def _rename_new(self, protection: "PathProtection") -> None:
        if not self._is_quiet and (told := await in_thread(protection.set_aside)):
            self.unreported += [*told, _IF_NEEDED]
            title = "A protected path was changed while a confined command ran."
            self.warn(title, " ".join([*told, _IF_YOURS]))

    async def _hold(self) -> None:
        """Keep the namespaces until the session closes."""
        from nod.sandbox.layout import Layout
        from nod.sandbox.protection import PathProtection

        self._state = None
        try:
            environ = await with_login_path(self.environ)
            layout = Layout(
                self.settings, self.workspace, self._dirs, self.data, environ, self.skills
            )
            stop_importing_from(layout.is_writable)
            with closing(PathProtection(layout)) as protection:
                make_private_folder(self.outputs)
                with suppress(OSError):  # So that a skill that is installed later shows too.
                    for folder in layout.skills:
                        make_private_folder(Path(folder))
                await in_thread(layout.search_elsewhere, abandon_on_cancel=True)
                make_plan = partial(protection.plan, "", self.workspace.cwd, accept=True)
                plan = await in_thread(make_plan, abandon_on_cancel=True)
                try:
                    await self._hold_namespaces(layout, protection, plan, environ)
                finally:
                    with anyio.CancelScope(shield=True):
                        await self._rename_new(protection)
        except OSError as error:
            self._state = error
        finally:
            self._is_starting, self._is_quiet = False, True
            self._notifier.notify()

    async def _hold_namespaces(
        self,
        layout: "Layout",
        protection: "PathProtection",
        plan: dict[str, Access],
        environ: Mapping[str, str],
    ) -> None:
        from nod.sandbox.after_kill import guard_against_kill
        from nod.sandbox.git_index import GitIndexes
        from nod.sandbox.namespaces import open_namespaces

        path, network = environ.get("PATH", os.defpath), self.settings.sandbox.network
        plan, shows_all = layout.only_visible or plan, not layout.only_visible
        async with open_namespaces(plan, path, network=network, shows_all=shows_all) as inside:
            with guard_against_kill(layout, inside.proc_fd) as remember:
                held, indexes = inside.mount_points(), GitIndexes(inside)
                self._state = _Running(layout, protection, inside, plan, held, indexes, remember)
                self._is_starting = False
                self._notifier.notify()
                try:
                    await inside.wait()
                finally:
                    with anyio.move_on_after(MAX_CLOSING_SECONDS, shield=True):
                        await self._notifier.until(lambda: not self._launches)
                    self._state, self._is_starting = None, True  # The next start waits for the end.
