"""The suite of each protocol version. Only the one that is asked for is imported."""

from importlib import import_module

from nod_conformance.core.suite import Suite

PROTOCOLS = (1, 2)


def load_suite(protocol: int) -> Suite:
    if protocol not in PROTOCOLS:
        raise ValueError(f"There is no protocol version {protocol}. Choose 1 or 2.")
    suite: Suite = import_module(f"nod_conformance.clients.v{protocol}.suite").SUITE
    return suite
