import anyio

import nod


@nod.tool
def stock(item: str) -> int:
    """How many of an item are in the warehouse."""
    return {"bolts": 40}.get(item, 0)


async def main() -> None:
    async with nod.Agent(tools=[stock]) as agent:
        session = await agent.new_session()
        print((await session.prompt("Do we have bolts?")).text)


anyio.run(main)
