"""An ordinary user whom a real polkitd allows the own-process action alone, and who asks the helper for more."""

import errno
import mmap
import os
import struct
import subprocess
from pathlib import Path

import pytest
from integration.recording.test_helper import (
    ADD_SWITCHES, ATTACH, ATTACH_SYSTEM, CODE, COPY_STACKS, ENABLE, GET_RING, KERNEL, MAPS, OPEN,
)  # fmt: skip
from support.emberline import query
from support.helper import event_spec, helper
from support.polkit import OTHER_USER, USER, as_user, polkit, user_runs
from support.processes import go_on, started

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root to set up polkit")

# From src/events/wire.h and linux/perf_event.h.
ADD_SAMPLED, ADD_WAKINGS, WATCH_WAKER, OPEN_COUNTER = 11, 14, 21, 64
SOFTWARE, TRACEPOINT = 1, 2
OURS, THEIRS = "0urS3cr3", "Th31rS3c"


@pytest.fixture(scope="module")
def namespace():
    with polkit({"own": "YES"}) as enter:
        yield enter


@pytest.fixture
def client(namespace):
    with helper("own", namespace=namespace) as (client, _):
        assert client.ask(OPEN, flags=KERNEL | COPY_STACKS, frequency=997) == 0
        yield client


def keeping(secret, uid, *command):
    return started(*as_user(uid), *command, env={"SECRET": secret, "PATH": os.environ["PATH"]})


def ring_sizes(client):
    """Of the rings that the last reply announced."""
    return [struct.unpack_from("20xI", client.reply)[0]] * os.sysconf("SC_NPROCESSORS_ONLN")


def read_ring(client, ring, size):
    assert client.ask(GET_RING, ring=ring) == 0
    with mmap.mmap(client.file.fileno(), mmap.PAGESIZE + size) as mapping:
        head = struct.unpack_from("1024xQ", mapping)[0]
        return mapping[mmap.PAGESIZE : mmap.PAGESIZE + head]


@pytest.mark.parametrize("arguments, status", [
    (["system"], 127), (["system-stacks"], 127), (["system", "own"], 127), ([], 127), (["own "], 127), (["own", "system"], 2),
])  # fmt: skip
def test_no_other_grant_starts(namespace, arguments, status):
    with helper(*arguments, namespace=namespace) as (client, process):
        assert client.reply == b"" and process.wait(60) == status


def test_the_lesser_system_action_does_not_give_the_greater():
    with polkit({"system": "YES"}) as namespace:
        with helper("system-stacks", namespace=namespace) as (_, process):
            assert process.wait(60) == 127
        with helper("system", namespace=namespace) as (client, _):
            assert client.ask(OPEN, flags=KERNEL | COPY_STACKS, frequency=997) == errno.EACCES


def test_the_helper_keeps_no_right_to_others_files_or_memory(namespace):
    with helper("own", namespace=namespace) as (client, process):
        status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
        dac_override, dac_read_search, setuid, sys_ptrace = 1, 2, 7, 19
        assert status["Uid"].split() == [str(USER)] * 4 and status["Groups"].split() == []
        assert not [bit for bit in (dac_override, dac_read_search, setuid, sys_ptrace) if int(status["CapEff"], 16) >> bit & 1]

        # Neither through itself nor from outside can the user get at the rights that it does keep.
        assert client.ask(OPEN, flags=KERNEL, frequency=997) == 0
        assert subprocess.run([*as_user(), "ls", f"/proc/{process.pid}/fd"], capture_output=True).returncode != 0
        for op in ATTACH, MAPS, OPEN_COUNTER:
            assert client.ask(op, pid=process.pid, tid=process.pid, spec=event_spec(SOFTWARE)) == errno.EACCES


