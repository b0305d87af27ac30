"""The table of version 2's faults, and the ways to plant one that version 1 lacks."""

from .. import planting
from ..planting import Fault, intercepts

FAULTS = {}
"""By name: `requirement/1` and so on."""

PING = "_nod/ping"


def plant(scenarios, requirement, *faults, also="", slow=False):
    for fault in faults:
        planted = Fault(**fault.methods)
        planted.scenarios, planted.also, planted.is_slow = scenarios.split(), {*also.split()}, slow
        _add(requirement, planted)


def as_in_v1(*requirements):
    for name, fault in planting.FAULTS.items():
        if (requirement := name.partition("/")[0]) in requirements:
            _add(requirement, fault)


def _add(requirement, fault):
    count = sum(name.startswith(f"{requirement}/") for name in FAULTS)
    FAULTS[f"{requirement}/{count + 1}"] = fault


def update_in(message):
    return message.get("params", {}).get("update", {})


def is_update(**fields):
    return lambda _, message: fields.items() <= update_in(message).items()


def misreads(test, change):
    """The client reads the messages that pass the test as `change(message)` leaves them."""

    def deliver(proxy, message):
        change(message)
        proxy.to_client(message)

    return intercepts(test, deliver)


def misreads_update(test, **fields):
    return misreads(test, lambda message: update_in(message).update(fields))


def calls_on(test, method, **params):
    def call(proxy, message):
        proxy.call(method, params)
        proxy.to_client(message)

    return intercepts(test, call)
