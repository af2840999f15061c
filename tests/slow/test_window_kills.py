"""A window that is killed anywhere from the click on Record onwards, or whose file cannot grow."""

import re
import resource
import time

from support import emberline, kills
from support.window import Window
from support.window_steps import button, choose_path, record_for_ever, start_command, unsaved_files, wait_for_unsaved
from ui.conftest import desktop, launch, split  # noqa: F401


def test_each_recording_that_began_is_offered_back(desktop, split, tmp_path):
    choices = kills.seeded_random()
    known = set()
    for ms, most_s in [(1e6, 0.2), (1e6, 2), (1e6, 2), (150, 0.6), (150, 0.6), (150, 0.6), (None, 0)]:
        window = Window(desktop, tmp_path / "home")
        try:
            window.connect()
            if known:
                offered = window.find("Unsaved recordings", "list")
                window.wait(lambda: len(offered.children()) == len(known), "every earlier recording")
            if ms is not None:
                start_command(window, split, ms)
                time.sleep(choices.uniform(0, most_s))
        finally:
            due_ns = kills.kill(window.process)

        for capture in {path for path in unsaved_files(window) if path.suffix == ".ember"} - known:
            facts = kills.check_remains(capture, due_ns if ms == 1e6 else 0)
            assert ms != 1e6 or not facts["complete"]
            known.add(capture)
    assert known


def test_a_recording_that_outgrows_its_file_stops_and_can_be_saved_whole(launch, split, tmp_path):
    window = launch()
    record_for_ever(window, split)
    before = resource.prlimit(window.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(window.process.pid, resource.RLIMIT_FSIZE, (8192, before[1]))
    wait_for_unsaved(window)
    window.find(re.compile(".*could not be written: File too large.*Save it somewhere else.*", re.S))
    (working,) = unsaved_files(window)
    written_ns = emberline.info(working)["duration_ns"]

    resource.prlimit(window.process.pid, resource.RLIMIT_FSIZE, before)
    button(window, "Save").click()
    choose_path(window, "Save Capture", tmp_path / "saved.ember")
    window.find(re.compile(r"saved\.ember · .*"))
    assert emberline.info(tmp_path / "saved.ember")["duration_ns"] > written_ns
