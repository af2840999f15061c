"""The unwinder is right at every single instruction of real programs. See step-check.c."""

import json
import platform
import subprocess

import pytest
from support import emberline

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="steps through x86 programs")

ARM64 = "aarch64-linux-gnu-gcc"
WAYS = ["copy", "frame_pointers", "tiny_copy", "no_copy", "chain_alone"]


def step_through(tmp_path, *flags, compiler="gcc"):
    program = emberline.build(
        tmp_path / "obstacles", "obstacles.c", emberline.WORKLOADS / "bare.S", "-fno-builtin-abs",
        "-Wl,-z,lazy", *flags, compiler=compiler,
    )
    checker = emberline.BUILD / "tests/unit/unwind/step-check"
    counts = json.loads(subprocess.check_output([checker, program], cwd=tmp_path, timeout=300))
    assert counts["copy"]["whole"] > 1000
    for way in WAYS:
        assert counts[way]["wrong"] == 0, way
    return counts


def test_from_the_loaders_entry_on_and_beside_libunwind(tmp_path):
    counts = step_through(tmp_path, "-pie")
    assert counts["copy"]["cut"] == 0
    # libunwind loses its way in the few instructions that have no call frame information.
    assert counts["libunwind"]["agreed"] > 100 * max(1, counts["libunwind"]["disagreed"])


@pytest.mark.parametrize(
    "flags",
    [
        "-no-pie -fuse-ld=lld",
        "-no-pie -fuse-ld=mold",
        "-no-pie -fcf-protection -Wl,-z,ibtplt",
        "-no-pie -O0",
        "-static",
        "-no-pie -g -gz -fno-asynchronous-unwind-tables",
    ],
)
def test_x86_64_is_always_whole(tmp_path, flags):
    assert step_through(tmp_path, *flags.split())["copy"]["cut"] == 0


def test_compiled_code_with_no_tables_at_all(tmp_path):
    counts = step_through(tmp_path, "-no-pie", "-fno-asynchronous-unwind-tables")
    # Only the function that realigns its stack is beyond tracing.
    assert counts["copy"]["cut"] < 50


def test_the_chain_takes_over_where_the_copy_ends(tmp_path):
    with_pointers = step_through(tmp_path, "-no-pie", "-fno-omit-frame-pointer", compiler="clang")
    without = step_through(tmp_path, "-no-pie", compiler="clang")
    assert with_pointers["copy"]["cut"] == without["copy"]["cut"] == 0
    for way in ["tiny_copy", "no_copy", "chain_alone"]:
        assert with_pointers[way]["whole"] > without[way]["whole"] + 100


@pytest.mark.parametrize("flags", ["-no-pie", "-no-pie -fuse-ld=lld", "-static"])
def test_32_bit(tmp_path, flags):
    counts = step_through(tmp_path, *emberline.X86_32, *flags.split())
    assert counts["copy"]["cut"] == 0


@pytest.mark.parametrize("flags", ["-no-pie -mbranch-protection=standard", "-static -fno-omit-frame-pointer"])
def test_arm64(tmp_path, flags):
    assert step_through(tmp_path, *flags.split(), compiler=ARM64)["copy"]["cut"] == 0
