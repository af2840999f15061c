"""kill -9 of the window, anywhere from the click on Record to after the capture is shown."""

import time

from support import kills
from support.desktop import Desktop
from support.emberline import build
from support.window import Window
from support.window_steps import start_command, unsaved_files


def test_each_recording_that_began_is_offered_back(tmp_path):
    choices = kills.seeded_random()
    split = build(tmp_path / "split", "split.c", "-g")
    known = set()
    with Desktop() as desktop:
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
