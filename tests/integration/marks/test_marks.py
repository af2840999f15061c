"""Marks, counters and logs, from a program that is linked with libsysprof-capture."""

import csv
import os
import resource
import signal
import statistics
import subprocess
from pathlib import Path

import pytest

from support.emberline import folded, info, query, record, report, run, share
from support.marks import build_marks
from support.processes import finish, go_on, keeper_held, recording, wait_until


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_marks(tmp_path_factory.mktemp("marks"))


@pytest.fixture(scope="module")
def frames(program):
    return record(program.with_name("frames.ember"), "--", "sh", "-c", f"exec {program}")


def listed(capture, view, *args):
    return report(capture, "--view", view, *args)["rows"]


def complaints(capture):
    return [text for text in info(capture)["warnings"] if "marks" in text.lower()]


def during(span):
    return "--from", f"{span['time_ns'] / 1e9:.9f}", "--to", f"{(span['time_ns'] + span['duration_ns']) / 1e9:.9f}"


def test_the_samples_within_a_span_are_of_the_function_that_ran_in_it(frames):
    spans = listed(frames, "spans")
    assert sorted(span["message"] for span in spans) == ["dropped", "quick", "quick", "quick"]
    for span in spans:
        stacks = folded(frames, "--metric", "cpu", *during(span))
        own, other = ("stall", "lay_out") if span["message"] == "dropped" else ("lay_out", "stall")
        assert share(stacks, lambda names: own in names) > 0.85
        assert share(stacks, lambda names: other in names) == 0
    assert query(frames, "select distinct p.name from marks join processes p on p.id = process_id") == [["marks"]]
    assert complaints(frames) == []


def test_logs_and_counters_lie_between_the_spans(frames):
    spans = sorted(listed(frames, "spans"), key=lambda span: span["time_ns"])
    starts = [span["time_ns"] for span in spans]
    ends = [span["time_ns"] + span["duration_ns"] for span in spans]
    after, before = listed(frames, "logs")
    assert [(log["level"], log["message"]) for log in (after, before)] == [("warning", "after"), ("debug", "before")]
    assert ends[1] <= before["time_ns"] <= starts[2] and ends[2] <= after["time_ns"] <= starts[3]

    # Two threads give their counters the same number, so another's value for it is left out. One for
    # a number that leaves no doubt is taken.
    values = query(frames, "select name, value, time_ns from counters join counter_values on id = counter_id "
                           "where name like 'App:%' and value is not null order by time_ns")
    assert [(name[5:], float(value)) for name, value, _ in values] == [
        ("Queue", 1), ("Queue", 2), ("Jobs", 7), ("Queue", 3), ("Load", 99)]
    assert ends[0] <= int(values[1][2]) <= starts[1]


def test_the_summary_agrees_with_the_spans_in_every_form(frames):
    spans = listed(frames, "spans")
    durations = [span["duration_ns"] for span in spans]
    assert durations == sorted(durations, reverse=True)
    expected = {"group": "app", "name": "frame", "level": None, "count": 4, "total_ns": sum(durations),
                "median_ns": int(statistics.median(durations)), "worst_ns": durations[0],
                "worst_time_ns": spans[0]["time_ns"]}
    assert listed(frames, "marks")[0] == expected
    first = next(csv.DictReader(run("report", frames, "--view", "marks", "--csv").stdout.splitlines()))
    assert first == {key: str(value or "") for key, value in expected.items()}
    text = run("report", frames, "--view", "marks", "--limit", 2).stdout
    assert "Median" in text and "frame" in text and "1 more row" in text

    # A span that reaches into the range counts whole.
    inner = {"time_ns": spans[0]["time_ns"] + 1000, "duration_ns": 1000}
    assert listed(frames, "spans", *during(inner)) == spans[:1]
    assert listed(frames, "marks", "--process", "sh") == []


def test_processes_that_ask_at_once_each_get_their_own_marks(program, tmp_path):
    capture = record(tmp_path / "capture", "--", program, "crowd")
    spans = listed(capture, "spans")
    assert len(spans) == 80 and len({span["pid"] for span in spans}) == 40
    assert all(str(span["pid"]) == span["message"] for span in spans)


