"""Speaks to the helper directly, as an ordinary user who was granted one action."""

import contextlib
import os
import socket
import struct
from pathlib import Path

from support.emberline import HELPER
from support.polkit import INSTALLED_HELPER, USER, as_user
from support.processes import started, wait_until

# EmberRequest, of src/events/wire.h.
REQUEST = struct.Struct("IIIIIiQii144s")


class Client:
    def __init__(self, connection):
        self.connection = connection
        self.receive()

    def receive(self):
        """Returns the errno, or None if there is no helper."""
        reply, fds, _, _ = socket.recv_fds(self.connection, 1024, 1)
        self.file = open(fds[0], "rb") if fds else None
        self.reply = reply
        return struct.unpack_from("Ii", reply)[1] if reply else None

    def ask(self, op, version=1, flags=0, frequency=0, ring=0, pid=0, address=0, tid=0, cpu=0, spec=b""):
        """Returns the errno."""
        self.connection.send(REQUEST.pack(version, op, flags, frequency, ring, pid, address, tid, cpu, spec))
        return self.receive()


@contextlib.contextmanager
def helper(*arguments, authorised=USER, namespace=None):
    """On a socket that the user made. In the `namespace` of polkit() the user asks pkexec; else root stands in for that."""
    os.setegid(USER)
    os.seteuid(USER)
    try:
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    finally:
        os.seteuid(0)
        os.setegid(0)
    environment = {"PKEXEC_UID": str(authorised), "PATH": os.environ["PATH"], "ASAN_OPTIONS": "detect_leaks=0"}
    command = [HELPER] if namespace is None else [*namespace, *as_user(), "pkexec", "--disable-internal-agent", INSTALLED_HELPER]
    with ours, theirs, started(*command, *arguments, stdin=theirs, env=environment) as process:
        theirs.close()
        yield Client(ours), process


@contextlib.contextmanager
def sleeper(*prefix, program="sleep"):
    """Yields its pid, and an address in its code and in its data."""
    with started(*prefix, program, 600) as process:
        wait_until(lambda: "nanosleep" in Path(f"/proc/{process.pid}/wchan").read_text())
        maps = [line.split() for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines()]
        code, data = (next(int(m[0].split("-")[0], 16) for m in maps if m[1] == mode) for mode in ["r-xp", "rw-p"])
        yield process.pid, code, data


def event_spec(type, config=0, flags=0, precise=0, tracepoint=b""):
    """An EmberEventSpec."""
    return struct.pack("IHHQ32x96s", type, flags, precise, config, tracepoint)
