"""The `skill_install` tool: installs skills from a folder, an archive or a URL."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import anyio
import anyio.lowlevel

from nod.base.errors import ToolError
from nod.engine import Call
from nod.permissions.gate import SECRET_FILE, Gate
from nod.system.threads import in_thread
from nod.tools.markdown_commands.finding import command_name
from nod.tools.skills.folders import copy_skill, find_skills
from nod.tools.skills.format import SKILL_FILE, Skill, is_skill_text
from nod.tools.skills.library import Scope, SkillLibrary
from nod.tools.skills.limits import InstallError, Quota
from nod_protocol.record import Access, EditAccess, Report
from nod_protocol.tools import skills

_URL = re.compile(r"[a-z][\w+.-]*://|git@", re.IGNORECASE)
_SOURCE_ENDING = re.compile(r"(/SKILL\.md|\.(git|zip|skill|md|tgz|tar(\.\w+)?))?/?(\?.*)?$")


@dataclass
class SkillInstall(skills.SkillInstallTool[Call]):
    library: SkillLibrary
    gate: Gate
    home: Path | None

    async def access(self, arguments: skills.SkillInstallArguments, call: Call) -> Access:
        """An edit of a protected folder, so the user is asked in every mode."""
        if not _URL.match(arguments.source):
            call.locate(arguments.source)  # Pins the path, so that a symlink swap is detected.
        return EditAccess(path=str(self.library.scope_folder(arguments.scope)))

    async def run(
        self, arguments: skills.SkillInstallArguments, call: Call
    ) -> skills.SkillInstallResult:
        try:
            with tempfile.TemporaryDirectory(prefix="nod-skill-") as temporary:
                scratch = Path(temporary).resolve()
                root = await _source_folder(arguments, scratch, call, self.gate)
                found = await in_thread(find_skills, root, arguments.name)
                left_out = await self._install(found, arguments.scope, root, scratch)
        except (InstallError, OSError) as error:
            raise ToolError(f"Nothing was installed: {error}.") from None
        parent = self.library.scope_folder(arguments.scope)
        installed = [
            skills.InstalledSkill(
                name=each.name, description=each.description, folder=str(parent / each.name)
            )
            for each in found
        ]
        return skills.SkillInstallResult(skills=installed, left_out=left_out)

    def report(self, result: skills.SkillInstallResult) -> Report:
        lines = [f"- {each.name} ({each.folder}): {each.description}" for each in result.skills]
        lines += [f"The secret file {path} was left out." for path in result.left_out]
        return Report(text="\n".join(["Installed, and usable now:", *lines]))

    async def _install(
        self, found: list[Skill], scope: Scope, root: Path, scratch: Path
    ) -> list[str]:
        """Copy the skills found in `root`. Returns the secret files that were left out."""
        left_out: list[str] = []

        def is_left_out(path: Path) -> bool:
            if is_secret := not path.is_relative_to(scratch) and self._is_secret(path, root):
                left_out.append(str(path))
            return is_secret

        await self.library.scan()
        for skill in found:
            self.library.new_skill_folder(skill.name, scope)
            if self.library.scope_folder(scope).resolve().is_relative_to(skill.folder.resolve()):
                raise InstallError(
                    f"{skill.folder} would be copied into itself. Use the other scope"
                )
        quota = Quota()
        with self.library.staging(scope) as stage:
            for skill in found:
                await in_thread(copy_skill, skill.folder, stage / skill.name, quota, is_left_out)
            await anyio.lowlevel.checkpoint()  # A cancel during the copy installs nothing.
        await self.library.scan()
        return left_out

    def _is_secret(self, path: Path, root: Path) -> bool:
        """Raises `InstallError` if a rule restricts the path, or it is in nod's home."""
        home = self.home and self.home.resolve()
        is_in_home = home and path.is_relative_to(home) and not root.resolve().is_relative_to(home)
        restriction = self.gate.read_restriction(path)
        if is_in_home or restriction not in (None, SECRET_FILE):
            raise InstallError(f"a permission rule forbids reading {path}")
        return restriction is not None


async def _source_folder(
    arguments: skills.SkillInstallArguments, scratch: Path, call: Call, gate: Gate
) -> Path:
    """The source itself if it is a folder, or else its files extracted inside `scratch`."""
    from nod.tools.skills.archives import is_archive, unpack

    if _URL.match(source := arguments.source):
        from nod.tools.skills.download import download

        path, subfolder = await download(
            source, arguments.name, scratch, call.session.settings.web, gate
        )
    else:
        path, subfolder = call.locate(source).given, ""
        path = path.parent if path.name == SKILL_FILE and path.is_file() else path
        if restriction := gate.read_restriction(path):
            raise InstallError(f"{path} cannot be used: {restriction}")
        if path.is_dir():
            return path
        if not path.is_file():
            raise InstallError(f"there is no folder or regular file at {path}")
    # A skill with no `name` goes by its folder's, so name that after the source.
    stem = command_name(_SOURCE_ENDING.sub("", source).rpartition("/")[2])[:64]
    folder = scratch / "source" / (stem or "skill")
    folder.mkdir(parents=True)
    with path.open("rb") as file:
        head = file.read(512)
    if is_archive(head):
        await in_thread(unpack, path, folder, subfolder, arguments.name)
    elif is_skill_text(head):
        Quota().charge(path.stat().st_size)
        shutil.copyfile(path, folder / SKILL_FILE)
    else:
        raise InstallError(f"the source is not a zip, a tar or a {SKILL_FILE}")
    if not (folder / subfolder).resolve().is_relative_to(folder):
        raise InstallError(f"{subfolder!r} leads out of the repository")
    return folder / subfolder
