"""Keeps the hidden and protected paths up to date, and sets aside protected ones that are new.

A mount can protect only what exists. So what is found while no confined process runs is taken to
be the user's, and what appears while one runs is renamed. All of this blocks: call it in a thread.
"""

import itertools
import os
import stat
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nod.permissions.files.command_files import CommandFiles
from nod.permissions.paths import PROTECTED
from nod.sandbox.layout import Layout
from nod.sandbox.mounts import Access, Mount, folders_above, is_within, plan_mounts
from nod.sandbox.path_rules import SET_ASIDE
from nod.sandbox.scan import Scan
from nod.system.no_links import held_folder
from nod.system.paths import resolve

_KERNEL_FOLDERS = ("/dev/", "/proc/")  # The sandbox has its own.
_DECIDING = tuple(f"/{name}" for name in (*PROTECTED, "HEAD"))
"""These go first, since they can make the user's own files count as protected."""


class _Identity(NamedTuple):
    """Of a path. Neither moving its folder nor an editor's replacing the file changes it."""

    folder: tuple[int, int]
    name: str
    link_target: str | None


class Baseline(NamedTuple):
    """What is taken to be the user's."""

    identities: dict[_Identity, str]
    targets: set[str]
    """Where the protected links and the imports lead, step by step. Some may not exist."""
    unlistable: set[str]


class PathProtection:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._scan = Scan(layout.roots)
        self._lock = threading.Lock()
        self.baseline = Baseline({}, set(), set())

    def plan(self, command: str, cwd: Path, *, accept: bool) -> dict[str, Access]:
        """The mounts for a command. `accept` takes every protected path to be the user's."""
        with self._lock:
            found = self._find()
            if accept:
                self._accept(found)
            named = (each.given.rstrip("/") for each in CommandFiles(command, str(cwd)).named)
            rules, roots = self._layout.rules(), self._layout.roots
            found += (
                it for path in named if not is_within(path, roots) for it in rules.judge(path)
            )
            found += self._layout.imports()
            wanted = [*self._layout.accessible(), *self._mountable(found)]
            only = self._layout.only_visible
            return plan_mounts(each for each in wanted if not only or is_within(each.path, only))

    def accept(self, paths: Iterable[str] | None = None) -> None:
        """Take the protected paths at and above `paths` to be the user's. By default, all."""
        with self._lock:
            if paths is None:
                self._accept(self._find())
            for path in map(resolve, paths or ()):
                identities = self.baseline.identities | _identities([path, *folders_above(path)])
                self.baseline = self.baseline._replace(identities=identities)

    def set_aside(self) -> list[str]:
        """Rename the protected paths that are new. Gives a sentence for each."""
        with self._lock:
            found = self._find()
            tried = set(self.baseline.unlistable)
            while closed := self._scan.unlistable - tried:  # They could conceal one.
                tried |= closed
                for folder in closed:
                    _give_rights(folder)
                found = self._find()
            self.baseline = self.baseline._replace(unlistable=tried & self._scan.unlistable)
            told = self._rename_new(it for it in _protected(found) if it.endswith(_DECIDING))
            paths = _protected(self._find() if told else found)
            told += self._rename_new(paths | self.baseline.targets)
            return [*told, *self._restore_links()]

    def close(self) -> None:
        self._scan.close()

    def _find(self) -> list[Mount]:
        rules = self._layout.rules()
        self._scan.refresh(rules)
        return [*self._scan.found(), *self._layout.restrictions(rules, self._scan.repositories())]

    def _rename_new(self, paths: Iterable[str]) -> list[str]:
        now, known = self._writable_identities(set(paths)), self.baseline.identities
        new = {path for identity, path in now.items() if identity not in known}
        return [_rename(path) for path in sorted(new) if new.isdisjoint(folders_above(path))]

    def _accept(self, found: list[Mount]) -> None:
        named, imports = _protected(found), _protected(self._layout.imports())
        targets = imports.union(*map(_link_targets, named | imports))
        identities = self._writable_identities(named | targets)
        self.baseline = Baseline(identities, targets, set(self._scan.unlistable))

    def _writable_identities(self, named: set[str]) -> dict[_Identity, str]:
        """Those that a command could have made, and the links on the way to them."""
        linked = {it for path in named for it in folders_above(path) if os.path.islink(it)}
        paths = map(_own_path, named | linked)
        writable = self._layout.writable_folders
        return _identities(
            path for path in paths if is_within(path, writable) and not path.endswith(SET_ASIDE)
        )

    def _mountable(self, found: list[Mount]) -> Iterator[Mount]:
        """A link cannot be mounted on, so its target is."""
        for mount in set(found):
            real = resolve(mount.path) if os.path.exists(mount.path) else None
            if real is None or real.startswith(_KERNEL_FOLDERS):
                continue
            if mount.access == "hidden" or real not in self._layout.roots:
                yield Mount(real, mount.access, mount.pinned or real != mount.path)

    def _restore_links(self) -> Iterator[str]:
        for identity, path in self.baseline.identities.items():
            if identity.link_target is not None:
                with suppress(OSError), held_folder(Path(path).parent) as folder:
                    os.symlink(identity.link_target, folder / identity.name)
                    yield f"{path} is a protected link, and has been put back."


def _protected(found: Iterable[Mount]) -> set[str]:
    return {each.path for each in found if each.access == "protected"}


def _link_targets(path: str) -> set[str]:
    targets: set[str] = set()
    with suppress(OSError, ValueError):  # The last one is no link.
        while True:
            path = _own_path(str(Path(path).parent / os.readlink(path)))
            if path in targets:
                break
            targets.add(path)
    return targets


def _own_path(path: str) -> str:
    """With the links in its folders resolved, and not its own."""
    return os.path.join(resolve(os.path.dirname(path)), os.path.basename(path))


def _identities(paths: Iterable[str]) -> dict[_Identity, str]:
    identities = {}
    for path in filter(os.path.lexists, paths):
        with suppress(OSError):
            folder = os.stat(os.path.dirname(path))
            target = os.readlink(path) if os.path.islink(path) else None
            inode = folder.st_dev, folder.st_ino
            identities[_Identity(inode, os.path.basename(path), target)] = path
    return identities


def _rename(path: str) -> str:
    names = (f"{path}{f'.{n}' if n > 1 else ''}{SET_ASIDE}" for n in itertools.count(1))
    aside = next(itertools.filterfalse(os.path.lexists, names))
    try:
        _give_rights(os.path.dirname(path))
        with held_folder(Path(path).parent) as folder:
            os.rename(folder / os.path.basename(path), folder / os.path.basename(aside))
    except OSError as error:
        return f"{path} is protected and new, but could not be set aside: {error.strerror}."
    return f"{path} is protected, so it was set aside as {os.path.basename(aside)}."


def _give_rights(folder: str) -> None:
    """A command may have taken the owner's rights away."""
    with suppress(OSError), held_folder(Path(folder)) as held:
        if (mode := held.stat().st_mode) & stat.S_IRWXU != stat.S_IRWXU:
            held.chmod(stat.S_IMODE(mode) | stat.S_IRWXU)
