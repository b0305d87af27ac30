"""The built-in tools.

Each capability in `schemas/tools` has a package of its name here, with a function
`register(services)` that builds its tools and watchers for one session. It is imported only when
the capability is switched on. Most give their tools through `lazy_tools`, and so import the code
that runs them at the first call.
"""

from collections.abc import Iterator
from importlib import import_module

from nod.config.coding import is_coding_agent
from nod.engine import Extension, Services
from nod.permissions.resolver import READING_KINDS
from nod.tools.hooks import hook_watchers
from nod.tools.moved_outputs import moved_outputs
from nod.tools.small_model_loader import small_model_watchers
from nod_protocol.tools import CAPABILITIES, Tool

_SHARED_WITH_CHILDREN = ("mcp", "memory", "schedule", "skills", "teams", "web")
"""A child uses its root's tools of these, and builds the others for itself."""


def built_in_extensions(services: Services) -> Iterator[Extension]:
    settings = services.session.settings
    if is_coding := is_coding_agent(settings):
        from nod.tools.instructions import ProjectInstructions

        yield ProjectInstructions(services)
    # The team first: a lead that stops hears from its teammates before it gets a round of its goal.
    for capability in sorted(CAPABILITIES, key=lambda name: name != "teams"):
        is_inherited = services.is_child and capability in _SHARED_WITH_CHILDREN
        if is_inherited or not settings.capabilities.get(capability, True):
            continue
        for each in import_module(f"{__name__}.{capability}").register(services):
            changes_things = isinstance(each, Tool) and each.spec.kind not in READING_KINDS
            if not (settings.read_only and changes_things):
                yield each
    yield from moved_outputs(services)
    yield from small_model_watchers(services)
    # After the repairs, so that hooks see the arguments that are used.
    yield from hook_watchers(services)
    if not services.is_child and (is_coding or services.storage.personal_home):
        from nod.tools.markdown_commands import MarkdownCommands

        yield MarkdownCommands(services)  # After the skills, which win a name that both have.
