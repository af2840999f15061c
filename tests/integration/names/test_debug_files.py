"""Where binaries and debug files are found, and that another build is never used."""

import os
import shutil
import signal
import subprocess

import pytest
from integration.names.naming import (NO_FILE, STRIPPED, WRONG_FILE, Code, assert_c_is_fully_named, build_c, build_id,
                    by_build_id, split_debug_file, tool)


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")
    for name, flags in {"app": [], "other": ["-O1"], "plain": ["-Wl,--build-id=none"]}.items():
        build_c(folder / name, "-g", *flags)
    return folder


def place(source, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, path)
    return path


@pytest.fixture
def app(builds, tmp_path):
    return place(builds / "app", tmp_path / "bin/app")


def assert_unnamed(names, naming):
    assert names.naming == naming
    assert all(name.startswith("app+0x") for name in names.names)


@pytest.mark.parametrize("build", ["app", "plain"])
@pytest.mark.parametrize("folder", ["bin", "bin/.debug", "root/usr/lib/debug{bin}", "symbols/deep"])
def test_debug_link(builds, tmp_path, build, folder):
    app = place(builds / build, tmp_path / "bin/app")
    debug_file = split_debug_file(app, tmp_path / folder.format(bin=app.parent) / "names.dbg")
    tool("objcopy", f"--add-gnu-debuglink={debug_file}", app)
    code, options = Code(app), ["--sysroot", tmp_path / "root", "--symbols", tmp_path / "symbols"]
    assert_c_is_fully_named(code.name(*options))

    tool("objcopy", "--only-keep-debug", builds / "other", debug_file)
    assert_unnamed(code.name(*options), STRIPPED)


def test_by_build_id_through_a_link_that_stays_in_the_sysroot(app, tmp_path):
    root = tmp_path / "root"
    split_debug_file(app, root / "store/app.debug")
    by_build_id(root, app).parent.mkdir(parents=True)
    by_build_id(root, app).symlink_to("/store/app.debug")
    assert_unnamed(Code(app).name(), STRIPPED)
    assert_c_is_fully_named(Code(app).name("--sysroot", root))


@pytest.mark.parametrize("option", ["--symbols", "--sysroot"])
def test_the_unstripped_copy_serves_as_debug_file(app, tmp_path, option):
    place(app, tmp_path / ("copies/any/name" if option == "--symbols" else f"copies/{app}"))
    tool("strip", app)
    assert_c_is_fully_named(Code(app).name(option, tmp_path / "copies"))


@pytest.mark.parametrize("option", ["--symbols", "--sysroot"])
def test_a_rebuilt_binary_is_refused_and_the_old_one_found(builds, app, tmp_path, option):
    code = Code(app)
    place(app, tmp_path / f"copies/{app}")
    place(builds / "other", app)
    assert_unnamed(code.name(), WRONG_FILE)
    assert_c_is_fully_named(code.name(option, tmp_path / "copies"))


def test_without_a_build_id_the_time_must_agree(builds, tmp_path):
    app = place(builds / "plain", tmp_path / "app")
    code = Code(app)
    assert_c_is_fully_named(code.name())
    os.utime(app, (1, 1))
    assert_unnamed(code.name(), WRONG_FILE)


@pytest.mark.parametrize("flags", ["-fuse-ld=bfd", "-no-pie", "-Wl,-z,noseparate-code",
                                   "-fuse-ld=lld", "-fuse-ld=lld -no-pie", "-fuse-ld=mold"])
def test_the_debug_file_alone_is_enough(tmp_path, flags):
    app = build_c(tmp_path / "app", "-g", *flags.split())
    code = Code(app)
    expected = code.name()
    split_debug_file(app, tmp_path / "symbols/app.debug")
    app.unlink()
    names = code.name("--symbols", tmp_path / "symbols")
    assert_c_is_fully_named(names)
    assert list(map(names.lines, code.addresses)) == list(map(expected.lines, code.addresses))


@pytest.mark.parametrize("make", [lambda path: None, os.mkfifo, os.mkdir, lambda path: path.write_text("text")],
                         ids=["missing", "pipe", "folder", "text"])
def test_what_is_no_binary_names_nothing(app, make):
    code = Code(app)
    app.unlink()
    make(app)
    assert_unnamed(code.name("--symbols", app.parent), NO_FILE)


def test_debuginfod_is_asked_only_on_request_and_only_once(app, tmp_path, server):
    code = Code(app)
    server.offer(code.build_id, "debuginfo", split_debug_file(app, tmp_path / "remote"))
    assert_unnamed(code.name(env=server.env), STRIPPED)
    assert server.requests == []
    assert_c_is_fully_named(code.name("--debuginfod", env=server.env))
    assert_c_is_fully_named(code.name(env=server.env))
    assert len(server.requests) == 1


def test_debuginfod_gives_the_binary_and_the_shared_file(app, tmp_path, server):
    code, shared = Code(app), tmp_path / "shared"
    tool("dwz", "-m", shared, app, place(app, tmp_path / "twin"))
    server.offer(code.build_id, "debuginfo", split_debug_file(app, tmp_path / "remote"))
    server.offer(code.build_id, "executable", app)
    server.offer(build_id(shared), "debuginfo", shared)
    app.unlink()
    shared.unlink()
    assert_c_is_fully_named(code.name("--debuginfod", env=server.env))
    assert sorted(server.requests) == sorted(server.files)


def test_debuginfod_is_not_believed(builds, app, server):
    code = Code(app)
    tool("strip", app)
    server.offer(code.build_id, "debuginfo", builds / "other")
    assert_unnamed(code.name("--debuginfod", env=server.env), STRIPPED)
    assert len(server.requests) == 1


def test_a_download_can_be_cancelled_and_tried_again(app, tmp_path, server):
    code = Code(app)
    server.offer(code.build_id, "debuginfo", split_debug_file(app, tmp_path / "remote"))
    server.go_on.clear()
    (tmp_path / "offsets").write_text(code.input)
    with open(tmp_path / "offsets") as offsets:
        naming = subprocess.Popen(code.command("--debuginfod"), env=server.env, stdin=offsets,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert server.started.wait(60)
    naming.send_signal(signal.SIGUSR1)
    assert "cancelled" in naming.communicate(timeout=60)[1]

    server.go_on.set()
    assert_c_is_fully_named(code.name("--debuginfod", env=server.env))
