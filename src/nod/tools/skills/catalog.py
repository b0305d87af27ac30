"""The list of skills in the system prompt."""

from bisect import bisect_right
from collections.abc import Sequence

from nod.engine import SessionContext
from nod.tools.places import SkipWarnings
from nod.tools.skills.format import Skill
from nod.tools.skills.library import SkillLibrary
from nod_protocol.record import PromptAssemble, Watcher

_SECTION = "skills"
_HEADING = "When a task fits one of these skills, first load it with the `skill` tool:"
_MAX_DESCRIPTION_CHARACTERS = 1024


class SkillCatalog(Watcher[SessionContext]):
    def __init__(self, library: SkillLibrary) -> None:
        self._library = library
        self._warnings = SkipWarnings("A skill is skipped.")

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        await self._library.scan()
        self._warnings.give(session, self._library.skipped)
        if fact.recorded:
            text = fact.recorded.get(_SECTION, "")
        else:
            skills = [each for each in self._library.skills.values() if each.is_model_invocable]
            text = format_catalog(skills, session.settings.limits.skill_catalog)
        return fact.model_copy(update={"sections": {**fact.sections, _SECTION: text}})


def format_catalog(skills: Sequence[Skill], max_bytes: int | None) -> str:
    """The list within `max_bytes`. Descriptions are shortened equally before skills are dropped."""

    def text(count: int, length: int) -> str:
        lines = [f"- {each.name}: {each.description[:length]}".rstrip(": ") for each in skills]
        rest = [f"- and {len(skills) - count} more"] if count < len(skills) else []
        return "\n".join([_HEADING, *lines[:count], *rest]) if count else ""

    def size(count: int, length: int) -> int:
        return len(text(count, length).encode())

    total, lengths = len(skills), range(_MAX_DESCRIPTION_CHARACTERS + 1)
    if max_bytes is None:
        return text(total, _MAX_DESCRIPTION_CHARACTERS)
    if size(total, 0) <= max_bytes:
        return text(total, bisect_right(lengths, max_bytes, key=lambda n: size(total, n)) - 1)
    return text(bisect_right(range(total), max_bytes, key=lambda n: size(n, 0)) - 1, 0)
