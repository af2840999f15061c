"""Recording allocations from the start page, and reading them."""

import re

from support import emberline
from support.window_steps import answer, button, entry, wait_for_unsaved


def test_allocations_are_recorded_remembered_and_run_again(launch, tmp_path):
    heap = emberline.build(tmp_path / "heap", "heap.c", "-fno-builtin")
    totals = re.compile(r"In all: 4\.\d+ kB allocated, 4 allocations, 4\.\d+ kB leaked, .* held at the peak\..*")
    window = launch()
    entry(window, "Command Line").fill(f"{heap} leak 4000")
    window.find("Allocations", "check box").click()
    button(window, "Record").click()
    wait_for_unsaved(window)
    window.find(totals)
    window.find("Leaked", "label").click()
    window.find(re.compile(r"(?!In all).*4\.04 kB leaked.*"))
    window.quit()

    window = launch()
    button(window, "Record").click()
    window.find(totals)
    window.quit()

    capture = emberline.record(tmp_path / "sampled.ember", "--sample-allocations", "1000", heap, "leak", "9000")
    window = launch(capture)
    window.find("Inspector")
    window.key("ctrl+r")
    answer(window, "Run This Command?", "Run")
    window.find(re.compile(r"Run 2 · Unsaved · .* allocations?"))
