"""Skills in the Agent Skills format: folders of instructions that the model loads on demand."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools
from nod.tools.places import places_of
from nod.tools.skills.catalog import SkillCatalog
from nod.tools.skills.library import SkillLibrary


def register(services: Services) -> Iterator[Extension]:
    library = SkillLibrary(services.session, places_of(services))
    services.registry.command_files.append(library)
    yield SkillCatalog(library)
    tools = lazy_tools("skills", partial(_family, services, library))
    is_confined = bool(services.session.workspace.boundary)
    # The other two copy whole folders, outside the sandbox.
    yield from (tool for tool in tools if tool.spec.name == "skill" or not is_confined)


def _family(services: Services, library: SkillLibrary) -> Family:
    from nod.tools.skills.create import SkillCreate
    from nod.tools.skills.install import SkillInstall
    from nod.tools.skills.load import LoadSkill
    from nod_protocol.tools.skills import SkillsFamily

    gate, storage = services.gate, services.storage
    return SkillsFamily(
        skill=LoadSkill(library, gate),
        skill_create=SkillCreate(library),
        skill_install=SkillInstall(library, gate, storage.home),
    )
