"""A capture is its owner's alone, and holds neither stack memory nor the environment."""

import os
import subprocess

import pytest
from integration.trust.conftest import public, secretive  # noqa: F401
from support import capture_file
from support.emberline import record, rows, run
from support.imported import perf_record
from support.polkit import user_runs
from support.processes import recording, wait_until

SECRET = "S3cr3tW0rd-0f-th3-pr0gram"
ENVIRONMENT = os.environ | {"SECRET": SECRET}


def assert_keeps_no_secret(path):
    """In the file's bytes, free pages included, and in every column once it is decoded. A word that was taken for a
    return address would be stored less one, so its first byte is not looked for."""
    pieces = [path.read_bytes()]
    for table, table_rows in capture_file.read(path).items():
        for column in table_rows[0] if table_rows and table not in capture_file.ORDINARY else []:
            width = capture_file.layout_of(table, column)[0]
            pieces.append(b"".join(row[column].to_bytes(width, "little") for row in table_rows))
    assert len(pieces) > 10
    assert not [piece for piece in pieces if SECRET[1:6].encode() in piece or SECRET[10:].encode() in piece]


@pytest.mark.parametrize("options", [["--unwind", "dwarf"], ["--unwind", "fp"], ["--allocations"]])
def test_of_a_command(tmp_path, secretive, options):
    capture = record(tmp_path / "capture", *options, "--", secretive, 100, env=ENVIRONMENT)
    assert "keep" in rows(capture, "--metric", "cpu")
    assert_keeps_no_secret(capture)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root to set up polkit")
def test_through_the_helper(public, secretive):
    user_runs(public, {"own": "YES"}, "record", "-o", public / "capture", "--", secretive, 100, env=ENVIRONMENT)
    assert "keep" in rows(public / "capture")
    assert_keeps_no_secret(public / "capture")


def test_of_a_running_process_whose_recorder_is_killed(tmp_path, secretive):
    capture = tmp_path / "capture"
    with subprocess.Popen([secretive, "1000000"], env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            with recording(capture, "-p", process.pid):
                wait_until(lambda: "keep" in rows(capture))
        finally:
            process.kill()
    assert_keeps_no_secret(capture)


def test_saved_from_a_perf_data_that_does_hold_them(tmp_path, secretive, monkeypatch):
    monkeypatch.setenv("SECRET", SECRET)
    perf_record(tmp_path / "perf.data", "--call-graph", "dwarf", "-F", "500", secretive, "50")
    assert SECRET[:8].encode() in (tmp_path / "perf.data").read_bytes()
    run("export", tmp_path / "perf.data", "-o", tmp_path / "saved.ember")
    assert_keeps_no_secret(tmp_path / "saved.ember")


@pytest.mark.parametrize("umask", [0, 0o027, 0o277])
def test_only_the_owner_can_read_it_at_any_moment_under_any_umask(tmp_path, umask):
    def modes():
        return {path.name: path.stat().st_mode & 0o7777 for path in tmp_path.iterdir()}

    capture = tmp_path / "capture.ember"
    for name in capture.name, "trimmed.ember":
        (tmp_path / name).touch()
        (tmp_path / name).chmod(0o666)
    listing = run("record", "--force", "-o", capture, "--", "sh", "-c", f"until [ -s {capture} ]; do :; done; find {tmp_path} "
                  "-type f -size +0 -printf '%m\\n'", umask=umask).stdout
    assert set(listing.split()) == {"600"}
    run("export", capture, "--force", "-o", tmp_path / "trimmed.ember", umask=umask)
    run("export", capture, "-o", tmp_path / "tables.sqlite", umask=umask)
    assert modes() == dict.fromkeys([capture.name, "trimmed.ember", "tables.sqlite"], 0o600)
