"""Where the machine gives little, a recording adapts, or names the limit and the remedy."""

import errno
import os
import resource
import subprocess

import pytest
from support.emberline import EMBERLINE, build, folded, info, query, run, share
from support.seccomp import forbidding_perf_events

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.mark.parametrize(
    "code, remedy", [(errno.EACCES, "Let perf_event_open"), (errno.EPERM, "Let perf_event_open"), (errno.ENOSYS, "CONFIG_PERF")]
)
@pytest.mark.parametrize("command", [["record"], ["record", "-a"], ["stat"]], ids=" ".join)
def test_without_perf_events_nothing_runs_and_the_remedy_is_named(tmp_path, command, code, remedy):
    result = run(*command, "--", "touch", "ran", status=1, cwd=tmp_path, preexec_fn=forbidding_perf_events(code))
    assert remedy in result.stderr or "perf_event_paranoid" in result.stderr
    assert not list(tmp_path.iterdir())


def test_too_few_descriptors_to_start_are_named(tmp_path):
    errors = run("record", "true", status=1, cwd=tmp_path,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))).stderr
    assert "ulimit -Hn" in errors and not list(tmp_path.iterdir())


def test_programs_that_get_the_same_pid_keep_their_own_stacks(tmp_path, capture):
    for name in ["first", "second"]:
        plugin = build(tmp_path / f"{name}.so", "plugin.c", "-shared", "-fPIC", f"-DWORK=in_{name}")
    host = build(tmp_path / "host", "plugin-host.c")
    # Without random addresses, only the order of events tells the two apart.
    script = f"""for name in first second; do
                     echo 4999 > /proc/sys/kernel/ns_last_pid; {host} {plugin.parent}/$name.so 100
                 done"""
    subprocess.run(["unshare", "--pid", "--kill-child", "--mount-proc", EMBERLINE, "record", "-o", capture, "--", "setarch",
                    "-R", "sh", "-ec", script], check=True, stdin=subprocess.DEVNULL, timeout=120)

    spans = query(capture, "SELECT start_ns, end_ns FROM processes WHERE name = 'host' AND pid = 5000 ORDER BY 1")
    assert len(spans) == 2 and info(capture)["complete"]
    for (start_ns, end_ns), name in zip(spans, ["in_first", "in_second"]):
        stacks = folded(capture, "--from", int(start_ns) / 1e9, "--to", int(end_ns) / 1e9)
        assert share(stacks, lambda frames: frames[0] == "_start" and name in frames) > 0.7