def test_a_ring_lasts_while_a_child_that_inherited_it_does(program, tmp_path):
    capture = record(tmp_path / "capture", "--", program, "inherit")
    assert [span["name"] for span in listed(capture, "spans")] == ["parent", "child"]


def test_a_ring_wraps_round_without_damage(program, tmp_path):
    capture = record(tmp_path / "capture", "--", program, "flood", 100000)
    lost_some = any("probably missing" in text for text in complaints(capture))
    assert listed(capture, "marks")[0]["count"] == 100000 or lost_some
    assert "damaged_marks" not in info(capture)["diagnostics"]


def test_the_rings_of_threads_that_have_ended_are_freed(program, tmp_path):
    capture = record(tmp_path / "capture", "--no-waits", "--", program, "churn")
    assert listed(capture, "marks")[0]["count"] == 1100
    assert complaints(capture) == []


def test_a_program_in_another_pid_namespace(program, tmp_path):
    unshare = ["unshare", "--user", "--pid", "--fork"]
    if subprocess.run([*unshare, "true"], check=False).returncode != 0:
        pytest.skip("no pid namespaces")
    capture = record(tmp_path / "capture", "--", *unshare, program, "crowd")
    spans = listed(capture, "spans")
    pairs = {(span["pid"], span["message"]) for span in spans}
    assert len(spans) == 80 and len(pairs) == 40 == len({pid for pid, _ in pairs})
    assert all(pid is not None and str(pid) != own for pid, own in pairs)


@pytest.mark.parametrize("option", [[], ["--no-marks"]])
def test_a_capture_without_marks(program, tmp_path, option):
    capture = record(tmp_path / "capture", *option, "--", *([program, "odd"] if option else ["true"]))
    assert "holds no marks" in run("report", capture, "--view", "marks").stdout
    assert complaints(capture) == []


def test_a_program_that_closes_the_descriptor_cannot_get_its_number_again(program, tmp_path):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if hard <= 1024:
        pytest.skip("no number lies beyond the limit")
    record(tmp_path / "capture", "--", program, "reuse",
           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard)))


def test_a_program_that_outlasts_a_killed_recorder_is_not_held_up(program, tmp_path):
    with recording(tmp_path / "capture", "--", program, "pause", "and ask again") as recorder:
        assert recorder.stdout.readline() == "active\n"
        with keeper_held(recorder):
            recorder.kill()
            recorder.wait()
            go_on(recorder)
            assert recorder.stdout.readline() == "done\n"


def test_a_ring_that_fills_is_reported(program, tmp_path):
    with recording(tmp_path / "capture", "--", program, "pause") as recorder:
        assert recorder.stdout.readline() == "active\n"
        os.kill(recorder.pid, signal.SIGSTOP)
        tasks = list(Path(f"/proc/{recorder.pid}/task").iterdir())
        wait_until(lambda: all("\nState:\tT" in (task / "status").read_text() for task in tasks))
        go_on(recorder)
        assert recorder.stdout.readline() == "done\n"
        os.kill(recorder.pid, signal.SIGCONT)
        assert "Marks are probably missing" in finish(recorder)
    assert 30000 < listed(tmp_path / "capture", "marks")[0]["count"] < 100000


def test_a_scribbled_ring_gives_a_warning_and_spares_the_other_marks(program, tmp_path):
    capture = record(tmp_path / "capture", "--", program, "scribble")
    assert [span["name"] for span in listed(capture, "spans")] == ["before", "after"]
    assert any("damaged" in text for text in complaints(capture))


def test_marks_do_not_stretch_the_capture(program, tmp_path):
    capture = record(tmp_path / "capture", "--", program, "odd")
    assert [span["name"] for span in listed(capture, "spans")] == ["endless"]
    assert info(capture)["duration_ns"] < 120e9
    counts = info(capture)["diagnostics"]
    assert (counts["mistimed_marks"], counts["skipped_records"]) == (3, 1)
    assert any("outside the recording" in text for text in complaints(capture))
