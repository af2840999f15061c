"""Each sample is named from the very file that was mapped, whatever becomes of that file."""

import os
import re
import subprocess

import pytest
from pytest import approx
from support.emberline import EMBERLINE, SANITIZED, assert_split, build, folded, record, report, rows, share
from support.processes import finish, go_on, recording, started

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
with_and_without_build_id = pytest.mark.parametrize("ids", ["-Wl,--build-id", "-Wl,--build-id=none"])


def plugin(path, name, *flags):
    return build(path, "plugin.c", "-shared", "-fPIC", f"-DWORK={name}", *flags)


@pytest.fixture(scope="module")
def host(public):
    return build(public / "plugin-host", "plugin-host.c")


def assert_plugins(capture, **times_ms):
    stacks = folded(capture)
    for name, ms in times_ms.items():
        found = share(stacks, lambda frames: f";main;plugin_run;{name};" in ";".join(frames) + ";")
        assert found == approx(ms / sum(times_ms.values()), abs=0.06), name


def test_opens_with_its_names_after_the_program_is_gone(capture, tmp_path):
    program = build(tmp_path / "gone", "split.c")
    record(capture, "--", program, 500)
    program.unlink()
    assert_split(capture)


def test_two_libraries_at_one_address(capture, host, tmp_path):
    command = [host, plugin(tmp_path / "a.so", "first"), 100, plugin(tmp_path / "b.so", "second"), 300]
    with recording(capture, "--", *command) as recorder:
        go_on(recorder)
        assert recorder.stdout.readline() == recorder.stdout.readline()
        finish(recorder)
    assert_plugins(capture, first=100, second=300)


@with_and_without_build_id
def test_a_library_is_rebuilt_while_it_runs(capture, host, tmp_path, ids):
    library = plugin(tmp_path / "a.so", "before", ids)
    with started(host, library, 100, library, 300) as target:
        target.stdout.readline()
        with recording(capture, "-p", target.pid) as recorder:
            plugin(library, "after", ids)
            go_on(target)
            go_on(target)
            finish(recorder)
    assert_plugins(capture, before=100, after=300)


@with_and_without_build_id
def test_a_program_overwritten_in_place_never_lends_its_names(capture, tmp_path, ids):
    program = build(tmp_path / "program", "split.c", ids)
    other = build(tmp_path / "other", "split.c", ids, "-Dhalf=impostor", "-O1")
    record(capture, "--", "sh", "-c", f"{program} 300; cat {other} > {program}")
    assert "impostor" not in rows(capture)
    assert rows(capture, "--view", "modules")["program"]["self"] > 2e8


@with_and_without_build_id
def test_a_program_deleted_before_attaching(capture, tmp_path, ids):
    program = build(tmp_path / "deleted", "crowd.c", ids)
    with started(program, 1, 150) as target:
        target.stdout.readline()
        build(program, "split.c", ids)
        with recording(capture, "-p", target.pid) as recorder:
            go_on(target)
            finish(recorder)
    assert rows(capture)["toil"]["module"] == "deleted"


@needs_root
def test_a_library_deleted_before_attaching(capture, host, tmp_path):
    library = plugin(tmp_path / "a.so", "vanished")
    with started(host, library, 200) as target:
        target.stdout.readline()
        library.unlink()
        with recording(capture, "-p", target.pid) as recorder:
            go_on(target)
            finish(recorder)
    assert_plugins(capture, vanished=200)


@needs_root
@with_and_without_build_id
def test_a_program_in_another_mount_namespace(capture, tmp_path, ids):
    """Our own namespace has another program at the same path."""
    real = build(tmp_path / "real", "split.c", ids)
    place = tmp_path / "place"
    place.mkdir()
    build(place / "program", "split.c", ids, "-Dhalf=impostor")
    script = f"mount -t tmpfs tmpfs {place}; cp {real} {place}/program; exec {place}/program 600"
    record(capture, "--", "unshare", "--mount", "sh", "-ec", script)
    assert_split(capture, "--process", "program")


@pytest.mark.skipif(SANITIZED, reason="the leak checker cannot run under strace")
def test_hundreds_of_compilers_open_each_file_once(capture, tmp_path):
    (tmp_path / "a.c").write_text("int f (int n) { return n < 2 ? n : f (n - 1) + f (n - 2); }")
    script = "for i in $(seq 200); do gcc -O1 -S a.c; done"
    log = tmp_path / "log"
    # Without -f: the main thread does all the opening.
    trace = ["strace", "-y", "-e", "trace=openat", "-e", "status=successful", "-o", log]
    subprocess.run([*trace, EMBERLINE, "record", "-o", capture, "--", "sh", "-c", script], cwd=tmp_path, check=True)

    assert len(re.findall(r"= \d+</\S*/cc1>$", log.read_text(), re.M)) == 1
    assert [row["name"] for row in report(capture, "--view", "modules")["rows"]].count("cc1") == 1
    assert share(folded(capture, "--process", "cc1"), lambda frames: "main" in frames) > 0.5
