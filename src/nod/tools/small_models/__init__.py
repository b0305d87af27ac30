"""Help for small models. A session on any other model does not run it."""

from nod.engine import Services, SessionContext
from nod.record import State
from nod.tools.files.context import FileContext
from nod.tools.small_models.append import Append
from nod.tools.small_models.example_choice import example_messages
from nod.tools.small_models.follow_up import FollowUp
from nod.tools.small_models.json_repair import JsonRepair
from nod.tools.small_models.next_call import Guide
from nod.tools.small_models.path_repair import PathRepair
from nod.tools.small_models.rename import Rename
from nod.tools.small_models.request_rewrite import RequestRewrite
from nod_protocol.record import PromptAssemble, Watcher


class SmallModelHelp(Watcher[SessionContext]):
    """Registers its watchers and tools at the first turn on a small model."""

    def __init__(self, services: Services) -> None:
        self._turn, self._registry = turn, registry = services.turn, services.registry
        self._tools = Append(turn, registry.tools), Rename(turn, registry.tools)
        files = FileContext.of(services)
        guide = Guide(files, services.planning)
        self._unregistered = [RequestRewrite(guide), FollowUp(guide, registry.tools)]
        self._repairs = PathRepair(files), JsonRepair(turn)
        if services.is_child and turn.model.is_small:  # A child never assembles its own prompt.
            self._register_watchers()

    def _register_watchers(self) -> None:
        if self._unregistered:  # Hooks and a program's guards must judge the repaired call.
            for each in self._repairs:
                self._registry.watchers.add(each, first=True)
        self._registry.register(*self._unregistered)
        self._unregistered.clear()

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        if not self._turn.model.is_small:
            return fact
        self._register_watchers()
        tools = self._registry.tools
        for each in self._tools:
            if each.can_work():
                tools.setdefault(each.spec.name, each)
        is_coding_agent = bool(fact.sections.get("role"))
        first_prompt = next(iter(session.fold(State).user_words), "")
        examples = example_messages(first_prompt, tools) if is_coding_agent else ()
        return fact.model_copy(update={"examples": [*fact.examples, *examples]})
