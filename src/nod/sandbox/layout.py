"""The paths that are known without a scan: from the settings, the user's home and `PATH`."""

import glob
import os
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from nod.config import Workspace
from nod.config.imports import imported_instructions
from nod.permissions.files.protected import links_of
from nod.permissions.files.secret_files import SECRET_FILES, SECRET_FOLDERS, secret_files_in
from nod.permissions.paths import PROTECTED, SessionDirs
from nod.permissions.policy import Policy
from nod.sandbox.mounts import Mount, folders_above, is_within
from nod.sandbox.path_rules import PathRules
from nod.system.paths import resolve
from nod_protocol.settings import Settings

MAX_SEARCHED_PATHS = 20_000
"""Outside the roots: in the user's home, and below the fixed part of each rule."""

_USUAL_SECRETS = [*SECRET_FOLDERS, *(each for each in SECRET_FILES if "/" in each)]
_GIT_PATH_SETTING = re.compile(r'^\s*(hookspath|path|fsmonitor)\s*=\s*"?([^"\n]+)', re.I | re.M)


class Layout:
    def __init__(
        self,
        settings: Settings,
        workspace: Workspace,
        dirs: SessionDirs,
        data: Path,
        environ: Mapping[str, str],
    ) -> None:
        self._policy, self._dirs = Policy(settings.permissions), dirs
        self._user_home = resolve(environ.get("HOME") or Path.home())
        self._cwd = workspace.cwd
        self._hidden = [*map(self._absolute, settings.sandbox.hidden), str(data)]
        self._hidden += [
            self._absolute(environ.get("NOD_HOME") or "~/.nod"),
            str(dirs.home or data),
        ]
        self.roots = [os.path.normpath(root) for root in dirs.roots]
        self.outputs = os.path.normpath(dirs.outputs)
        wanted = list(map(self._absolute, settings.sandbox.writable))
        # A link in a root may have come with the project, so it makes nothing else writable.
        inner = [each for each in wanted if is_within(each, dirs.all_roots)]
        self.writable = [resolve(each) for each in wanted if each not in inner]
        on_path = filter(os.path.isabs, environ.get("PATH", "").split(os.pathsep))
        self._programs = {*map(resolve, (*on_path, sys.prefix))} - {*map(resolve, wanted)}
        self._elsewhere: list[Mount] = []

    def rules(self) -> PathRules:
        is_open = is_within(self._user_home, self.writable_folders)
        return PathRules(self._policy, self._dirs, self._user_home if is_open else None)

    def search_elsewhere(self) -> None:
        """Look once through the folders outside the roots where restricted files are likely."""
        rules = self.rules()
        tops = [pattern.start for pattern, _ in rules.patterns if not pattern.is_unanchored]
        searches = [self._walk(top, dotted=True) for top in (*tops, *self.writable)]
        searches.append(self._walk(self._user_home, dotted=False))
        paths = {path for each in searches for path in islice(each, MAX_SEARCHED_PATHS)}
        found = (mount for path in paths for mount in rules.judge(path))
        self._elsewhere = [
            each for each in found if each.access == "hidden" or is_within(each.path, self.writable)
        ]

    def openings(self) -> Iterator[Mount]:
        """What a command can write, and what it can read in spite of the private `/tmp`."""
        yield from (Mount(root, "root") for root in self.roots)
        yield from (Mount(folder, "writable") for folder in self.writable)
        yield Mount(self.outputs, "shown")
        for path in (*self._dirs.all_roots, *self.writable, *self._programs, self._user_home):
            if (top := re.match(r"/tmp/[^/]+", path)) and not is_within(
                top[0], self.writable_folders
            ):
                yield Mount(top[0], "shown")

    def restrictions(self, rules: PathRules) -> Iterator[Mount]:
        """Paths as they are named, so some may be links, and some may not exist."""
        yield from self._elsewhere
        yield from (Mount(path, "hidden") for path in self._hidden)
        for pattern, _ in rules.patterns:
            yield from () if pattern.is_unanchored else rules.judge(pattern.start.rstrip("/"))
        near = {self._user_home, *self.writable}
        near.update(folder for root in self.roots for folder in folders_above(root))
        paths = [path for folder in near for path in secret_files_in(os.path.join(folder, ""))]
        for name in _USUAL_SECRETS:
            bases = (self._user_home, f"{self._user_home}/.cache")
            paths += (path for base in bases for path in glob.glob(f"{glob.escape(base)}/{name}"))
        paths += (f"{folder}/{name}" for folder in self.writable for name in PROTECTED)
        yield from (mount for path in paths for mount in rules.judge(path))
        yield from (Mount(path, "protected") for path in self._run_from_outside())

    def imports(self) -> Iterator[Mount]:
        """What instruction files import. One more import makes no file new, to be set aside."""
        for folder in {*self.roots, *folders_above(self.roots[0])}:
            yield from (Mount(str(it), "protected") for it in imported_instructions(Path(folder)))

    def _run_from_outside(self) -> Iterator[str]:
        """What nod, git or the user's shell would later run or read, unconfined and unasked."""
        yield from (each for each in self._programs if is_within(each, self.roots))
        for folder in {*self.roots, *folders_above(self.roots[0])}:
            if folder in self.roots or os.path.lexists(f"{folder}/.git"):
                yield from map(os.path.normpath, links_of(folder))
                yield from self._named_by_git(folder)

    def _named_by_git(self, folder: str) -> Iterator[str]:
        with suppress(OSError):
            text = Path(folder, ".git/config").read_text(errors="replace")
            for setting, value in _GIT_PATH_SETTING.findall(text):
                base = f"{folder}/.git" if setting.lower() == "path" else folder
                path = os.path.normpath(os.path.join(base, self._expanded(value.strip())))
                yield path.removesuffix("/_")  # Husky's hooks there run those one folder up.

    def _walk(self, top: str, *, dotted: bool) -> Iterator[str]:
        """Breadth first, around the roots. Without `dotted`, it passes over tools' folders."""
        waiting = deque([] if is_within(top, self.roots) else [top])
        while waiting:
            with suppress(OSError), os.scandir(waiting.popleft()) as entries:
                for entry in entries:
                    yield entry.path
                    is_tools = entry.name.startswith(".") or entry.name == "node_modules"
                    is_wanted = (dotted or not is_tools) and entry.path not in self.roots
                    if is_wanted and entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)

    @property
    def writable_folders(self) -> list[str]:
        return [*self.roots, *self.writable]

    def _absolute(self, path: str) -> str:
        return os.path.normpath(self._cwd / self._expanded(path))

    def _expanded(self, path: str) -> str:
        return self._user_home + path[1:] if path.partition("/")[0] == "~" else path
