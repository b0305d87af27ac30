"""`skill_install`."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import anyio
import anyio.lowlevel

from nod.base.errors import ToolError
from nod.engine import Call
from nod.permissions.gate import SECRET_FILE, Gate
from nod.system.threads import in_thread
from nod.tools.skills.folders import copy_skill, skills_in
from nod.tools.skills.format import SKILL_FILE, Skill, is_skill_text
from nod.tools.skills.library import Scope, SkillLibrary
from nod.tools.skills.limits import Allowance, Unfit
from nod.tools.skills.staging import staging
from nod_protocol.record import Access, EditAccess, Report
from nod_protocol.tools.skills import (
    InstalledSkill,
    SkillInstallArguments,
    SkillInstallResult,
    SkillInstallTool,
)

_LINK = re.compile(r"[a-z][\w+.-]*://|git@", re.IGNORECASE)


class SkillInstall(SkillInstallTool[Call]):
    def __init__(self, library: SkillLibrary, gate: Gate, home: Path | None) -> None:
        self._gate, self._home = gate, home
        self._library = library

    async def access(self, arguments: SkillInstallArguments, call: Call) -> Access:
        """A change to a protected folder, which no mode and no review allows unasked."""
        if not _LINK.match(arguments.source):
            call.locate(arguments.source)  # From now on, it may not come to lead elsewhere.
        return EditAccess(path=str(self._library.place(arguments.scope)))

    async def run(self, arguments: SkillInstallArguments, call: Call) -> SkillInstallResult:
        gate, home = self._gate, self._home
        left_out: list[str] = []
        try:
            with tempfile.TemporaryDirectory(prefix="nod-skill-") as temporary:
                scratch = Path(temporary).resolve()
                root = await _as_folder(arguments.source, scratch, call, gate)
                skills = await in_thread(skills_in, root, arguments.name)

                def is_left_out(path: Path) -> bool:
                    is_secret = not path.is_relative_to(scratch) and _is_secret(
                        path, root, gate, home
                    )
                    left_out.extend([str(path)] if is_secret else [])
                    return is_secret

                await self._install(skills, arguments.scope, is_left_out)
        except (Unfit, OSError) as error:
            raise ToolError(f"Nothing was installed: {error}.") from None
        self._library.scan()
        place = self._library.place(arguments.scope)
        installed = [
            InstalledSkill(
                name=each.name, description=each.description, folder=str(place / each.name)
            )
            for each in skills
        ]
        return SkillInstallResult(skills=installed, left_out=left_out)

    def report(self, result: SkillInstallResult) -> Report:
        lines = [f"- {each.name} ({each.folder}): {each.description}" for each in result.skills]
        lines += [f"The secret file {path} was left out." for path in result.left_out]
        return Report(text="\n".join(["Installed, and usable now:", *lines]))

    async def _install(
        self, skills: list[Skill], scope: Scope, is_left_out: Callable[[Path], bool]
    ) -> None:
        self._library.scan()
        for skill in skills:
            self._library.vacancy(skill.name, scope)
            if self._library.place(scope).resolve().is_relative_to(skill.folder.resolve()):
                raise Unfit(f"{skill.folder} would be copied into itself. Use the other scope")
        allowance = Allowance()
        with staging(self._library, scope) as stage:
            for skill in skills:
                copy = stage / skill.name
                await in_thread(copy_skill, skill.folder, copy, allowance, is_left_out)
            await anyio.lowlevel.checkpoint()  # A cancel that came meanwhile installs nothing.


def _is_secret(path: Path, source: Path, gate: Gate, home: Path | None) -> bool:
    """Raises `Unfit` for what a rule restricts, and for nod's home, which holds the user's keys."""
    home = home and home.resolve()
    is_of_home = home and path.is_relative_to(home) and not source.resolve().is_relative_to(home)
    restriction = gate.read_restriction(path)
    if is_of_home or restriction not in (None, SECRET_FILE):
        raise Unfit(f"a permission rule forbids reading {path}")
    return restriction is not None


async def _as_folder(source: str, scratch: Path, call: Call, gate: Gate) -> Path:
    """A folder with the source's files: its own, or one inside `scratch`."""
    from nod.tools.skills.archives import is_archive, unpack

    if _LINK.match(source):
        from nod.tools.skills.links import download

        path, within = await download(source, scratch, call.session.settings.web, gate)
    else:
        path, within = call.locate(source).given, ""
        path = path.parent if path.name == SKILL_FILE and path.is_file() else path
        if restriction := gate.read_restriction(path):
            raise Unfit(f"{path} cannot be used: {restriction}")
        if path.is_dir():
            return path
        if not path.is_file():
            raise Unfit(f"there is no folder or regular file at {path}")
    folder = scratch / "skill"
    folder.mkdir()
    with path.open("rb") as file:
        head = file.read(512)
    if is_archive(head):
        await in_thread(unpack, path, folder)
    elif is_skill_text(head):
        Allowance().charge(path.stat().st_size)
        shutil.copyfile(path, folder / SKILL_FILE)
    else:
        raise Unfit(f"the source is not a zip, a tar or a {SKILL_FILE}")
    if not (folder / within).resolve().is_relative_to(folder):
        raise Unfit(f"{within!r} leads out of the repository")
    return folder / within
