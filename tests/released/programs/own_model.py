import nod


class Parrot(nod.LanguageModel):
    id = "parrot"

    async def reply(self, request: nod.Request, show: nod.Show) -> nod.Reply:
        await show(nod.TextDelta(f"I have {len(request.messages)} messages."))
        return nod.Reply()


print(nod.ask("Hello", model=Parrot(), home=None).text)
