"""The one place where the parts of a session are put together, for a root and for a child."""

import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from anyio.abc import TaskGroup

from nod import tools as builtin
from nod.api.options import AgentOptions, SessionOptions, as_settings, is_guard
from nod.base.background_tasks import BackgroundTasks
from nod.base.version import __version__
from nod.config import Workspace, settings_warnings
from nod.engine import Editor, ParentLink, Part, SessionContext, User
from nod.engine.event_stream import ChildEventStream
from nod.permissions import Gate
from nod.providers import Catalog, Connections
from nod.record import FORMAT, Codec, Conversation, Record, State, Store, TurnProgress
from nod.record.folders import as_hex
from nod.record.index import Index
from nod.record.owners import session_owner
from nod.record.recovery import recover
from nod.runtime.saved_preset import save_preset
from nod.tools.instructions import ProjectInstructions
from nod_protocol.record import Directories, ModelChoice, Owner, Parent, SessionStart, SystemPrompt
from nod_protocol.settings import Settings
from nod_protocol.tools import TOOLS


@dataclass(eq=False, kw_only=True)
class Assembly:
    """What all the sessions of one agent share."""

    workspace: Path
    options: AgentOptions
    parts: tuple[Part, ...]
    """The embedding program's own tools and watchers."""
    home: Path | None
    environ: Mapping[str, str]
    store: Store
    codec: Codec
    index: Index
    connections: Connections = field(default_factory=Connections)
    data: Path = field(init=False)
    """Set, like `tasks`, when the agent is opened."""
    tasks: TaskGroup = field(init=False)

    def create_record(
        self, workspace: Workspace, owner: Owner, parent: Parent | None = None
    ) -> Record:
        session_id = uuid.uuid4().hex
        start = SessionStart(
            format=FORMAT,
            session_id=session_id,
            cwd=str(workspace.cwd),
            cwd_hex=as_hex(workspace.cwd),
            workspace=str(self.workspace),
            version=__version__,
            parent=parent,
            owner=session_owner(owner, session_id),
        )
        return Record.create(self.store, self.codec, start)

    def open_record(self, session_id: str) -> Record:
        return Record.open(self.store, self.codec, session_id)

    async def load_record(self, session_id: str) -> Record:
        """`open_record` for a root, whose record may be long."""
        return await Record.load(
            self.store, self.codec, session_id, (State, TurnProgress, Conversation)
        )

    def outputs(self, session_id: str) -> Path:
        return self.data / "outputs" / session_id

    def root(
        self,
        record: Record,
        caller: Owner,
        workspace: Workspace,
        settings: Settings,
        options: SessionOptions,
    ) -> tuple[SessionContext, Catalog]:
        """A session with no tools yet, and its models. Nothing is written before `ready`."""
        given: dict[str, Any] = {**self.options, **options}
        catalog = Catalog(settings, self.home, self.environ, self.connections)
        outputs = self.outputs(record.start.session_id)
        context = SessionContext(
            record=record,
            owner=record.start.owner or session_owner(caller, record.start.session_id),
            index=self.index,
            workspace=workspace,
            settings=settings,
            home=self.home,
            data=self.data,
            outputs=outputs,
            environ=self.environ,
            key_variables=catalog.key_variables(),
            provider_secrets=catalog.secrets,
            user=User(
                approve=given.get("on_permission"),
                ask=given.get("on_question"),
                editor=options.get("editor", Editor()),
            ),
            gate=Gate(settings, workspace, self.home, outputs),
            background=BackgroundTasks(self.tasks),
            mcp_servers={**self.options.get("mcp_servers", {}), **options.get("mcp_servers", {})},
            user_mcp=given.get("user_mcp", False),
            has_own_guards=any(map(is_guard, self.parts)),
            open_child=self._child,
        )
        return context, catalog

    def ready(self, root: SessionContext, model: str | None, options: SessionOptions) -> None:
        prompt = options.get("system_prompt", self.options.get("system_prompt"))
        if isinstance(prompt, str):
            prompt = SystemPrompt(mode="append", text=prompt)
        paths = [os.path.abspath(each) for each in options.get("directories", ())]
        self._equip(root, model, prompt, paths)
        save_preset(root, as_settings(self.options))
        root.watchers.add(self.index, trusted=True)  # Not children, which may be thousands.
        dead_rules = root.gate.dead_rules({*TOOLS, *root.tools})
        for warning in (*settings_warnings(self.home, root.workspace.cwd), *dead_rules):
            root.warn(warning)

    def _child(self, parent: ParentLink, session_id: str | None = None) -> SessionContext:
        """A child shares its parent's gate, user and settings, so it can never hold more."""
        above = parent.session
        if session_id is None:
            origin = Parent(session_id=above.id, call_id=parent.call_id)
            record = self.create_record(above.workspace, above.owner, origin)
        else:
            record = self.open_record(session_id)
        child = replace(
            above,
            record=record,
            parent=parent,
            outputs=above.outputs / record.start.session_id,
            outlet=ChildEventStream(record.start.session_id, lambda: above.outlet),
            background=BackgroundTasks(self.tasks),
            tools=dict(above.tools),
            commands={},
        )
        try:
            child.model = above.model.for_child()
            self._equip(child, child.model.full_id, above.state.system_prompt, [])
        except BaseException:
            record.close()
            raise
        return child

    def _equip(
        self,
        session: SessionContext,
        model: str | None,
        prompt: SystemPrompt | None,
        paths: list[str],
    ) -> None:
        """Close what a crash left open, append whatever the options change, and add the tools."""
        recover(session.record, self.open_record)
        state = session.state
        if state.model is None and model is not None:
            session.append(ModelChoice(model=model))
        if paths != state.directories:
            session.append(Directories(paths=paths))
        if prompt is not None and prompt != state.system_prompt:
            session.append(prompt)
        session.record.on_append = session.share
        session.equip(ProjectInstructions(session), *builtin.equip(session), *self.parts)
