"""Whose a session is, and so which memories, tasks and other sessions it can reach.

The databases store an owner as its key. A record of nod 0.1 names no owner. It counts as the
machine user's, but since an embedding program may have made it, such a program can open it by id.
"""

from nod_protocol.record import Owner

PERSONAL = Owner(type="personal")
NOBODY = Owner(type="nobody")
"""Stands for all the sessions of nobody's, each of which is an owner of its own."""

UNRECORDED = "unrecorded"
"""The key of a record that names no owner."""


def owner_key(owner: Owner | None) -> str:
    if owner is None:
        return UNRECORDED
    return owner.type if owner.name is None else f"{owner.type}:{owner.name}"


def owner_from_key(key: str) -> Owner:
    type_, _, name = key.partition(":")
    return Owner.model_validate({"type": type_, "name": name or None})


def visible_keys(owner: Owner) -> tuple[str, ...]:
    """The keys of the records that `owner` can list, search and read."""
    return (owner_key(owner), UNRECORDED) if owner == PERSONAL else (owner_key(owner),)


def session_owner(caller: Owner, session_id: str) -> Owner:
    """The owner of a root session that `caller` starts, or opens with no owner recorded."""
    return Owner(type="nobody", name=session_id) if caller == NOBODY else caller


def may_open(caller: Owner, recorded: Owner | None) -> bool:
    """Whether `caller`, who knows a session's id, may open or delete it."""
    if recorded is None or recorded.type == "nobody":
        return caller.type != "user"
    return caller == recorded
