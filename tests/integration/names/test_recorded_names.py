"""Real programs, recorded: their stacks have names, at once or when symbols are added later."""

import re
from pathlib import Path

import pytest
from integration.names.naming import build_c, build_go, build_id, build_rust, split_debug_file
from support import emberline

BURNING = ["main", "outer", "middle", "inner"]


def share_through(stacks, path):
    """The part of the weight whose stack has the functions of `path` one after the other."""
    return emberline.share(stacks, lambda frames: f";{';'.join(path)};" in f";{';'.join(frames)};")


def record(tmp_path, *command, **options):
    return emberline.record(tmp_path / "capture.ember", "--", *command, **options)


def test_cplusplus(tmp_path):
    binary = emberline.build(tmp_path / "app", "names.cc", "-g", compiler="g++")
    path = ["main", "geometry::Shape::area(int) const", "geometry::spin(geometry::Shape const&, unsigned long)"]
    assert share_through(emberline.folded(record(tmp_path, binary, "200")), path) > 0.9


def test_rust(tmp_path):
    binary = build_rust(tmp_path / "app", "-Csymbol-mangling-version=v0")
    stacks = emberline.folded(record(tmp_path, binary))
    assert share_through(stacks, ["names::main", "<names::engine::Mixer>::churn"]) > 0.9
    assert share_through(stacks, ["<names::engine::Mixer>::churn", "<names::engine::Mixer>::step"]) > 0


def test_stripped_go(tmp_path):
    stacks = emberline.folded(record(tmp_path, build_go(tmp_path / "app", "-ldflags=-s -w")))
    assert share_through(stacks, ["main.(*mixer).churn"]) > 0.8
    assert share_through(stacks, ["main.(*mixer).churn", "main.step"]) > 0
    assert share_through(stacks, ["runtime.main", "main.main"]) > 0.8


@pytest.mark.parametrize("option", ["--perf-basic-prof", "--perf-prof"])
def test_node(tmp_path, option):
    node = ["node", option, "--no-turbo-inlining", "--interpreted-frames-native-stack"]
    capture = record(tmp_path, "sh", "-c", 'echo $$ >pid; exec "$@"', "sh", *node,
                     emberline.WORKLOADS / "names.js", cwd=tmp_path)
    Path(f"/tmp/perf-{int((tmp_path / 'pid').read_text())}.map").unlink(missing_ok=True)
    # Much of the rest is Node's own start.
    assert share_through(emberline.folded(capture), ["drive", "churn"]) > 0.2


@pytest.mark.parametrize("option", ["--symbols", "--sysroot"])
def test_symbols_added_later(tmp_path, option):
    binary, folder = build_c(tmp_path / "app", "-g"), tmp_path / "folder"
    number = build_id(binary)
    debug_file = split_debug_file(binary, tmp_path / "hidden")
    capture = record(tmp_path, binary, "200")
    binary.unlink()

    place = folder / f"usr/lib/debug/.build-id/{number[:2]}/{number[2:]}.debug"
    place.parent.mkdir(parents=True)
    build_c(place, "-g", "-O1")
    top = emberline.report(capture, option, folder)["rows"][0]
    assert re.fullmatch(r"app\+0x[0-9a-f]+", top["name"])
    assert top["self"] > 0.8 * emberline.report(capture)["total"]

    debug_file.replace(place)
    assert share_through(emberline.folded(capture, option, folder), BURNING) > 0.9


def test_symbols_downloaded_later(tmp_path, server):
    binary = build_c(tmp_path / "app", "-g")
    server.offer(build_id(binary), "debuginfo", split_debug_file(binary, tmp_path / "remote"))
    capture = record(tmp_path, binary, "200", env=server.env)
    assert server.requests == []

    report = emberline.run("report", capture, "--debuginfod", "--limit", 1, env=server.env).stdout
    assert re.search(r"\binner\b", report)
    assert server.requests[0] == f"/buildid/{build_id(binary)}/debuginfo"
