"""Adds suggestions to the error for a wrong path, so that the model's next call can be right."""

import os
import time
import unicodedata
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from difflib import get_close_matches
from itertools import islice, takewhile
from pathlib import Path, PurePath

import anyio

from nod.base.errors import ToolError
from nod.engine import Call, Location
from nod.system.no_links import held_folder
from nod.system.threads import in_thread
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.search import ignore_rules, ripgrep
from nod.tools.files.search.scope import SearchScope
from nod.tools.files.storage import disk
from nod.tools.files.text.diffs import common_prefix_length
from nod_protocol.record import ReadAccess


async def read_access(files: FileContext, call: Call, given: str) -> ReadAccess:
    """A missing path outside the roots that resembles a real one fails without asking the user."""
    path = call.locate(given)
    is_made_up = not os.path.lexists(path.real) and not is_in_roots(path)
    if is_made_up and not files.gate.restricts_read(path.given):
        await _suggest_similar(path, await project_paths(files))
    return ReadAccess(path=str(path))


@asynccontextmanager
async def with_path_hints(files: FileContext) -> AsyncIterator[None]:
    """Add similar paths to a `NotFoundError`, and the folder's entries to an `IsFolderError`."""
    try:
        yield
    except disk.NotFoundError as error:
        await _suggest_similar(error.path, paths := await project_paths(files))
        if not paths:
            raise
        paths.sort(key=lambda each: (each.count("/"), each))
        listed = _format_list(each for each in paths if not each.endswith("/"))
        raise ToolError(f"{error.path} does not exist. The project has: {listed}") from None
    except disk.IsFolderError as error:
        if not is_in_roots(error.path) or files.gate.hides(error.path.given):
            raise
        entries = await in_thread(_folder_entries, files, error.path)
        holds = f"It holds: {_format_list(entries)}" if entries else "It is empty."
        raise ToolError(f"{error.path} is a folder, not a file. {holds}") from None


async def require_file(files: FileContext, path: Location) -> int:
    """The size of a regular file. For anything else, raises an error with a hint."""
    async with with_path_hints(files):
        if (size := disk.size_of(path)) is None:
            raise disk.NotFoundError(path)
    return size


async def _suggest_similar(path: Location, paths: list[str]) -> None:
    """Raises an error that names those of `paths` that resemble the missing one, if any do."""
    if near := await in_thread(_similar_paths, path.given, paths, abandon_on_cancel=True):
        raise ToolError(f"{path} does not exist. Did you mean {' or '.join(near)}?") from None


def is_in_roots(path: Location) -> bool:
    return any(path.real.is_relative_to(os.path.realpath(root)) for root in path.workspace.roots)


async def project_paths(files: FileContext) -> list[str]:
    """The searchable files and their folders, up to the hint limits on count and time."""
    scope = SearchScope.of(
        files, Location.of(files.session.workspace.cwd, files.session.workspace), None
    )
    names: list[str] = []

    def take(piece: bytes) -> bool:
        names.append(ripgrep.decode_name(piece))
        return len(names) < limits.MAX_HINT_FILES

    def shown() -> list[str]:
        kept = [name for name in names if not scope.hides(name)]
        folders = {name.rpartition("/")[0] for name in kept}
        above = {str(each) for folder in folders for each in PurePath(folder, "_").parents}
        return sorted([*kept, *(f"{folder}/" for folder in above - {"."})])

    options = ["--files", *ignore_rules.rule_sets(scope.real, files.session.workspace)[0]]
    with anyio.move_on_after(limits.MAX_HINT_SECONDS), suppress(ToolError):
        await ripgrep.run(files, options, scope.real, [""], b"\0", take)
    return await in_thread(shown, abandon_on_cancel=True)


def _similar_paths(wanted: Path, paths: list[str]) -> list[str]:
    """The paths with the same or a similar name, and of those, the longest common suffix."""
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(_casefold(path.rstrip("/").rpartition("/")[2]), []).append(path)
    name, folders = _casefold(wanted.name), wanted.parts[-2::-1]
    deadline = time.monotonic() + limits.MAX_HINT_SECONDS  # Each comparison is quadratic.
    in_time = takewhile(lambda _: time.monotonic() < deadline, by_name)
    names = [name] if name in by_name else get_close_matches(name, in_time, cutoff=0.8)

    def shared_folders(path: str) -> int:
        return common_prefix_length(folders, PurePath(path).parts[-2::-1])

    found = [path for each in names for path in by_name[each]]
    best = max(map(shared_folders, found), default=0)
    return [path for path in found if shared_folders(path) == best][: limits.MAX_SIMILAR_PATHS]


def _casefold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _folder_entries(files: FileContext, folder: Location) -> list[str]:
    hides = files.gate.hides
    with held_folder(folder.real) as held, os.scandir(held) as found:
        entries = [folder.given / each.name for each in islice(found, limits.MAX_HINT_FILES)]
    shown = (each for each in entries if each.name != ".git" and not hides(each))
    return sorted(each.name + "/" * os.path.isdir(each) for each in shown)


def _format_list(names: Iterable[str]) -> str:
    first = list(islice(names, limits.MAX_LISTED_PATHS + 1))
    more = ", and more. Use glob to see them." if first[limits.MAX_LISTED_PATHS :] else ""
    return ", ".join(first[: limits.MAX_LISTED_PATHS]) + more
