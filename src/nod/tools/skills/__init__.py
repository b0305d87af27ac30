"""Skills in the Agent Skills format: folders of instructions that the model loads on demand."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.tools.places import places_of
from nod.tools.skills.catalog import SkillCatalog
from nod.tools.skills.create import SkillCreate
from nod.tools.skills.install import SkillInstall
from nod.tools.skills.library import SkillLibrary
from nod.tools.skills.load import LoadSkill
from nod_protocol.tools.skills import SkillsFamily


def register(services: Services) -> Iterator[Extension]:
    gate, storage = services.gate, services.storage
    library = SkillLibrary(services.session, places_of(services))
    services.registry.command_files.append(library)
    yield SkillCatalog(library)
    family = SkillsFamily(
        skill=LoadSkill(library, gate),
        skill_create=SkillCreate(library),
        skill_install=SkillInstall(library, gate, storage.home),
    )
    # The other two copy whole folders, outside the sandbox.
    yield from [family.skill] if services.session.workspace.boundary else family
