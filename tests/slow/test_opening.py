"""What opening a stranger's file may not do, as strace and a debuginfod server of our own see it."""

import gzip
import os
import re
import socket
import sqlite3
import struct
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from integration.names.naming import build_id, sections, symbols, tool
from support import annotation, capture_file
from support.capture_file import bytes_of, rows_of
from support.emberline import EMBERLINE, build, rows, run
from support.harmless import assert_harmless, traced
from support.perf_data import Event, Recording
from support.sample_capture import sample_capture

HERE = {"host": os.uname().nodename, "release": os.uname().release, "arch": os.uname().machine}

# No compiler writes these: a program with split DWARF, whose .dwo file says that main's name is in a file of dwz's.
SKELETON = """
.globl main; .type main, %function; main: ret; .size main, . - main
.section .note.GNU-stack, ""
.section .debug_abbrev; .uleb128 1, 0x4a, 0, 0x11, 1, 0x12, 0xb, 0x76, 8, 0, 0, 0
.section .debug_info; .long 2f - 1f; 1: .short 5; .byte 4, 8; .long 0; .quad 7
.byte 1; .quad main; .byte 1; .string "chained.dwo"; 2:
"""
SPLIT_UNIT = """
.section .debug_abbrev.dwo; .uleb128 1, 0x11, 1, 0, 0, 2, 0x2e, 0, 3, 0x1f21, 0x11, 1, 0x12, 0xb, 0, 0, 0
.section .debug_info.dwo; .long 2f - 1f; 1: .short 5; .byte 5, 8; .long 0; .quad 7
.byte 1, 2; .long 0; .quad {address}; .byte 1, 0; 2:
.section .gnu_debugaltlink.dwo; .string "{link}"; .fill 20, 1, 1
"""


