"""Runs the built command line, and builds programs for it to record."""

import csv
import json
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("EMBERLINE_BUILD_DIR", SOURCE / "build"))
EMBERLINE = BUILD / "src/cli/emberline"
GUI = BUILD / "src/ui/emberline-gui"
HELPER = BUILD / "src/helper/emberline-helper"
WORKLOADS = SOURCE / "tests/workloads"
SANITIZED = bool(os.environ.get("EMBERLINE_SANITIZED"))

# Without gcc-multilib, which cannot be installed beside a cross compiler, -m32 lacks <asm/*.h>.
X86_32 = ["-m32", "-idirafter", "/usr/include/x86_64-linux-gnu"]


def run(*args, status=0, **options):
    """Runs emberline, and checks its exit status."""
    options.setdefault("timeout", 120)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([EMBERLINE, *map(str, args)], capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr
    return result


def record(capture, *args, **options):
    run("record", "-o", capture, *args, **options)
    return capture


def info(capture):
    return json.loads(run("info", capture, "--json").stdout)


def report(capture, *args):
    return json.loads(run("report", capture, "--json", *args).stdout)


def rows(capture, *args):
    """The rows of a report by name; of two with one name, the heavier."""
    return {row["name"]: row for row in reversed(report(capture, *args)["rows"])}


def query(capture, sql):
    """The rows of an SQL query, as lists of text, without the header."""
    return list(csv.reader(run("query", capture, sql).stdout.splitlines()))[1:]


def folded(capture, *args):
    """Each stack as (thread name, [root, ..., leaf], weight)."""
    stacks = []
    for line in run("export", capture, "--format", "folded", *args).stdout.splitlines():
        stack, weight = line.rsplit(" ", 1)
        thread, *frames = stack.split(";")
        stacks.append((thread, frames, int(weight)))
    return stacks


def share(stacks, wanted):
    """The part of the weight, from 0 to 1, whose list of frames passes `wanted`."""
    total = sum(weight for _, _, weight in stacks)
    assert total > 0
    return sum(weight for _, frames, weight in stacks if wanted(frames)) / total


def build(output, source, *flags, compiler="gcc"):
    """Compiles tests/workloads/`source` as a distribution would: optimised, no frame pointers."""
    command = [compiler, "-O2", "-fomit-frame-pointer", "-pthread", "-D_GNU_SOURCE"]
    subprocess.run([*command, "-o", output, WORKLOADS / source, *flags], check=True)
    return Path(output)


def assert_split(capture, *args, points=3):
    """What tests/workloads/split.c does, within some points, with its true callers."""
    stacks = folded(capture, *args)
    for path, expected in [("outer;half", 0.5), ("outer;inner;third", 0.3), ("outer;inner;fifth", 0.2)]:
        found = share(stacks, lambda frames: frames[0] == "_start" and f";main;{path};" in ";".join(frames) + ";")
        assert abs(found - expected) < points / 100, (path, found)
