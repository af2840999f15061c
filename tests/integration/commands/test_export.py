"""What export writes, and what it leaves alone."""

import os
import pty
import resource
import subprocess

import pytest
from support.emberline import EMBERLINE, report, run

SAMPLES = """
main;parse>skip;sys_read_[k] 2 thread=a/worker
main;parse;skip;sys_read_[k] 3 thread=b/worker
[truncated];lex 4 thread=a/reader
"""


def export(capture, *args, **options):
    return run("export", capture, "--format", "folded", *args, **options)


def test_stacks_that_are_spelt_alike_are_one_line(capture_of):
    assert export(capture_of(SAMPLES)).stdout == "reader;[truncated];lex 4\nworker;main;parse;skip;sys_read_[k] 5\n"


def test_inverted_and_filtered(capture_of):
    result = export(capture_of(SAMPLES), "--invert", "--process", "b", "-o", "-")
    assert result.stdout == "worker;sys_read_[k];skip;parse;main 3\n"


def test_a_profile_without_threads_gets_no_thread_name(capture_of):
    assert export(capture_of("main;lex 1 thread=/")).stdout == "main;lex 1\n"


@pytest.mark.parametrize("kind", ["folded", "ember"])
def test_only_force_overwrites(capture_of, tmp_path, kind):
    capture, out = capture_of(SAMPLES), tmp_path / "out"
    out.write_text("precious")
    assert "--force" in run("export", capture, "--format", kind, "-o", out, status=1).stderr
    assert out.read_text() == "precious"

    run("export", capture, "--format", kind, "-o", out, "--force")
    if kind == "ember":
        assert report(out) == report(capture)
    else:
        assert out.read_text() == export(capture).stdout


@pytest.mark.parametrize("kind", ["folded", "ember", "pprof", "sqlite", "svg"])
def test_a_failed_export_leaves_the_old_file_whole(capture_of, tmp_path, kind):
    capture, out = capture_of(SAMPLES), tmp_path / "out"
    out.write_text("precious")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    result = run("export", capture, "--format", kind, "-o", out, "--force", status=1, preexec_fn=limit_file_size)
    assert str(out) in result.stderr
    assert out.read_text() == "precious"
    assert set(tmp_path.iterdir()) == {capture, out}


def test_a_capture_is_never_replaced_by_its_own_stacks(capture_of):
    capture = capture_of(SAMPLES)
    assert "the file being read" in export(capture, "-o", capture, "--force", status=1).stderr
    for more in ["--process", "a"], [capture]:
        assert "the file being read" in run("export", capture, *more, "-o", capture, "--force", status=1).stderr
    assert report(capture)["total"] == 9


def test_a_link_is_followed_and_a_pipe_is_written_to(capture_of, tmp_path):
    capture, link, pipe = capture_of("main 1"), tmp_path / "link", tmp_path / "pipe"
    (tmp_path / "target").touch()
    link.symlink_to("target")
    export(capture, "-o", link, "--force")
    assert link.is_symlink()
    assert link.read_text() == "app;main 1\n"

    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        export(capture, "-o", pipe)
        assert reader.read() == "app;main 1\n"


def test_a_missing_folder_is_named(capture_of, tmp_path):
    result = export(capture_of(SAMPLES), "-o", tmp_path / "absent/out", status=1)
    assert "absent/out”: No such file" in result.stderr


def test_a_binary_format_refuses_a_terminal(capture_of):
    capture, (screen, terminal) = capture_of(SAMPLES), pty.openpty()
    for more, status in ([], 2), (["-o", os.ttyname(terminal)], 1):
        result = subprocess.run([EMBERLINE, "export", capture, "--format", "pprof", *more], stdout=terminal,
                                stderr=subprocess.PIPE, text=True)
        assert result.returncode == status and "terminal" in result.stderr
    os.close(terminal)
    os.close(screen)


@pytest.mark.parametrize("name, start", [
    ("a.svg", b"<?xml"), ("a.pb.gz", b"\x1f\x8b"), ("a.speedscope.json", b'{"$schema"'), ("a.firefox.json", b'{"meta"'),
    ("A.CSV", b"name,"), ("a.folded", b"reader;"), ("a.db", b"SQLite"), ("a.ember", b"SQLite"),
])
def test_the_ending_tells_the_format(capture_of, tmp_path, name, start):
    run("export", capture_of(SAMPLES), "-o", tmp_path / name, umask=0o022)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert (tmp_path / name).stat().st_mode & 0o777 == (0o600 if start == b"SQLite" else 0o644)
