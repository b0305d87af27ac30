"""The composition root: the one place where a session is built, be it a root or a child."""

import uuid
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from nod.base.notifier import Notifier
from nod.base.version import __version__
from nod.config import Workspace
from nod.engine import Services
from nod.engine.children import Children
from nod.engine.event_stream import EventStream
from nod.engine.permissions_command import permissions_command
from nod.engine.session import EngineSession, ParentLink
from nod.providers import Catalog
from nod.record import FORMAT, Record, State, Writer
from nod.record.folders import as_hex
from nod.record.owners import session_owner
from nod.record.recovery import recover
from nod.record.rewinds import rewind_for_child
from nod.runtime.config import (
    Overrides,
    ResolvedConfig,
    SessionConfig,
    resolve_config,
)
from nod.runtime.model_selection import ModelSelection
from nod.runtime.planning import start_planning
from nod.runtime.questions import AttachedUsers
from nod.runtime.sandbox import open_sandbox
from nod.runtime.saved_guards import save_guards
from nod.runtime.saved_preset import save_preset
from nod.runtime.session_tree import SharedResources, TreeInputs, tree_inputs
from nod.system.open_files import raise_open_file_limit
from nod.system.threads import in_thread
from nod.tools import built_in_extensions
from nod.tools.hooks import hook_warnings
from nod_protocol import Model
from nod_protocol.record import (
    Directories,
    Entry,
    ModelChoice,
    Owner,
    Parent,
    SessionStart,
    SystemPrompt,
)
from nod_protocol.tools import TOOLS


class RootSession(NamedTuple):
    session: EngineSession
    models: ModelSelection
    first_event_seq: int
    """The entries before this one only open the session, and no turn's stream has them."""


