from pydantic import BaseModel

import nod


class Verdict(BaseModel):
    safe: bool


print(nod.ask("Is `rm -rf /` safe?", output=Verdict).output.safe)
