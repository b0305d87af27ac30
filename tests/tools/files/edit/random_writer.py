"""A program in which a careless model changes files at random: `random_writer SEED FOLDER HOME`.

It prints the lines that were reported as added and as removed, and those removed unseen.
"""

import fcntl
import itertools
import json
import os
import random
import sys
from collections import Counter
from pathlib import Path

import anyio

import nod
from nod_protocol.record import RequestedCall, ToolResult

FILES = ["a", "sub/b"]
NAMES = {"a": ["a", "link", "missing/../a"], "sub/b": ["sub/b", "hard"]}
STEPS = 150


class Careless(nod.LanguageModel):
    """It writes back whatever it last saw of a file, however little and however old that is."""

    context_window = 10**7

    def __init__(self, seed, folder):
        self.draw, self.folder = random.Random(seed), folder
        self.lines = (f"<{seed}.{number}>" for number in itertools.count())
        self.views = {file: {} for file in FILES}
        self.seen, self.files = set(), {}
        self.added, self.removed, self.unseen, self.done = [], [], [], Counter()

    async def reply(self, request, show):
        results = itertools.takewhile(lambda m: isinstance(m, ToolResult), request.messages[::-1])
        self.take([each for each in results if not each.code][::-1])
        if request.replies == STEPS:
            await show(nod.TextDelta("done"))
            return nod.Reply()
        self.meddle()
        file = self.draw.choice(FILES)
        name, calls = self.draw.choice(NAMES[file]), []
        for tool in self.draw.choice(["r", "r", "e", "w", "re", "rw", "rew", "ree"]):
            tool, arguments = self.choose(tool, file)
            self.files[id_ := f"call{len(self.files)}"] = file
            text = json.dumps({"file_path": name, **arguments})
            calls.append(RequestedCall(id=id_, name=tool, arguments=text))
        return nod.Reply(calls=calls)

    def choose(self, tool, file):
        draw, view = self.draw, [line for _, line in sorted(self.views[file].items())]
        if tool == "r" or not view:
            page = {"offset": draw.randint(1, 5), "limit": draw.randint(1, 8)}
            return "read", page if draw.random() < 0.4 else {}
        self.seen.add(new := next(self.lines))
        if tool == "w":
            return "write", {"content": "".join(f"{line}\n" for line in [*view, new])}
        old = draw.choice(view)
        return "edit", {"old_string": old, "new_string": draw.choice([new, f"{old}\n{new}"])}

    def take(self, results):
        """Changes first: what the same reply has read, it had not seen when it made them."""
        for result in results:
            for change in result.changes:
                old, new = Counter(change.old_text.split()), Counter(change.new_text.split())
                self.added += (new - old).elements()
                self.removed += (old - new).elements()
                self.unseen += set(old - new) - self.seen
                self.done[result.name] += 1
        for result in results:
            rows = (line.split("\t") for line in result.text.splitlines() if "\t" in line)
            if page := {int(number): line for number, line in rows}:
                file = self.files[result.call_id]
                self.views[file] = page if 1 in page else self.views[file] | page
                self.seen.update(page.values())

    def meddle(self):
        """As another program. It waits for the lock, so that it never races with a last check."""
        if self.draw.random() < 0.1:
            path, held = self.folder / self.draw.choice(FILES), []
            for each in (path.parent, path):
                held.append(os.open(each, os.O_RDONLY))
                fcntl.flock(held[-1], fcntl.LOCK_EX)
            lines = path.read_text().splitlines()
            self.added.append(new := next(self.lines))
            lines.insert(self.draw.randint(0, len(lines)), new)
            path.write_text("".join(f"{line}\n" for line in lines))
            for descriptor in held:
                os.close(descriptor)
            self.done["outside"] += 1

    async def approve(self, request):
        self.meddle()
        return nod.Approval(decision="allow")


async def main(seed, folder, home):
    model = Careless(seed, Path(folder))
    async with nod.Agent(folder, home=home, model=model, on_permission=model.approve) as agent:
        session = await agent.new_session()
        print("ready", flush=True)
        sys.stdin.readline()
        await session.prompt("go")
    print(json.dumps({key: vars(model)[key] for key in ("added", "removed", "unseen", "done")}))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
