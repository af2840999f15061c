"""Rust and Go, named instruction by instruction."""

import pytest
from integration.names.naming import (DEBUG_INFO, Code, assert_lines_agree_with_llvm, build_go,
                                      build_rust, marked_line, symbols, tool)


@pytest.mark.parametrize("mangling, churn, step", [
    ("legacy", "names::engine::Mixer::churn", "names::engine::Mixer::step"),
    ("v0", "<names::engine::Mixer>::churn", "<names::engine::Mixer>::step"),
])
def test_rust(tmp_path, mangling, churn, step):
    binary = build_rust(tmp_path / "app", *(["-Csymbol-mangling-version=v0"] if mangling == "v0" else []))
    [(symbol, span)] = [row for row in symbols(binary).items() if "churn" in row[0]]
    if mangling == "legacy" and symbol.startswith("_R"):
        pytest.skip("this rustc writes only v0 names")

    code = Code(binary, addresses=span)
    names = code.name()
    assert (churn, step) in names.paths
    assert_lines_agree_with_llvm(names, binary)
    tool("strip", "--strip-debug", binary)
    assert code.name().names == {churn}


def test_go_keeps_everything_when_stripped(tmp_path):
    binary = build_go(tmp_path / "app")
    table = symbols(binary)
    addresses = [at for name in ("main.main", "main.cold", "main.(*mixer).churn") for at in table[name]]
    stripped = tmp_path / "stripped"
    tool("strip", binary, "-o", stripped)

    names = Code(stripped, addresses=addresses).name()
    assert names.naming == DEBUG_INFO
    assert names.paths == {("main.main",), ("main.cold",), ("main.(*mixer).churn",),
                           ("main.(*mixer).churn", "main.step")}
    wanted = [("names.go", marked_line("names.go", mark)) for mark in ("churn", "step")]
    assert wanted in map(names.lines, addresses)
    assert_lines_agree_with_llvm(names, binary)
