"""A session whose turns a test dictates, and the exact state of a folder."""

import os
import stat
from contextlib import asynccontextmanager

import nod
from tests.support.models import FunctionModel
from tests.support.world import call


def bash(command, **arguments):
    return call("bash", command=command, **arguments)


def write(path, content):
    return call("write", file_path=str(path), content=content)


def edit(path, old, new):
    change = call("edit", file_path=str(path), old_string=old, new_string=new)
    return call("read", file_path=str(path)), change


def state_of(top):
    """Each path below `top`, with its mode and its bytes or its link's target."""
    found = {}
    for folder, folders, files in os.walk(top):
        for name in folders + files:
            path = os.path.join(folder, name)
            mode, content = os.lstat(path).st_mode, None
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, top)] = (mode, content)
    return found


class Director(FunctionModel):
    """Plays the steps that it is handed. A step that is a function runs as the model thinks."""

    def __init__(self):
        super().__init__(self._next)
        self.steps = []

    def _next(self, request):
        while request.purpose == "step" and self.steps:
            if not callable(step := self.steps.pop(0)):
                return step
            step()
        return "Done." if request.purpose == "step" else "SUMMARY"

    async def turn(self, session, *steps, prompt="Go on."):
        self.steps = list(steps)
        return await session.prompt(prompt)


async def allow(request):
    return nod.Approval(decision="allow")


@asynccontextmanager
async def directed(world, **options):
    """An agent that is allowed everything, and its model."""
    model = Director()
    settings = {"permission_mode": "ask", **options.pop("settings", {})}
    options = {"on_permission": allow, **options}
    async with world.agent(model=model, settings=settings, **options) as agent:
        yield agent, model
