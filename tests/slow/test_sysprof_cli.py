"""Captures of the real sysprof-cli, which takes seconds to bundle its symbols."""

import functools
import os
import subprocess

import pytest

from support.emberline import build, folded, info, report, share
from support.imported import sql
from support.polkit import polkit
from support.processes import started, wait_until


def record(enter, capture, options, program, *args):
    # Without a terminal it complains that it has no polkit agent, which must not be fatal.
    command = [*enter, "env", "-u", "G_DEBUG", "sysprof-cli", "--force", *options, capture, "--", program, *args]

    def has_mappings():
        """Sysprof asks for them while the program runs, and on a busy machine may be too late."""
        subprocess.run(command, check=True, timeout=120)
        return capture.read_bytes().count(bytes(program) + b"\0") > 1

    wait_until(has_mappings, timeout=300)


@pytest.fixture(scope="module")
def sysprof():
    """Records with sysprofd on a private bus."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    with open("/usr/share/polkit-1/actions/org.gnome.sysprof3.policy") as policy, polkit({}) as enter:
        subprocess.run([*enter, "sh", "-c", "cat > /usr/share/polkit-1/actions/sysprof.policy"], stdin=policy, check=True)
        with started(*enter, "/usr/libexec/sysprofd"):
            ask = "--dest=org.freedesktop.DBus / org.freedesktop.DBus.NameHasOwner string:org.gnome.Sysprof3"
            wait_until(lambda: b"true" in subprocess.check_output(
                [*enter, "dbus-send", "--system", "--print-reply", *ask.split()]))
            yield functools.partial(record, enter)


def is_mostly_in_outer(capture):
    return share(folded(capture, "--process", "sysprofed"), lambda frames: ";main;outer;" in ";".join(frames)) > 0.8


def test_bundled_symbols_name_a_program_that_is_gone(sysprof, tmp_path):
    program = build(tmp_path / "sysprofed", "split.c", "-fno-omit-frame-pointer")
    sysprof(tmp_path / "capture", [], program, "600")
    program.unlink()
    assert is_mostly_in_outer(tmp_path / "capture")
    assert info(tmp_path / "capture")["warnings"] == []
    assert int(sql(tmp_path / "capture", "select count(*) from counter_values")[0][0]) > 0


def test_without_symbols_only_the_very_file_gives_names(sysprof, tmp_path):
    program = build(tmp_path / "sysprofed", "split.c", "-fno-omit-frame-pointer")
    sysprof(tmp_path / "capture", ["--no-decode"], program, "600")
    assert is_mostly_in_outer(tmp_path / "capture")
    build(tmp_path / "other", "split.c").replace(program)
    assert not any("outer" in frames for _, frames, _ in folded(tmp_path / "capture", "--process", "sysprofed"))


def test_allocations_of_a_real_program(sysprof, tmp_path):
    program = build(tmp_path / "allocates", "allocates.c")
    sysprof(tmp_path / "capture", ["--memprof"], program)
    for metric, expected in {"allocated": (10000, 500000), "allocations": (10, 100), "leaked": (10000, 0)}.items():
        totals = {row["name"]: row["total"] for row in report(tmp_path / "capture", "--metric", metric)["rows"]}
        assert (totals["keep"], totals.get("borrow", 0)) == expected
