"""Waits on the command line: the wakers view, the counts, and the opening summary."""

import csv
import io
import shlex

import pytest
from support import emberline

MS = 1_000_000
HOLDER = f"""
main;save;flush_log;do_nanosleep_[k];__schedule_[k] {900 * MS} time=0 state=blocked waker=interrupt thread=db/writer
main;save {100 * MS} time={900 * MS} thread=db/writer
main;commit;libc.so.6`pthread_mutex_lock;__schedule_[k] {1000 * MS} time=0 state=blocked waker=db/writer \
from=main;save thread=db/worker
"""


@pytest.fixture
def holder(capture_of):
    return capture_of(HOLDER)


def test_wakers_have_the_shape_of_a_report(holder):
    report = emberline.report(holder, "--view", "wakers")
    assert (report["metric"], report["unit"], report["total"]) == ("wait", "nanoseconds", 1900 * MS)
    assert [(row["name"], row["self"], row["total"]) for row in report["rows"]] == [
        ("writer", 1000 * MS, 1000 * MS), ("[timer]", 900 * MS, 900 * MS)]

    expected = {"kind": "lock", "function": "commit", "by": "thread", "waker_function": "save",
                "waker_state": "sleep", "waker_state_function": "flush_log", "waker_state_ns": 900 * MS}
    assert expected.items() <= report["rows"][0].items()
    table = csv.DictReader(io.StringIO(emberline.run("report", holder, "--view", "wakers", "--csv").stdout))
    assert {key: str(value) for key, value in expected.items()}.items() <= next(table).items()


def test_wakers_honour_the_function_and_the_query(holder):
    def totals(*args):
        return {name: row["total"] for name, row in emberline.rows(holder, "--view", "wakers", *args).items()}

    assert totals("--function", "save") == {"[timer]": 900 * MS}
    assert totals("--thread", "worker", "--from", "0.25", "--to", "0.5") == {"writer": 250 * MS}
    assert totals("--drop", "commit", "--metric", "cpu") == {"[timer]": 900 * MS}
    assert totals("--limit", "1") == {"writer": 1000 * MS}


def test_a_wait_that_a_pool_ends_in_turn_is_not_scattered(capture_of):
    capture = capture_of(HOLDER + "".join(
        f"main;job;do_nanosleep_[k] {400 * MS} time={i * 500 * MS} state=blocked waker=interrupt thread=app{i}/pool\n"
        f"main;gather;futex_wait_[k] {500 * MS} time={i * 500 * MS} state=blocked waker=app{i}/pool thread=db/boss\n"
        for i in range(5)))

    def text(*args):
        return " ".join(emberline.run("report", capture, "--view", "wakers", *args).stdout.split())

    assert ("Waited 2.50 s for a lock in “gather”. Woken by “pool”, which had spent 80.0% of that time asleep in “job”. "
            "(5 threads of that name)") in text("--limit", 1)
    assert text().count("“gather”") == 1
    assert text("--limit", 0).count("“gather”") == 5
    assert [row["name"] for row in emberline.report(capture, "--view", "wakers", "--limit", 9)["rows"]].count("pool") == 5


def test_an_outsider_without_a_name_is_not_given_one(capture_of):
    capture = capture_of(f"main;read {MS} state=blocked waker=[unknown]")
    assert "Woken by a process that was not recorded." in emberline.run("report", capture, "--view", "wakers").stdout


def test_a_capture_without_waits_has_no_wakers(capture_of):
    assert "no waits" in emberline.run("report", capture_of("main 1"), "--view", "wakers", status=1).stderr


def test_waits_are_not_called_samples(holder):
    def heading(metric):
        return emberline.run("report", holder, "--metric", metric).stdout.splitlines()[0]

    assert heading("wait") == "wait: 1.90 s in 2 waits"
    assert heading("wall") == "wall: 2.00 s in 1 sample and 2 waits"
    first = emberline.report(holder, "--metric", "wall")["rows"][0]
    assert (first["name"], first["wait_kind"]) == ("commit", "lock")


def test_the_summary_gives_a_command_that_works(holder):
    lines = emberline.run("info", holder).stdout.splitlines()
    [summary] = [line for line in lines if line.startswith("The threads waited 95.0% of the time, mostly for a lock")]
    assert emberline.info(holder)["summary"] == {
        "metric": "wait", "function": "commit", "wait_kind": "lock",
        "running_ns": 100 * MS, "waiting_ns": 1900 * MS, "idle_ns": 0}

    command = lines[lines.index(summary) + 1].removeprefix("For more: emberline ")
    assert ("Waited 1.00 s for a lock in “commit”. Woken by “writer”, which had spent 90.0% of that time "
            "asleep in “flush_log”.") in emberline.run(*shlex.split(command)).stdout
