"""Choosing events and waiting time on the start page."""

import re

from support import emberline
from support.window_steps import answer, button, choose_path, entry, wait_for_unsaved

EVENTS, COUNTERS = "Sample on Events", "Counters with Each Sample"


def summary(window, pattern):
    return window.find(re.compile("997 samples a second · Unwinding: Automatic" + pattern), "label")


def save(window, path):
    window.key("ctrl+s")
    choose_path(window, "Save Capture", path)
    window.wait(path.exists, "the capture")
    return emberline.info(path)["properties"]


def test_chosen_events_are_recorded_remembered_and_run_again(launch, tmp_path):
    pages = emberline.build(tmp_path / "pages", "pages.c")
    window = launch()
    entry(window, "Command Line").fill(f"{pages} 2000")
    window.find("Options", "label").click()
    window.find("Waiting Time", "check box").click()

    entry(window, COUNTERS).fill("minr-faults")
    button(window, "Record").click()
    window.find("There is no event “minr-faults”. Did you mean “minor-faults”?")
    window.key("ctrl+a")
    window.type("minor-faults:u,cs")
    window.wait_until_gone(re.compile("There is no event.*"))

    # Ticking leaves what was typed as it is, and knows an event under its other name.
    button(window, "Choose Counters").click()
    window.wait_for_focus(COUNTERS)
    window.find("faults", "list item")
    window.type("left its cpu")
    window.wait_until_gone("faults", "list item")
    window.find("context-switches", "list item").click()
    window.key("Escape")
    window.wait_for_focus("Emberline")

    button(window, "Choose Events").click()
    window.wait_for_focus(EVENTS)
    window.find("faults", "list item")
    window.type("faults")
    window.key("Return")
    button(window, "Done").click()
    window.wait_for_focus("Emberline")
    summary(window, " · Events: faults · Counters: minor-faults:u")

    button(window, "Record").click()
    wait_for_unsaved(window)
    chosen = {"events": "faults", "counters": "minor-faults:u", "waits": "off"}
    assert chosen.items() <= save(window, tmp_path / "first.ember").items()
    for metric in ["page-faults", "minor-faults:u"]:
        assert emberline.rows(tmp_path / "first.ember", "--metric", metric)["touch_pages"]["total"] > 1500
    window.quit()

    window = launch(tmp_path / "first.ember")
    window.find("Inspector")
    window.key("ctrl+r")
    answer(window, "Run This Command?", "Run")
    window.find(re.compile("Run 2 · Unsaved · .*"))
    assert chosen.items() <= save(window, tmp_path / "second.ember").items()
    window.quit()

    summary(launch(), " · Events: faults · Counters: minor-faults:u")


def test_waiting_time_is_on_at_first_except_for_the_whole_system(launch):
    window = launch()
    summary(window, " · Waiting time")
    window.find("Whole System", "label").click()
    summary(window, "")
    window.find("Running Process", "label").click()
    summary(window, " · Waiting time")
