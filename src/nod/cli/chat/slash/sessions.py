"""The slash commands that start, reopen and count sessions."""

from nod import Agent
from nod.base.errors import SessionNotFound
from nod.cli.chat.input.picker import Option
from nod.cli.chat.state import ChatState, is_listed
from nod.cli.display.formatting import format_age, format_usage
from nod.cli.sessions import saved
from nod.cli.sessions.selection import resume_session, start_session
from nod.record.conversation import counted
from nod.system.threads import in_thread

MAX_LISTED_SESSIONS = 500

WHICH_SESSION = "Go on with which session?"


async def session_options(agent: Agent, other_than: str | None = None) -> list[Option[str]]:
    """This folder's sessions that have had a prompt, the latest first."""
    options: list[Option[str]] = []
    cursor: str | None = None
    while len(options) < MAX_LISTED_SESSIONS:
        page = await agent.list_sessions(cursor=cursor)
        options += (
            Option(it.id, it.title, f"{it.id[: saved.SHORT_ID_LENGTH]} · {format_age(it.updated)}")
            for it in page.sessions
            if it.title and it.id != other_than
        )
        if (cursor := page.next_cursor) is None:
            break
    if not options:
        raise SessionNotFound(f"This folder has no {'other ' * bool(other_than)}session.")
    return options


async def new(chat: ChatState, argument: str) -> None:
    """The model carries over, and so does whatever restricts it."""
    old, session = chat.session, await start_session(chat.agent, chat.flags)
    if old.model and old.model != session.model:
        session.set_model(old.model)
    if old.effort in session.efforts:
        session.set_effort(old.effort)
    if old.mode == "ask" and session.mode != "ask":
        session.set_mode("ask")
    session.set_planning(session.planning or old.planning)
    await session.set_sandbox(session.sandboxed or old.sandboxed)
    await chat.switch(session)


async def resume(chat: ChatState, argument: str) -> None:
    if is_listed(argument):
        options = await session_options(chat.agent, other_than=chat.session.id)
        session_id = await chat.pick(WHICH_SESSION, options, argument)
    else:
        session_id = await in_thread(saved.resolve_id, argument)
    if session_id == chat.session.id:
        chat.note("That is this session.")
    elif session_id:
        await chat.switch(await resume_session(chat.agent, chat.flags, session_id))


async def usage(chat: ChatState, argument: str) -> None:
    spent = chat.session.usage
    chat.print_table(
        {name.removesuffix("_tokens").replace("_", " "): f"{n:,}" for name, n in spent}
    )
    cost = chat.session.cost
    chat.note(f"{format_usage(spent, cost)} in session {chat.short_id}")
    if cost is None and counted(spent):
        chat.note("The cost is unknown: a model that it used has no price.")
