"""Finds the commands of a line that need no rule, as `cd` takes it from folder to folder."""

import logging
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import dropwhile

from nod.permissions.paths import SessionDirs, real_path
from nod.permissions.reading.options import MayDoMore
from nod.permissions.reading.place import Place
from nod.permissions.reading.programs import BUILTINS, PROGRAMS
from nod.permissions.reading.xargs import check_xargs
from nod.permissions.shell import Analysis, Part
from nod.permissions.shell.wrappers import program
from nod_protocol.record import CommandAccess

MAX_READING_PARTS = 32
MAX_FOLDERS = 8

_CHANGES_THE_SHELL = ("BASHOPTS", "SHELLOPTS", "GLOBIGNORE", "GREP_OPTIONS", "POSIXLY_CORRECT")
_MOVES_THE_SHELL = ("cd", "pushd", "popd", "source", ".", "eval", "command", "builtin", "set")

_log = logging.getLogger("nod.permissions")


@dataclass(frozen=True)
class ReadOnlyCheck:
    environ: Mapping[str, str]
    dirs: SessionDirs
    is_hidden: Callable[[str], bool]

    def harmless(self, line: Analysis, access: CommandAccess) -> list[bool]:
        """For each part, whether it only reads. It runs programs, so call it in a thread."""
        is_known = line.is_straight and len(line.parts) <= MAX_READING_PARTS
        folders = [real_path(access.cwd)] if is_known and self._is_usual_shell() else []
        if not folders:
            return [False] * len(line.parts)
        found: list[bool] = []
        earlier, source = frozenset[str](), None
        for part in line.parts:
            try:
                folders, source = self._after(part, source, folders, access, earlier), part
                found.append(True)
            except (MayDoMore, OSError, ValueError) as error:
                _log.debug("%s may do more than read: %s", part.words[0], error)
                folders = [] if part.words[0] in _MOVES_THE_SHELL else folders
                earlier, source = earlier | {program(part.words)}, None
                found.append(False)
        return found

    def _after(
        self,
        part: Part,
        source: Part | None,
        folders: list[str],
        access: CommandAccess,
        earlier: frozenset[str],
    ) -> list[str]:
        """Check a part in each folder where it may run, and give those where the next may."""
        name, *words = part.literal
        if not folders or name not in (*PROGRAMS, "cd", "xargs"):
            raise MayDoMore("the program or its folder is not known")
        if not part.is_text and (part.is_substituted or (access.leaves_sandbox and name != "cd")):
            raise MayDoMore("its output is used, or it would run outside the sandbox")
        if f"BASH_FUNC_{name}%%" in self.environ:
            raise MayDoMore("a function has its name")
        environ = {**self.environ, **dict(each.split("=", 1) for each in part.variables)}
        targets = []
        for folder in folders:
            here = real_path(folder)
            place = Place(here, environ, self.dirs, self.is_hidden, part.is_piped, earlier)
            place.require_name(".")
            if name not in BUILTINS:
                place.require_program(name)
            if name == "cd":
                targets.append(self._target(place.expand(words), folder, place))
            elif name == "xargs":
                check_xargs(part, source, place)
            else:
                PROGRAMS[name](place.expand(words), place)
        # Anywhere but at the start, a `cd` may fail, be skipped or be in a subshell.
        is_sure = part.is_leading and targets and os.access(f"{targets[0]}/.", os.X_OK)
        after = list(dict.fromkeys(targets if is_sure else [*folders, *targets]))
        return after if len(after) <= MAX_FOLDERS else []

    def _target(self, words: list[str], folder: str, place: Place) -> str:
        """Bash takes `..` from the path as it was given, and programs from the real one."""
        if len(words) != 1 or words[0].startswith("-"):
            raise MayDoMore("where it leads is not known")
        if self.environ.get("CDPATH") and not re.match(r"\.{0,2}/", words[0]):
            raise MayDoMore("CDPATH decides where it leads")
        if ".." in dropwhile((".", "..").__contains__, words[0].split("/")):
            raise MayDoMore("it fails if the folder before `..` is missing")
        target = os.path.normpath(os.path.join(folder, words[0]))
        if real_path(target) != real_path(place.require_name(words[0])):
            raise MayDoMore("it leads back through a link")
        if not self.dirs.is_inside(real_path(target)):
            raise MayDoMore("it leaves the workspace")
        return target

    def _is_usual_shell(self) -> bool:
        """Whether nothing changes how bash reads a line, and it runs no file of the workspace."""
        startup = self.environ.get("BASH_ENV", "")
        is_fixed = re.fullmatch(r"/[^$`]*", startup)  # Bash expands it.
        is_foreign = startup and (not is_fixed or self.dirs.is_inside(real_path(startup)))
        return not is_foreign and self.environ.keys().isdisjoint(_CHANGES_THE_SHELL)
