"""The list of skills in the system prompt."""

from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

from nod.engine import SessionContext
from nod.tools.skills.format import Skill
from nod.tools.skills.library import SkillLibrary
from nod_protocol.record import PromptAssemble, Watcher

_SECTION = "skills"
_HEADING = "When a task fits one of these skills, first load it with the `skill` tool:"
_LONGEST_DESCRIPTION = 1024


class Catalog(Watcher[SessionContext]):
    def __init__(self, library: SkillLibrary) -> None:
        self._library = library
        self._reported: set[Path] = set()

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        self._library.scan()
        for file in sorted(self._library.skipped.keys() - self._reported):
            session.warn("A skill is skipped.", f"{file}: {self._library.skipped[file]}.")
        self._reported = set(self._library.skipped)
        if fact.recorded:
            text = fact.recorded.get(_SECTION, "")
        else:
            skills = [each for each in self._library.skills.values() if each.is_for_model]
            text = catalog(skills, session.settings.limits.skill_catalog)
        return fact.model_copy(update={"sections": {**fact.sections, _SECTION: text}})


def catalog(skills: Sequence[Skill], budget: int | None) -> str:
    """Within `budget` bytes. Descriptions shrink alike, and only then do the last skills go."""

    def text(count: int, length: int) -> str:
        lines = [f"- {each.name}: {each.description[:length]}".rstrip(": ") for each in skills]
        rest = [f"- and {len(skills) - count} more"] if count < len(skills) else []
        return "\n".join([_HEADING, *lines[:count], *rest]) if count else ""

    def size(count: int, length: int) -> int:
        return len(text(count, length).encode())

    everything, lengths = len(skills), range(_LONGEST_DESCRIPTION + 1)
    if budget is None:
        return text(everything, _LONGEST_DESCRIPTION)
    if size(everything, 0) <= budget:
        return text(
            everything, bisect_right(lengths, budget, key=lambda n: size(everything, n)) - 1
        )
    return text(bisect_right(range(everything), budget, key=lambda n: size(n, 0)) - 1, 0)
