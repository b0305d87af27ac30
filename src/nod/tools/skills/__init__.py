"""Skills in the Agent Skills format: folders of instructions that the model loads on demand."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.tools.skills.catalog import Catalog
from nod.tools.skills.create import SkillCreate
from nod.tools.skills.install import SkillInstall
from nod.tools.skills.library import SkillLibrary
from nod.tools.skills.load import LoadSkill
from nod_protocol.tools.skills import SkillsFamily


def register(services: Services) -> Iterator[Extension]:
    library = SkillLibrary(
        services.session, services.gate, services.storage.personal_home, services.registry.commands
    )
    library.scan()
    yield Catalog(library)
    yield from SkillsFamily(
        skill=LoadSkill(library, services.gate),
        skill_create=SkillCreate(library),
        skill_install=SkillInstall(library, services.gate, services.storage.home),
    )
