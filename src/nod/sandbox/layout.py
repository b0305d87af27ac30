"""The paths that are known without a scan: from the settings, the user's home and `PATH`."""

import glob
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from nod.config import Workspace
from nod.config.imports import imported_instructions
from nod.permissions.files.protected import links_of
from nod.permissions.files.secret_files import SECRET_FILES, SECRET_FOLDERS, secret_files_in
from nod.permissions.paths import PROTECTED, SessionDirs
from nod.permissions.policy import Policy
from nod.sandbox.git_paths import named_by_git
from nod.sandbox.mounts import Access, Mount, folders_above, is_within
from nod.sandbox.path_rules import PathRules
from nod.system.boundary import SYSTEM_PATHS
from nod.system.folders import breadth_first
from nod.system.git import common_folder
from nod.system.paths import resolve
from nod_protocol.settings import Settings

MAX_SEARCHED_PATHS = 20_000
"""Outside the roots: in the user's home, and below the fixed part of each rule."""

_USUAL_SECRETS = [*SECRET_FOLDERS, *(each for each in SECRET_FILES if "/" in each)]


class Layout:
    def __init__(
        self,
        settings: Settings,
        workspace: Workspace,
        dirs: SessionDirs,
        data: Path,
        environ: Mapping[str, str],
        skills: Path | None,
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
        self._roots_and_above = {*self.roots, *folders_above(self.roots[0])}
        self.outputs = os.path.normpath(dirs.outputs)
        wanted = list(map(self._absolute, settings.sandbox.writable))
        # A link in a root may have come with the project, so it makes nothing else writable.
        inner = [each for each in wanted if is_within(each, dirs.all_roots)]
        self.writable = [resolve(each) for each in wanted if each not in inner]
        self.skills = [resolve(skills)] if skills and not skills.is_symlink() else []
        searched = (environ.get(name, "").split(":") for name in ("PATH", "LD_LIBRARY_PATH"))
        programs = [*filter(os.path.isabs, chain(*searched)), sys.prefix, sys.base_prefix]
        self._programs = {*map(resolve, programs)} - {*map(resolve, wanted)}
        self._elsewhere: list[Mount] = []
        self.only_visible = _only_visible(dirs, settings)
        self._repositories_below_tmp = [
            folder
            for folder in map(common_folder, self._roots_and_above)
            if folder.startswith("/tmp/") and not is_within(folder, self.writable_folders)
            if os.path.isfile(f"{folder}/HEAD") and not is_within(folder, self._hidden)
        ]

    def rules(self) -> PathRules:
        is_open = is_within(self._user_home, self.writable_folders)
        return PathRules(self._policy, self._dirs, self._user_home if is_open else None)

    def search_elsewhere(self) -> None:
        """Look once through the folders outside the roots where restricted files are likely."""
        if self.only_visible:
            return
        rules = self.rules()
        tops = [pattern.start for pattern, _ in rules.patterns if not pattern.is_unanchored]
        searches = [self._walk(top, dotted=True) for top in (*tops, *self.writable, *self.skills)]
        searches.append(self._walk(self._user_home, dotted=False))
        paths = {path for each in searches for path in islice(each, MAX_SEARCHED_PATHS)}
        found = (mount for path in paths for mount in rules.judge(path))
        self._elsewhere = [
            each for each in found if each.access == "hidden" or is_within(each.path, self.writable)
        ]

    def accessible(self) -> Iterator[Mount]:
        """What a command can write, and what it can read in spite of the private `/tmp`."""
        yield from (Mount(path, "shown") for path in self.only_visible)
        yield from (Mount(root, "root") for root in self.roots)
        yield from (Mount(folder, "writable") for folder in self.writable)
        yield from (Mount(folder, "shown") for folder in (self.outputs, *self.skills))
        for folder in self._repositories_below_tmp:
            yield Mount(folder, "shown")
        for path in (*self._dirs.all_roots, *self.writable, *self._programs, self._user_home):
            top = re.match(r"/tmp/[^/]+", path)
            if top and not is_within(top[0], self.writable_folders):
                yield Mount(top[0], "shown")

    def restrictions(self, rules: PathRules, repositories: Iterable[str]) -> Iterator[Mount]:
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
        yield from (Mount(path, "protected") for path in self._run_from_outside(repositories))

    def imports(self) -> Iterator[Mount]:
        """What instruction files import. One more import makes no file new, to be set aside."""
        for folder in self._roots_and_above:
            yield from (Mount(str(it), "protected") for it in imported_instructions(Path(folder)))

    def _run_from_outside(self, repositories: Iterable[str]) -> Iterator[str]:
        """What nod, git or the user's shell would later run or read, unconfined and unasked."""
        yield from (each for each in self._programs if is_within(each, self.roots))
        for folder in {*self._roots_and_above, *repositories}:
            is_repository = os.path.lexists(f"{folder}/.git")
            if is_repository or folder in self.roots:
                yield from map(os.path.normpath, links_of(folder))
            if is_repository:
                yield from named_by_git(folder, self._user_home)

    def _walk(self, top: str, *, dotted: bool) -> Iterator[str]:
        """Breadth first, around the roots. Without `dotted`, it passes over tools' folders."""

        def enters(folder: os.DirEntry[str]) -> bool:
            is_tools = folder.name.startswith(".") or folder.name == "node_modules"
            return (dotted or not is_tools) and folder.path not in self.roots

        tops = [] if is_within(top, self.roots) else [top]
        return (entry.path for entry in breadth_first(tops, enters))

    @property
    def writable_folders(self) -> list[str]:
        return [*self.roots, *self.writable]

    def is_writable(self, folder: str) -> bool:
        """Whether a command can add a file to it."""
        real = resolve(folder)
        programs = [it for it in self._programs - {*self.roots} if is_within(it, self.roots)]
        return is_within(real, self.writable_folders) and not is_within(real, programs)

    def _absolute(self, path: str) -> str:
        expanded = self._user_home + path[1:] if path.partition("/")[0] == "~" else path
        return os.path.normpath(self._cwd / expanded)


def _only_visible(dirs: SessionDirs, settings: Settings) -> dict[str, Access]:
    """All that exists for a confined user's commands. Empty for anyone else.

    The user cannot put a link in the place of one of these paths, only of those below them.
    """
    if not dirs.boundary:
        return {}
    ripgrep = os.path.join(sysconfig.get_path("scripts"), "rg")
    shown = (*SYSTEM_PATHS, ripgrep, *settings.sandbox.readable, os.path.normpath(dirs.outputs))
    visible: dict[str, Access] = dict.fromkeys(shown, "shown")
    visible.update((resolve(each), "root") for each in settings.sandbox.roots)
    return dict(sorted(visible.items()))
