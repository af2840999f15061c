"""Names for a perf.data come from what real runtimes, `perf inject` and `perf archive` leave."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.emberline import build, query, rows
from support.imported import perf_record, stacks


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("PERF_BUILDID_DIR", raising=False)
    if subprocess.run(["perf", "stat", "-e", "cpu-clock", "true"], capture_output=True).returncode != 0:
        pytest.skip("perf events are not allowed")


@pytest.mark.parametrize("how", ["map", "jitdump", "injected"])
def test_generated_code_of_a_real_runtime(tmp_path, how):
    work = """function hotLoop(n) { let sum = 0; while (n--) sum += Math.sqrt(n); return sum }
              for (let i = 0; i < 600; i++) hotLoop(1e5)"""
    flag = "--perf-basic-prof" if how == "map" else "--perf-prof"
    path = perf_record(tmp_path / "perf.data", "-e", "cpu-clock", "-N", "-F", "499", "-k", "mono", "node", flag, "-e", work)
    ((pid,),) = query(path, "select distinct pid from processes")
    if how == "injected":
        subprocess.run(["perf", "inject", "--jit", "-i", path, "-o", "injected"], check=True)
        path = tmp_path / "injected"
    try:
        assert any("hotLoop" in name for name in rows(path))
    finally:
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


def test_an_archive_brings_the_binaries_along(tmp_path):
    program = build(tmp_path / "server", "split.c", "-Wl,--build-id=uuid", "-static")
    path = perf_record(tmp_path / "perf.data", "-e", "cpu-clock:u", "-F", "499", "--call-graph", "dwarf", program, "50")
    subprocess.run(["perf", "archive"], check=True, capture_output=True)
    program.unlink()
    shutil.rmtree(tmp_path / ".debug")
    assert "outer" not in rows(path)

    subprocess.run("mkdir -p ~/.debug && tar xf perf.data.tar.bz2 -C ~/.debug", shell=True, check=True)
    assert any(";main;outer;half" in stack for stack in stacks(path))
