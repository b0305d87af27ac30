"""The seccomp filter that keeps a command from the host's Unix sockets and its keyring.

A socket file can be connected to through a read-only mount, and can lie anywhere. So without
Landlock, the filter lets no Unix socket be made, except a pair that cannot be pointed at a path.
"""

import errno
import socket
import struct
from typing import NamedTuple


class _Machine(NamedTuple):
    audit_arch: int
    socket: int
    socketpair: int
    keyring_calls: tuple[int, ...]


MACHINES = {
    "x86_64": _Machine(0xC000003E, 41, 53, (248, 249, 250)),
    "aarch64": _Machine(0xC00000B7, 198, 199, (217, 218, 219)),
}
_IO_URING_SETUP = 425  # A ring could make a socket without the system call.
_X32_CALLS = 0x4000_0000
_AF_NETLINK = 16
_SOCKET_TYPE_MASK = 0xF

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _FAIL = 0x7FFF_0000, 0x0005_0000


def seccomp_filter(machine_name: str, *, unix_sockets: bool) -> bytes:
    """A classic BPF program. The system calls of another ABI, such as i386, all fail."""
    machine = MACHINES[machine_name]
    allow, missing = _step(_RETURN, _ALLOW), _step(_RETURN, _FAIL | errno.ENOSYS)
    refuse = _step(_RETURN, _FAIL | errno.EAFNOSUPPORT)
    families = (socket.AF_INET, socket.AF_INET6, _AF_NETLINK, *[socket.AF_UNIX] * unix_sockets)
    pair_types = (socket.SOCK_STREAM, socket.SOCK_SEQPACKET, *[socket.SOCK_DGRAM] * unix_sockets)
    return b"".join(
        [
            _step(_LOAD, _ARCH),
            _step(_IF_EQUAL, machine.audit_arch, skip_if_true=1) + missing,
            _step(_LOAD, _NUMBER),
            _step(_IF_AT_LEAST, _X32_CALLS, skip_if_false=1) + missing,
            *(_when(call, missing) for call in (_IO_URING_SETUP, *machine.keyring_calls)),
            _when(
                machine.socket,
                _step(_LOAD, _FIRST_ARGUMENT),
                *(_when(family, allow) for family in families),
                refuse,
            ),
            _when(
                machine.socketpair,
                _step(_LOAD, _SECOND_ARGUMENT),
                _step(_AND, _SOCKET_TYPE_MASK),
                *(_when(kind, allow) for kind in pair_types),
                refuse,
            ),
            allow,
        ]
    )


def _when(value: int, *steps: bytes) -> bytes:
    body = b"".join(steps)
    return _step(_IF_EQUAL, value, skip_if_false=len(body) // 8) + body


def _step(code: int, value: int, *, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)
