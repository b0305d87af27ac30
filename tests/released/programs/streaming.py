import anyio

import nod


async def approve(request: nod.ApprovalRequest) -> nod.Approval:
    if request.card.kind == "edit":
        return nod.Approval(decision="allow")
    return nod.Approval(decision="reject", note="Only edit files here.")


async def main() -> None:
    async with nod.Agent(on_permission=approve) as agent:
        session = await agent.new_session()
        async with session.stream("Tidy the README") as turn:
            async for event in turn:
                match event:
                    case nod.TextDelta(text):
                        print(text, end="")
                    case nod.Entry(kind="tool/result", data=result):
                        print(result)
            print((await turn.result()).usage)


anyio.run(main)
