"""Which instruction files apply, with all that they import."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nod.config.imports import MAX_DEPTH, MAX_IMPORTS, MAX_MENTIONS, imports_of
from nod.config.instructions import ALL_NAMES, FALLBACK_NAMES, FILE_NAME, LOCAL_NAME
from nod.config.markdown_files import cause, read_text
from nod.config.places import PassedOver, Places
from nod.system.paths import resolve

_MAX_FILE_BYTES = 16 * 1024 * 1024


class InstructionFile(NamedTuple):
    path: Path
    is_personal: bool
    imported_by: tuple[Path, ...] = ()
    """The chain of files that leads to it."""
    text: str = ""


@dataclass
class FoundInstructions:
    files: list[InstructionFile] = field(default_factory=list)
    """Imports come last, so that a large one takes the budget of no `AGENTS.md`."""
    passed_over: list[PassedOver] = field(default_factory=list)


def find_instructions(
    places: Places, folders: Iterable[Path], *, personal: bool
) -> FoundInstructions:
    """Those of `folders`; with `personal`, the user's own before them, if the session has any."""
    found = FoundInstructions()
    waiting: deque[InstructionFile] = deque()
    if personal and (own := places.personal_search_path(FILE_NAME, FILE_NAME)):
        others = [places.user_home / name for name in FALLBACK_NAMES]
        waiting += (InstructionFile(each, True) for each in _choose(own[::-1], others, found))
    for folder in filter(os.path.isdir, folders):
        # The one in a `.claude` folder is for the folder above.
        others = [folder / name for name in FALLBACK_NAMES if folder_of(folder / name) == folder]
        paths = _choose([folder / FILE_NAME], others, found)
        if places.is_personal and os.path.lexists(folder / LOCAL_NAME):
            paths.append(folder / LOCAL_NAME)
        waiting += (InstructionFile(each, False) for each in paths)

    seen: set[str] = set()
    max_files = len(waiting) + MAX_IMPORTS
    mentions_left = MAX_MENTIONS
    while waiting:
        file = waiting.popleft()
        if (real := resolve(file.path)) in seen:
            continue
        try:
            if len(found.files) >= max_files:
                raise ValueError(f"more than {MAX_IMPORTS} files are imported")
            text = _read(places, file)
        except (ValueError, OSError) as error:
            origin = f" ({file.imported_by[-1]} imports it)" if file.imported_by else ""
            found.passed_over.append(PassedOver(file.path, cause(error) + origin))
        else:
            seen.add(real)
            found.files.append(InstructionFile(file.path, file.is_personal, file.imported_by, text))
            imported = list(islice(_imported(places, found.files[-1]), mentions_left))
            mentions_left -= len(imported)
            waiting += imported
    found.passed_over = [each for each in found.passed_over if resolve(each.path) not in seen]
    return found


def folder_of(path: Path) -> Path | None:
    """The folder that a file is for, if it has the name of an instruction file."""
    names = sorted(filter(path.match, ALL_NAMES), key=len)
    return path.parents[names[-1].count("/")] if names else None


def _choose(own: list[Path], others: list[Path], found: FoundInstructions) -> list[Path]:
    """The files of `own` that exist, or else those of `others`."""
    own, others = (list(filter(os.path.lexists, paths)) for paths in (own, others))
    if not any(os.path.isfile(each) and os.path.getsize(each) for each in own):
        return own + others
    found.passed_over += (PassedOver(each, f"{own[0]} comes first", False) for each in others)
    return own


def _read(places: Places, file: InstructionFile) -> str:
    if len(file.imported_by) > MAX_DEPTH:
        raise ValueError(f"imports go at most {MAX_DEPTH} files deep")
    if not (file.is_personal or places.is_in_project(file.path)):
        how = "is" if file.imported_by else "links to a file"
        raise ValueError(f"it {how} outside the project")
    places.check_readable(file.path)
    return read_text(file.path, places.workspace.boundary, _MAX_FILE_BYTES).strip()


def _imported(places: Places, file: InstructionFile) -> Iterator[InstructionFile]:
    """A user's own file may import from their home. A project's file never may."""
    homes = [resolve(places.user_home), resolve(places.nod_home or places.user_home)]
    is_trusted = file.is_personal and not (file.imported_by and places.is_in_project(file.path))
    for path in imports_of(file.path, file.text, places.user_home):
        is_personal = is_trusted and any(map(Path(resolve(path)).is_relative_to, homes))
        yield InstructionFile(path, is_personal, (*file.imported_by, file.path))
