"""The helper's own guards, spoken to directly as an ordinary user who was granted one action."""

import array
import errno
import os
import socket
import struct
import subprocess
from pathlib import Path

import pytest
from support.helper import REQUEST, helper, sleeper
from support.polkit import OTHER_USER, as_user
from support.processes import go_on, started, wait_until

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

# From src/events/wire.h.
OPEN, GET_RING, ATTACH, ATTACH_SYSTEM, ENABLE, DISABLE, COUNT_LOST, KALLSYMS, MAPS, CODE = range(1, 11)
ADD_SWITCHES, ADD_WAKINGS, READ_SLOT, TAKE_WAKINGS = 13, 14, 17, 19
KERNEL, COPY_STACKS = 1, 2


def test_own_reaches_the_code_of_own_processes_and_no_other_file():
    with helper("own") as (client, _), sleeper(*as_user()) as (pid, code, data):
        assert client.ask(OPEN, flags=KERNEL | COPY_STACKS, frequency=997) == 0
        assert client.ask(ATTACH, pid=pid) == 0
        assert client.ask(CODE, pid=pid, address=code) == 0
        assert client.file.read(4) == b"\x7fELF"
        assert client.ask(CODE, pid=pid, address=data) == errno.ENOENT


@pytest.mark.parametrize("owner", ["another user", "root", "setgid"])
def test_own_reaches_nobody_else(owner, public):
    prefix = {"another user": as_user(OTHER_USER), "root": [], "setgid": as_user()}[owner]
    program = "sleep"
    if owner == "setgid":
        program = public / "setgid-sleep"
        subprocess.run(["install", "-m2755", f"-g{OTHER_USER}", "/bin/sleep", program], check=True)

    with helper("own") as (client, _), sleeper(*prefix, program=program) as (pid, code, _):
        assert client.ask(OPEN, flags=KERNEL | COPY_STACKS, frequency=997) == 0
        for op in [ATTACH, MAPS, CODE]:
            assert client.ask(op, pid=pid, address=code) == errno.EACCES
            assert client.file is None
        assert client.ask(ATTACH_SYSTEM) == errno.EACCES


@pytest.mark.skipif(os.stat("/proc/self/ns/pid").st_ino != 0xEFFFFFFC, reason="needs the first pid namespace")
def test_own_learns_of_its_own_wakings_only_and_not_from_whom():
    def is_reading(process):
        return "pipe" in Path(f"/proc/{process.pid}/wchan").read_text()

    def echo(process):
        wait_until(lambda: is_reading(process))
        go_on(process)
        process.stdout.readline()

    with helper("own") as (client, _), started(*as_user(), "cat") as own, started(*as_user(OTHER_USER), "cat") as other:
        wait_until(lambda: is_reading(own))
        assert client.ask(OPEN, flags=KERNEL | COPY_STACKS, frequency=997) == 0
        assert [client.ask(op, pid=own.pid) for op in [ADD_SWITCHES, ADD_WAKINGS, ATTACH, ENABLE]] == [0] * 4
        # Two sets of rings are the client's; the third, and the count of everyone's wakings, are not.
        assert client.ask(GET_RING, ring=2 * os.sysconf("SC_NPROCESSORS_ONLN")) == errno.EINVAL
        assert client.ask(READ_SLOT, ring=7) == errno.EINVAL
        echo(own)
        echo(other)
        assert client.ask(TAKE_WAKINGS) == 0
        client.file.seek(0)
        records = client.file.read()

    wakings = []
    while records:
        size = struct.unpack_from("6xH", records)[0]
        if size < 256:  # pid and tid; then in the raw fields the waker, and the name and tid of the woken
            wakings.append(struct.unpack_from("16xii24xi16xi", records))
        else:
            assert struct.unpack_from("24xi", records)[0] == own.pid
        records = records[size:]
    assert (-1, -1, -1, own.pid) in wakings
    assert not {other.pid, os.getpid()} & {number for waking in wakings for number in waking}


def test_system_gives_no_stack_memory():
    with helper("system") as (client, _):
        assert client.ask(OPEN, flags=KERNEL | COPY_STACKS, frequency=997) == errno.EACCES
        assert client.ask(OPEN, flags=KERNEL, frequency=997) == 0
        assert client.ask(OPEN, flags=KERNEL, frequency=997) == errno.EINVAL


def test_malformed_requests_are_refused():
    with helper("system-stacks") as (client, _):
        assert client.ask(ATTACH_SYSTEM) == errno.EINVAL
        assert client.ask(OPEN, version=2, frequency=997) == errno.EPROTO
        for fields in [{"frequency": 0}, {"frequency": 100001}, {"frequency": 997, "flags": 1 << 20}]:
            assert client.ask(OPEN, **fields) == errno.EINVAL
        assert client.ask(OPEN, frequency=997) == 0
        for op, fields in [(0, {}), (99, {}), (GET_RING, {"ring": 9999}), (ATTACH, {"pid": -1}), (MAPS, {})]:
            assert client.ask(op, **fields) == errno.EINVAL


@pytest.mark.parametrize("size, fds", [(REQUEST.size - 1, []), (REQUEST.size + 1, []), (REQUEST.size, [0])])
def test_a_malformed_message_ends_it(size, fds):
    with helper("own") as (client, process):
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", fds))] if fds else []
        client.connection.sendmsg([bytes(size)], rights)
        assert process.wait(60) == 1


def test_serves_only_the_user_who_was_authorised():
    with helper("own", authorised=OTHER_USER) as (_, process):
        assert process.wait(60) == 1
        assert "identify the client" in process.stderr.read()
