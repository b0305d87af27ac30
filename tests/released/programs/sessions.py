import anyio

import nod
from nod.testing import ScriptedModel, call


class Turns:
    count = 0

    def apply(self, entry):
        self.count += entry.kind == "turn/start"


@nod.tool
def where(call: nod.Call) -> str:
    session = call.session
    session.warn("Looking.")
    session.tell("Be brief.")
    return f"{session.workspace.cwd.name} {session.settings.permission_mode} {len(session.id)}"


class Counter(nod.Watcher):
    async def on_turn_stopping(self, fact, session):
        print("turn", session.fold(Turns).count)


async def main():
    model = ScriptedModel([call("where"), "One", "Two"])
    options = {"tools": [where], "watchers": [Counter()], "preset": nod.Preset(only=[])}
    async with nod.Agent(model=model, home=None, store=nod.MemoryStore(), **options) as agent:
        session = await agent.new_session(system_prompt="Be kind.")
        session.set_mode("code")
        print(session.entries[-1].kind, session.mode, session.model)
        print((await session.prompt("Go")).text)
        print(*[each.data.text for each in session.entries if each.kind == "tool/result"])
        session = await agent.open_session(session.id)
        print((await session.prompt("Again")).text)
        await session.close()
        print(len((await agent.list_sessions()).sessions))
        await agent.delete_session(session.id)
        print(len((await agent.list_sessions()).sessions))


anyio.run(main)
