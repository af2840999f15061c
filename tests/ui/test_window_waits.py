"""From the opening summary to the thread that holds a lock while it sleeps."""

import re

import pytest

from support import emberline
from support.window_steps import button, inspected, inspector_rows, shows


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    program = emberline.build(tmp_path_factory.mktemp("waits") / "waits", "waits.c", "-g")
    capture = emberline.record(program.with_name("lock.ember"), "--", program, "lock")
    if emberline.info(capture)["properties"].get("waits") != "stacks":
        pytest.skip("the stacks of waits need privilege")
    return capture


def test_two_clicks_lead_to_the_sleeping_lock_holder(launch, locked):
    window = launch(locked)
    window.find(re.compile("The threads waited .* mostly for a lock in “commit”\\. Woken by “writer”.*"), "label")

    button(window, "Show the Waits").click()
    total, _, own, _ = inspected(window, "commit")
    commit = emberline.rows(locked, "--metric", "wait")["commit"]
    assert shows(total, commit["total"]) and shows(own, commit["self"])
    assert inspector_rows(window, "Time by State")[0][0] == "Lock"

    waker = re.compile("Waited .* for a lock in “commit”\\. Woken by .*“writer”.* asleep in “flush_log”\\.")
    window.find("Inspector").find("Wakers", "list").find(waker, "list item").click()
    total, *_ = inspected(window, "flush_log")
    window.find(re.compile("Remove the filter Thread writer.*"))
    assert shows(total, emberline.rows(locked, "--metric", "wait")["flush_log"]["total"])
    window.find(re.compile("Waited .* asleep in “flush_log”\\. Woken by a timer\\."), "list item")

    button(window, "Hide the Summary").click()
    window.wait_until_gone("Show the Waits")


def test_the_switcher_has_the_three_times_in_order(launch, locked):
    window = launch(locked)
    window.find("Waiting")
    titles = [found.name for found in window.find_all(re.compile("CPU|Wall|Waiting"), "push button")]
    assert titles == ["CPU", "Wall", "Waiting"]

    button(window, "Wall").click()
    window.find(re.compile(".* of wall time.*"))
    window.find("Inspector").find("Time by State", "list").find(re.compile("Lock, .*"), "list item")
