"""--symbols, --sysroot and --debuginfod, on a real recording of a stripped program."""

import os
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.emberline import EMBERLINE, build, info, record, rows, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stripped")
    for name in "bin", "symbols", "empty":
        (folder / name).mkdir()
    whole = build(folder / "symbols/split", "split.c", "-g", "-Wl,--build-id")
    subprocess.run(["strip", "-o", folder / "bin/split", whole], check=True)
    record(folder / "capture.ember", "--", folder / "bin/split", 200)
    return folder


@pytest.fixture
def server(folder, tmp_path):
    """A debuginfod server with the program's symbols, which answers only while `open` is set."""
    modules = info(folder / "capture.ember")["unnamed_modules"]
    build_id = next(module["build_id"] for module in modules if module["name"] == "split")
    body = (folder / "symbols/split").read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.set()
            self.server.open.wait()
            if self.path != f"/buildid/{build_id}/debuginfo":
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.open = threading.Event(), threading.Event()
        server.environment = {
            **os.environ,
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache"),
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.open.set()
        server.shutdown()


def test_a_stripped_program_is_warned_about_with_the_remedy(folder):
    result = run("report", folder / "capture.ember")
    assert "half" not in result.stdout
    assert "Unnamed functions of split" in result.stderr
    assert "--symbols" in result.stderr


def test_symbols_from_folders_are_kept_only_by_exporting(folder, tmp_path):
    capture, kept = folder / "capture.ember", tmp_path / "kept.ember"
    places = "--symbols", folder / "empty", "--symbols", folder / "symbols"
    assert "half" in rows(capture, *places)
    assert "split now has names" in run("export", capture, *places, "--format", "ember", "-o", kept).stderr
    assert "half" in rows(kept)
    assert "half" not in rows(capture)


def test_symbols_from_a_sysroot(folder, tmp_path):
    inside = tmp_path / (folder / "bin").relative_to("/")
    shutil.copytree(folder / "symbols", inside)
    assert "half" in rows(folder / "capture.ember", "--sysroot", tmp_path)


def test_places_that_have_nothing_are_reported(folder):
    capture = folder / "capture.ember"
    assert "No better symbols" in run("info", capture, "--symbols", folder / "empty").stderr
    assert "needs a folder" in run("info", capture, "--symbols", folder / "absent", status=1).stderr
    assert "needs a folder" in run("info", capture, "--sysroot", capture, status=1).stderr
    assert "DEBUGINFOD_URLS" in run("info", capture, "--debuginfod", status=1).stderr


def test_symbols_are_downloaded_only_when_asked(folder, server):
    server.open.set()
    run("report", folder / "capture.ember", env=server.environment)
    assert not server.asked.is_set()
    assert "half" in run("report", folder / "capture.ember", "--debuginfod", env=server.environment).stdout


def test_ctrl_c_cancels_a_download(folder, server):
    command = [EMBERLINE, "report", folder / "capture.ember", "--debuginfod"]
    with subprocess.Popen(command, env=server.environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert server.asked.wait(60)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 1
    assert "cancelled" in errors