def test_no_request_reaches_another_user_or_the_whole_system(client, secretive):
    with keeping(THEIRS, OTHER_USER, secretive, 10**6) as other, keeping(OURS, USER, secretive, 10**6) as own:
        assert other.stdout.readline() and own.stdout.readline()
        maps = [line.split() for line in Path(f"/proc/{other.pid}/maps").read_text().splitlines()]
        assert client.ask(ADD_SWITCHES) == 0
        has_wakings = client.ask(ADD_WAKINGS) == 0
        assert client.ask(ATTACH, pid=own.pid) == 0

        refused = [(ATTACH_SYSTEM, {}), (ATTACH, {"pid": other.pid}), (MAPS, {"pid": other.pid})]
        refused += [(CODE, {"pid": other.pid, "address": int(fields[0].split("-")[0], 16)}) for fields in maps]
        refused += [(OPEN_COUNTER, {"tid": tid, "spec": event_spec(SOFTWARE)}) for tid in (other.pid, -1)]
        refused += [(WATCH_WAKER, {"tid": other.pid})] * has_wakings
        for op, fields in refused:
            assert client.ask(op, **fields) == errno.EACCES and client.file is None, (op, fields)


def test_the_rings_hold_own_stack_memory_and_no_one_elses(client, secretive, public):
    """Even once the process has become another user's, by a setuid program."""
    setuid = public / "setuid"
    subprocess.run(["install", "-m4755", f"-o{OTHER_USER}", secretive, setuid], check=True)
    script = f"echo ready; read go; {secretive} 30; SECRET={THEIRS} exec {setuid} 100"
    with keeping(THEIRS, OTHER_USER, secretive, 10**6) as other, keeping(OURS, USER, "sh", "-c", script) as own:
        assert other.stdout.readline() and own.stdout.readline()
        sizes = ring_sizes(client)
        assert client.ask(ADD_SWITCHES) == 0
        sizes += ring_sizes(client)
        assert client.ask(ATTACH, pid=own.pid) == client.ask(ENABLE) == 0
        go_on(own)
        assert own.stdout.read() == "kept\nkept\n"
        records = b"".join(read_ring(client, ring, size) for ring, size in enumerate(sizes))
    # The shell's own stack holds that secret once, and only the program repeats it.
    assert (OURS * 64).encode() in records and (THEIRS * 2).encode() not in records


@pytest.mark.parametrize("name", ["waking", "wakeup", "wakeup_new", "stat_runtime", "stat_wait"])
def test_what_may_sample_a_waker_is_refused(client, name):
    assert client.ask(ADD_SAMPLED, spec=event_spec(TRACEPOINT, tracepoint=f"sched:sched_{name}".encode())) == errno.EACCES
    assert client.ask(ADD_SAMPLED, spec=event_spec(TRACEPOINT, tracepoint=b"sched:sched_switch")) == 0


def test_the_refusal_names_a_remedy_that_works(public):
    capture, event = public / "wakings.ember", ["-e", "sched:sched_waking"]
    _, errors = user_runs(public, {"own": "YES"}, "record", "-o", capture, *event, "--", "true", status=1)
    assert "other users’ programs" in errors and "(-a)" in errors and not capture.exists()
    user_runs(public, {"system": "YES"}, "record", "-o", capture, *event, "-a", "--", "sh", "-c", "sleep 0.01 | cat")
    assert query(capture, "SELECT raw > 0 FROM totals") == [["1"]]


def test_a_malformed_request_is_refused_and_a_malformed_message_ends_it(namespace):
    with helper("own", namespace=namespace) as (client, process):
        assert client.ask(OPEN, frequency=2**32 - 1) == errno.EINVAL
        assert client.ask(OPEN, flags=KERNEL, frequency=997) == 0
        for spec in event_spec(TRACEPOINT, tracepoint=b"a" * 96), event_spec(TRACEPOINT, tracepoint=b"../..:etc"), event_spec(SOFTWARE, 99):
            assert client.ask(ADD_SAMPLED, spec=spec) == errno.EINVAL
        client.connection.send(b"short")
        assert process.wait(60) == 1