@dataclass(eq=False, repr=False)
class SessionBuilder:
    """Builds one root session and its children. Its fields outlast a rebuild with new options."""

    shared: SharedResources
    caller: Owner
    writer: Writer = field(default_factory=Writer)
    events: EventStream = field(default_factory=EventStream)
    command_changes: Notifier = field(default_factory=Notifier)
    users: AttachedUsers = field(init=False)

    def __post_init__(self) -> None:
        self.users = AttachedUsers(self.events)
        raise_open_file_limit()  # Each session holds a record and a connection.

    async def create_record(
        self, workspace: Workspace, owner: Owner, parent: Parent | None = None
    ) -> Record:
        session_id = uuid.uuid4().hex
        start = SessionStart(
            format=FORMAT,
            session_id=session_id,
            cwd=str(workspace.cwd),
            cwd_hex=as_hex(workspace.cwd),
            workspace=str(self.shared.config.workspace),
            version=__version__,
            parent=parent,
            owner=session_owner(owner, session_id),
        )
        return await self.shared.records.create(start, self.writer)

    def resolve(
        self, record: Record, config: SessionConfig, overrides: Overrides
    ) -> ResolvedConfig:
        """An open session's config, with the overrides of another handle."""
        agent, config = self.shared.config, replace(config, overrides=overrides)
        return resolve_config(agent, config, agent.workspace, record.fold(State).preset)

    async def build_root(self, record: Record, resolved: ResolvedConfig) -> RootSession:
        shared, agent = self.shared, self.shared.config
        config, workspace, settings, files = resolved
        catalog = Catalog(settings, agent.home, agent.environ, shared.connections)
        models = ModelSelection(record, catalog, config.overrides.model or agent.model)
        options = {**agent.settings, **config.overrides.settings}
        tasks = shared.tasks.sibling()
        inputs = tree_inputs(
            shared,
            record,
            resolved,
            caller=self.caller,
            users=self.users,
            catalog=catalog,
            tasks=tasks,
        )
        session, gate = EngineSession(record, inputs.tree, tasks, None), inputs.tree.gate

        def publish_and_index(entry: Entry[Model]) -> None:
            session.publish(entry)
            shared.index.note_growth(session.id, session.tasks)  # Children may be thousands.

        record.on_written = publish_and_index
        try:
            model_id, paths = (
                models.id and models.full_id(models.id),
                list(map(str, config.directories)),
            )
            await inputs.tree.snapshots.recover()
            await self._set_up(session, inputs, model_id, config.system_prompt, paths)
            session.registry.commands["permissions"] = permissions_command(
                gate, settings.permissions
            )
            await session.registry.scan_command_files()
            first_event_seq = len(record.entries)
            save_preset(session, options)
            save_guards(record, config.overrides, agent)
            await open_sandbox(session)
            start_planning(session, options)
            dead_rules = gate.dead_rules(tools := {*TOOLS, *session.registry.tools})
            ignored = files.warnings(workspace.boundary)
            for warning in (*ignored, *dead_rules, *hook_warnings(inputs.hooks, tools)):
                session.warn(warning)
            await record.flush()
        except BaseException:
            await session.wind_down()
            raise
        session.watchers.start()
        return RootSession(session, models, first_event_seq)

    async def _build_child(
        self, inputs: TreeInputs, link: ParentLink, session_id: str | None
    ) -> EngineSession:
        parent = link.session
        if session_id is None:
            origin = Parent(session_id=parent.id, call_id=link.call_id)
            record = await self.create_record(parent.workspace, inputs.storage.owner, origin)
        else:
            record = await self._open_record(session_id)
        session = EngineSession(record, inputs.tree, self.shared.tasks.sibling(), link)
        try:
            records = parent.record.entries, record.entries
            if session_id and (back := await in_thread(rewind_for_child, *records)):
                await record.rewind(back)
            session.turn.model = parent.model.for_child()
            session.registry.tools.update(parent.registry.tools)
            await self._set_up(
                session, inputs, session.model.full_id, parent.state.system_prompt, []
            )
            await record.flush()
        except BaseException:
            await session.aclose()
            raise
        record.on_written = session.publish
        session.watchers.start()
        return session

    async def _set_up(
        self,
        session: EngineSession,
        inputs: TreeInputs,
        model_id: str | None,
        prompt: SystemPrompt | None,
        directories: list[str],
    ) -> None:
        """Close what a crash left open, record what the options change, and register the tools."""
        await recover(session.record, self._open_record)
        state, agent, tree = session.state, self.shared.config, inputs.tree
        overrides = inputs.config.overrides
        if state.model is None and model_id is not None:
            session.append(ModelChoice(model=model_id))
        if directories != state.directories:
            session.append(Directories(paths=directories))
        if prompt is not None and prompt != state.system_prompt:
            session.append(prompt)
        services = Services(
            session=session.context,
            is_child=session.parent is not None,
            entries=[each.record.entries for each in session.ancestry],
            turn=session.turn,
            permission_mode=lambda: session.mode,
            planning=lambda: session.planning,
            sandboxed=lambda: session.sandboxed,
            registry=session.registry,
            commands_changed=self.command_changes.notify,
            children=Children(session, partial(self._build_child, inputs)),
            tasks=session.tasks,
            outputs=session.outputs,
            root_outputs=tree.outputs,
            gate=tree.gate,
            sandbox=tree.sandbox,
            snapshots=tree.snapshots,
            jobs=tree.jobs,
            user=tree.user,
            secrets=tree.secrets,
            environment=inputs.environment,
            storage=inputs.storage,
            mcp_servers={**agent.mcp_servers, **inputs.config.mcp_servers},
            user_mcp=agent.user_mcp,
            hooks=inputs.hooks,
            has_own_guards=agent.has_own_guards or bool(overrides.guarding),
        )
        session.registry.register(
            *built_in_extensions(services), *agent.extensions, *overrides.extensions
        )

    async def _open_record(self, session_id: str) -> Record:
        return await self.shared.records.open(session_id, self.writer)