@pytest.fixture
def watched(tmp_path):
    """Runs emberline, and returns its output once the trace shows that it did no harm."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        environment = os.environ | {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
                                    "DEBUGINFOD_TIMEOUT": "1", "DEBUGINFOD_RETRY_LIMIT": "0", "no_proxy": "127.0.0.1",
                                    "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "ASAN_OPTIONS": "detect_leaks=0"}

        def watch(*words, status=0):
            with subprocess.Popen([*traced(tmp_path / "trace"), "timeout", "60", EMBERLINE, *words], env=environment,
                                  cwd=tmp_path, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
                output = process.stdout.read()
            assert process.returncode == status, output
            assert_harmless(tmp_path / "trace", EMBERLINE)
            return output

        yield watch


def interrupted(path, program, function, /, **module):
    """A capture without names, whose samples are all in one function."""
    text = sections(program)[".text"]
    offset = symbols(program)[function].start - text.address + text.offset
    capture = sample_capture()
    for table in list(capture):
        if table in capture_file.NAME_TABLES or re.match("code|source|embedding", table):
            del capture[table]
    capture["modules"][0] |= {"path": os.fsencode(program), "build_id": build_id(program).encode(), **module}
    for frame in capture["frames"][:4]:
        frame["offset"] = offset
    return capture_file.write(path, capture)


def naming_source(path, source):
    """A capture with names but no source, whose function parse is in that file."""
    capture = sample_capture()
    capture["text"] = rows_of(bytes_of(capture["text"]).replace(b"/work/parse.c", os.fsencode(source)))
    capture["files"][0]["length"] = len(os.fsencode(source))
    return capture_file.write(path, capture)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return annotation.build(tmp_path_factory.mktemp("private") / "project")[1]


@pytest.fixture(params=["pipe", "device", "proc"])
def trap(request, tmp_path):
    """Makes a path lead to what must not be opened."""

    def make(path):
        Path(path).unlink(missing_ok=True)
        if request.param == "pipe":
            os.mkfifo(path)
        else:
            os.symlink("/dev/zero" if request.param == "device" else "/sys/kernel/uevent_seqnum", path)
        return path

    return make


def test_the_watch_sees_a_download_and_a_write(watched, tmp_path):
    capture = capture_file.write(tmp_path / "capture", sample_capture())
    with pytest.raises(AssertionError, match="out.svg|O_TMPFILE|O_CREAT"):
        watched("export", capture, "-o", "out.svg")
    with pytest.raises(AssertionError, match="127.0.0.1"):
        watched("report", capture, "--debuginfod")


def test_no_command_runs_writes_or_fetches(watched, tmp_path, program):
    capture = interrupted(tmp_path / "capture", program, "main")
    assert "main" in watched("report", capture)
    watched("info", capture)
    watched("annotate", capture, "main", "--asm")
    watched("diff", capture, capture)
    watched("query", capture, "SELECT count(*) FROM samples GROUP BY weight")
    watched("export", capture, "--format", "svg")


def test_nor_does_any_import(watched, tmp_path, program):
    event = Event()
    records = [event.name("app"), event.map(program, 0x1000), event.map("/lib/gone.so", 0x100000), event.sample([0x2100, 0x100010])]
    ids = {program: build_id(program), "/lib/gone.so": "ab" * 20}
    capture = capture_file.write(tmp_path / "capture", sample_capture())
    run("export", capture, "-o", tmp_path / "pprof.pb.gz")
    (tmp_path / "perf").write_bytes(Recording([event], records, HERE | {"build_ids": ids}).as_file())
    (tmp_path / "script").write_text(f"app 1 1.0: 1 cycles:\n\t1100 [unknown] ({program})\n")
    (tmp_path / "folded").write_text("main;parse 1\n")
    (tmp_path / "packed").write_bytes(gzip.compress(capture.read_bytes()))
    build(tmp_path / "writes-syscap", "writes-syscap.c", *tool("pkg-config", "--cflags", "--libs", "sysprof-capture-4").split())
    tool(tmp_path / "writes-syscap", tmp_path / "sysprof")
    for name in "pprof.pb.gz", "perf", "script", "folded", "packed", "sysprof":
        watched("report", name)


@pytest.mark.parametrize("ending", ["-journal", "-wal", "-shm"])
def test_what_lies_beside_a_capture_is_left_alone(watched, tmp_path, ending):
    capture = capture_file.write(tmp_path / "capture", sample_capture())
    os.mkfifo(f"{capture}{ending}")
    watched("info", capture)


def test_a_journal_cannot_have_a_file_deleted(watched, tmp_path):
    """SQLite deletes the "super-journal" that a journal names, once it has rolled that back."""
    capture, victim = capture_file.write(tmp_path / "capture", sample_capture()), tmp_path / "victim"
    victim.write_text("precious")
    magic, name = bytes.fromhex("d9d505f920a163d7"), bytes(victim)
    header = magic + struct.pack(">5I", 0, 0, capture.stat().st_size // 4096, 512, 4096)
    Path(f"{capture}-journal").write_bytes(header.ljust(512, b"\0") + bytes(4) + name + struct.pack(">II", len(name), sum(name)) + magic)
    run("info", capture)
    assert victim.exists()
    watched("info", capture)


def test_a_capture_in_wal_mode_gets_no_files_beside_it(watched, tmp_path):
    capture = capture_file.write(tmp_path / "capture", sample_capture())
    with closing(sqlite3.connect(capture)) as db:
        db.execute("PRAGMA journal_mode = WAL")
    watched("info", capture)


def test_a_module_or_its_source_cannot_block(watched, tmp_path, program, trap):
    path = trap(tmp_path / "trap.c")
    assert "trap.c+0x" in watched("report", interrupted(tmp_path / "capture", program, "main", path=bytes(path)))
    watched("annotate", naming_source(tmp_path / "capture", path), "parse")


def test_a_jit_map_cannot_block(watched, tmp_path, trap):
    event = Event()
    records = [event.name("app"), event.map("//anon", 0x1000), event.map(trap(tmp_path / "jit-7.dump"), 0x100000), event.sample([0x1010])]
    trap(tmp_path / "perf-7.map")
    (tmp_path / "perf").write_bytes(Recording([event], records, HERE).as_file())
    assert "[jit]" in watched("report", "perf", "--symbols", tmp_path)


@pytest.fixture(scope="module")
def linking(tmp_path_factory):
    """Programs whose debug information is in other files, each with the name of one."""
    folder = tmp_path_factory.mktemp("linking")
    source, program = annotation.build(folder)
    programs = {}

    tool("objcopy", "--only-keep-debug", program, folder / "linked.debug")
    tool("objcopy", "--strip-debug", f"--add-gnu-debuglink={folder}/linked.debug", program, folder / "linked")
    programs["debuglink"] = folder / "linked", folder / "linked.debug"

    for name in "dwz", "twin":
        (folder / name).write_bytes(program.read_bytes())
    tool("dwz", "-m", folder / "shared", "-M", folder / "shared", folder / "dwz", folder / "twin")
    programs["dwz"] = folder / "dwz", folder / "shared"

    for name, version in ("dwo4", 4), ("dwo5", 5), ("dwp", 5):
        split = build(folder / name, source, "-g", "-gsplit-dwarf", f"-gdwarf-{version}")
        programs[name] = split, folder / "dwp.dwp" if name == "dwp" else next(folder.glob(f"{name}*.dwo"))

    (folder / "chained.s").write_text(SKELETON)
    tool("gcc", "-o", "chained", "chained.s", cwd=folder)
    split = SPLIT_UNIT.format(address=symbols(folder / "chained")["main"].start, link=folder / "far")
    tool("as", "-o", folder / "chained.dwo", input=split)
    programs["dwo to dwz"] = folder / "chained", folder / "far"
    return programs


@pytest.mark.parametrize("link", ["debuglink", "dwz", "dwo4", "dwo5", "dwp", "dwo to dwz"])
def test_a_link_to_debug_information_cannot_block(watched, tmp_path, linking, trap, link):
    program, linked = linking[link]
    trap(linked)
    assert "main" in watched("report", interrupted(tmp_path / "capture", program, "main"))


def test_a_capture_cannot_ask_for_a_file_by_its_path_alone(tmp_path, program):
    status = program.stat()
    assert "main" not in rows(interrupted(tmp_path / "a", program, "main", build_id=None, size=0))
    assert "main" not in rows(interrupted(tmp_path / "b", program, "main", build_id=None, size=status.st_size))
    assert "main" in rows(interrupted(tmp_path / "c", program, "main", build_id=None, size=status.st_size, mtime_ns=status.st_mtime_ns))


def test_files_are_copied_into_a_capture_only_on_request_and_by_name(tmp_path, program):
    def export(capture, *options):
        told = run("export", capture, "-o", tmp_path / "out.ember", "--force", *options).stderr
        out = capture_file.read(tmp_path / "out.ember")
        return re.findall("“(.*)” on this machine", told), b"HOT" in bytes_of(out["source_bytes"]), len(out["code"])

    source = program.with_suffix(".c")
    assert export(interrupted(tmp_path / "capture", program, "main")) == ([], False, 0)
    assert export(naming_source(tmp_path / "capture", source), "--symbols", tmp_path) == ([], False, 1)

    capture = capture_file.read(naming_source(tmp_path / "capture", source))
    unnamed = capture_file.read(interrupted(tmp_path / "capture", program, "main"))
    capture |= {"modules": unnamed["modules"], "frames": unnamed["frames"]}
    capture["naming"][0]["naming"] = 0
    capture_file.write(tmp_path / "capture", capture)
    assert export(tmp_path / "capture", "--symbols", tmp_path) == ([str(source), str(program)], True, 2)
    assert export(tmp_path / "capture", "--symbols", tmp_path, "--no-source") == ([str(program)], False, 2)


@pytest.mark.parametrize("way", ["link", "folder", "map"])
def test_a_capture_cannot_have_a_key_shown_as_source(tmp_path, way):
    (tmp_path / "key").write_text("secret\n" * 9)
    (tmp_path / "src").mkdir()
    (tmp_path / "innocent.c").symlink_to(tmp_path / "key")
    path, *options = {"link": [tmp_path / "innocent.c"], "folder": ["/work/../key", "--source-dir", tmp_path / "src"],
                      "map": ["/work/../key", "--source-map", f"/work={tmp_path}/src"]}[way]
    assert "secret" not in run("annotate", naming_source(tmp_path / "capture", path), "parse", *options).stdout
