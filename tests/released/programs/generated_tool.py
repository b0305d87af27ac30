from hotel import KINDS, Booking, BookTool, Stay

import nod


class Book(BookTool[nod.Call]):
    async def run(self, arguments: Stay, call: nod.Call) -> Booking:
        booking = Booking(room=12)
        call.session.append(booking)
        return booking


print(nod.ask("Book two nights", tools=[Book()], kinds=KINDS).text)
