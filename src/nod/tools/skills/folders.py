"""Finds the skills in a folder, and copies one."""

import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from nod.tools.skills.format import SKILL_FILE, Skill, read_skill, skill_file
from nod.tools.skills.limits import InstallError, Quota

_SKIPPED_FOLDERS = (".git", "__MACOSX", "node_modules")
_MAX_SEARCHED_FOLDERS = 100_000


def find_skills(root: Path, wanted: str | None) -> list[Skill]:
    """All the skills below `root`, or only the one that is `wanted`."""
    found: dict[str, Skill] = {}
    others = []
    for folder in _skill_folders(root):
        try:
            skill = read_skill(folder)
        except ValueError as error:
            if wanted in (None, folder.name):
                place = (folder / SKILL_FILE).relative_to(root)
                raise InstallError(f"{place} is not a valid skill: {error}") from None
            continue
        if wanted in (None, skill.name):
            found.setdefault(skill.name, skill)  # A repository may keep a copy for each agent.
        else:
            others.append(skill.name)
    if not found and others:
        raise InstallError(f"the source has no skill named {wanted!r}. It has: {', '.join(others)}")
    if not found:
        raise InstallError(f"the source has no usable {SKILL_FILE}")
    return list(found.values())


def folders_to_unpack(
    files: Iterable[str], subfolder: str, wanted: str | None
) -> set[PurePosixPath]:
    """The skills among a source's files, so that its other files count against no limit.

    The whole source, if their names show none.
    """
    paths = (PurePosixPath(each) for each in files)
    folders = {
        path.parent
        for path in paths
        if path.name.lower() == SKILL_FILE.lower() and path.is_relative_to(subfolder)
    }
    outermost = {each for each in folders if folders.isdisjoint(each.parents)}
    return {each for each in outermost if each.name == wanted} or outermost or {PurePosixPath()}


def copy_skill(source: Path, copy: Path, quota: Quota, is_left_out: Callable[[Path], bool]) -> None:
    """Keeps symlinks that stay inside the skill. Of a file's mode, only the execute bit is kept."""
    source = source.resolve()
    copy.mkdir()
    for parent, folders, files in os.walk(source, onerror=_raise):
        folders[:] = [each for each in folders if each != ".git"]
        for path in (Path(parent, each) for each in folders + files if each != ".git"):
            name, status = path.relative_to(source), path.lstat()
            quota.charge(status.st_size)
            if path.is_symlink():
                target = Path(os.path.realpath(path))
                if not target.is_relative_to(source):
                    raise InstallError(f"the link {str(name)!r} leads out of its skill")
                (copy / name).symlink_to(os.path.relpath(target, parent))
            elif is_left_out(path):
                if path.name in folders:
                    folders.remove(path.name)
            elif path.is_dir():
                (copy / name).mkdir()
            elif path.is_file():
                shutil.copyfile(path, copy / name)
                (copy / name).chmod(0o755 if status.st_mode & stat.S_IXUSR else 0o644)
            else:
                raise InstallError(f"{str(name)!r} is a device, a pipe or a socket")


def _skill_folders(root: Path) -> Iterator[Path]:
    for count, (parent, folders, _) in enumerate(os.walk(root)):
        if count > _MAX_SEARCHED_FOLDERS:
            raise InstallError(f"the source holds more than {_MAX_SEARCHED_FOLDERS:,} folders")
        if skill_file(Path(parent)):
            folders.clear()
            yield Path(parent)
        folders[:] = sorted(each for each in folders if each not in _SKIPPED_FOLDERS)


def _raise(error: OSError) -> None:
    raise error
