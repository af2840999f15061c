"""Input as deep as it may be, through every view and exporter, on half a megabyte of stack."""

import platform
import subprocess

import pytest

from support.emberline import SANITIZED, info, run
from support.limits import MIB, run_capped

DEPTH = 100_000 if SANITIZED else 1_000_000
CAPS = {"memory": 2048 * MIB, "seconds": 30}


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deep")
    frames = "".join(f"\t{n % 7 + 1:x} f{n % 7} (app)\n" for n in range(DEPTH))
    (folder / "script").write_text(f"app 7 1.000001: 5 cycles:\n{frames}\napp 7 1.000002: 1 cycles:\n\t9 other (app)\n\n")
    run("export", folder / "script", "-o", folder / "deep.ember")
    return folder / "deep.ember"


VIEWS = ["functions", "tree", "tree --invert --json", "tree --group threads --csv", "lines", "modules", "threads"]
VIEWS += ["functions --function f3", "tree --focus f1 --merge f2 --drop other --own-code", "modules --fold-recursion"]


@pytest.mark.parametrize("view", VIEWS)
def test_a_view(capture, view):
    result = run_capped("report", capture, "--view", *view.split(), **CAPS)
    assert result.returncode == 0, result.stderr
    assert "f3" in result.stdout or "app" in result.stdout


@pytest.mark.parametrize("kind", ["svg", "ember", "pprof", "firefox", "speedscope", "folded", "csv", "sqlite"])
def test_an_export(capture, tmp_path, kind):
    result = run_capped("export", capture, "--format", kind, "--drop", "other", "-o", tmp_path / "out", **CAPS)
    assert result.returncode == 0, result.stderr
    if kind in ("ember", "pprof"):
        assert info(tmp_path / "out")["metrics"][0]["weight"] == 5


def test_the_other_commands(capture):
    for command in [("diff", capture, capture), ("query", capture, "SELECT count(*) FROM samples")]:
        result = run_capped(*command, **CAPS)
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("symbol", ["_Z1f" + "P" * 4000 + "i", "_Z1f" + "1aI" * 1000 + "i" + "E" * 1000, "_RIC1a" + "R" * 4000 + "uE"], ids=["pointers", "templates", "rust"])
def test_a_symbol_that_nests_as_far_as_it_can(tmp_path, symbol):
    (tmp_path / "script").write_text(f"app 7 1.000001: 5 cycles:\n\t10 {symbol} (app)\n\n")
    # libiberty does recurse, which the limit on a symbol's length bounds.
    result = run_capped("report", tmp_path / "script", "--csv", stack=2 * MIB)
    assert result.returncode == 0 and symbol in result.stdout


def nested_dwarf(depth):
    """A program whose one loop lies in so many blocks, each within the last."""
    block = ".uleb128 3\n.quad main, end - main\n"
    return f"""
.text\n.globl main\n.type main, @function\n.file 1 "deep.c"\nmain:\n.loc 1 1\n
mov $300000000, %ecx\n1: dec %ecx\njnz 1b\nxor %eax, %eax\nret\nend:\n.size main, end - main
.section .note.GNU-stack, ""
.section .debug_abbrev\nabbreviations:
.uleb128 1, 0x11, 1, 0x03, 0x08, 0x10, 0x17, 0x11, 0x01, 0x12, 0x07, 0, 0
.uleb128 2, 0x2e, 1, 0x03, 0x08, 0x11, 0x01, 0x12, 0x07, 0, 0
.uleb128 3, 0x0b, 1, 0x11, 0x01, 0x12, 0x07, 0, 0, 0
.section .debug_info\n.long 2f - 1f\n1: .short 4\n.long abbreviations\n.byte 8
.uleb128 1\n.string "deep.c"\n.long 0\n.quad main, end - main
.uleb128 2\n.string "main"\n.quad main, end - main
.rept {depth}\n{block}.endr\n.zero {depth + 2}\n2:
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is in x86 assembly")
def test_debug_information_that_nests_deeply(tmp_path):
    (tmp_path / "deep.s").write_text(nested_dwarf(100_000))
    subprocess.run(["gcc", "-o", tmp_path / "deep", tmp_path / "deep.s"], check=True)
    result = run_capped("record", "-o", tmp_path / "capture", "--", tmp_path / "deep", memory=8192 * MIB, seconds=30)
    assert result.returncode == 0, result.stderr
    assert "deep.c" in run("report", tmp_path / "capture", "--view", "lines", "--function", "main").stdout
