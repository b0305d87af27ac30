"""The system prompt and the tools: the start of every request.

They are settled once a turn and read back from the record for each step. So they cannot change
within a turn, and they change between turns only where an entry says so.
"""

from nod.engine.finder import FindTools, UseTool
from nod.engine.session import EngineSession, ParentLink
from nod.engine.system_prompt import own_sections
from nod.engine.tool_offers import choose_offers
from nod.record.redaction import redact_entry
from nod_protocol.record import Opening, PromptAssemble


async def update_opening(session: EngineSession) -> None:
    opening = _inherited(session.parent) if session.parent else await assemble_opening(session)
    if any(offer.name == FindTools.spec.name for offer in opening.tools):
        session.registry.register(FindTools(session), UseTool())
    opening = redact_entry(opening, session.tree.secrets)
    if opening != session.state.opening:
        session.record.append(opening, is_read_back=session.parent is not None)


def _inherited(parent: ParentLink) -> Opening:
    """A child opens as its parent does, so that it shares the provider's cache."""
    theirs = parent.session.state.opening
    assert theirs is not None
    briefing = {"briefing": parent.briefing} if parent.briefing else {}
    return theirs.model_copy(update={"sections": theirs.sections | briefing})


async def assemble_opening(session: EngineSession) -> Opening:
    """A root's. This is also when MCP servers are waited for, and their tools registered."""
    recorded = session.state.opening.sections if session.state.opening else {}
    fact = PromptAssemble(sections=own_sections(session, recorded), recorded=recorded)
    fact = await session.watchers.pass_through(fact)
    return Opening(
        sections={name: text for name, text in fact.sections.items() if text},
        tools=choose_offers(session),
        examples=fact.examples or None,
    )
