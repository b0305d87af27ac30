"""Help for a model of few parameters. A session with any other pays nothing for it."""

from nod.engine import SessionContext
from nod.tools.small_models.example_choice import example_messages
from nod.tools.small_models.follow_up import FollowUp
from nod.tools.small_models.fresh_tries import FreshTries
from nod.tools.small_models.path_repair import PathRepair
from nod.tools.small_models.rename import Rename
from nod_protocol.record import PromptAssemble, Watcher


class SmallModelHelp(Watcher[SessionContext]):
    def __init__(self) -> None:
        self._unequipped = [FreshTries(), FollowUp(), PathRepair()]

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        if not session.model.is_small:
            return fact
        session.equip(*self._unequipped)
        self._unequipped.clear()
        if (rename := Rename()).can_work(session):
            session.tools.setdefault(rename.spec.name, rename)
        is_coding_agent = bool(fact.sections.get("role"))
        examples = example_messages(session) if is_coding_agent else ()
        return fact.model_copy(update={"examples": [*fact.examples, *examples]})
