"""The real window under Xvfb, on a busy machine's 10 million samples and on its 100,000.

The large capture has 1 million stack nodes, 64 CPUs and 2,000 threads, and beside the samples 1.5
million waits, 1 million slices and 100,000 marks. The window is 1440 by 900, and drawn in software.

A frame is all the CPU time that the main thread spends on one event, such as a move of the pointer or
a click of the wheel, until the whole program is idle again. A figure is the median of a gesture's.
Memory is the resident size above that of the start page, after all gestures and at its highest,
divided by the 10 million samples alone.
"""

import os
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.busy import write_capture
from bench.harness import Figure, Unavailable, seconds, size
from support.desktop import Desktop
from support.emberline import GUI
from support.window import Window
from support.window_views import GUTTER, LANE, RULER

SMALL, LARGE = 100_000, 10_000_000
N_WAITS = 1_500_000
SCREEN = (1440, 900)
STEPS = 7
IDLE_S = 0.025
UP, DOWN = 4, 5
VIEWS = ["Call Tree", "Functions", "Stack Chart", "Heat Map", "Processes", "Marks"]

Step = Sequence[str | int]
Box = tuple[int, int, int, int]


def point(box: Box, across: float, down: float) -> tuple[int, int]:
    return round(box[0] + box[2] * across), round(box[1] + box[3] * down)


def hover(box: Box) -> list[Step]:
    return [["mousemove", *point(box, 0.3 + 0.6 * i / STEPS, 0.9 - 0.7 * i / STEPS)] for i in range(STEPS)]


def wheel(button: int, key: str | None = None) -> list[Step]:
    return [["keydown", key, "click", button, "keyup", key] if key else ["click", button]] * STEPS


def scroll(first: int = DOWN) -> list[Step]:
    """There and back."""
    return [*wheel(first)[: STEPS // 2], *wheel(UP + DOWN - first)[: STEPS // 2]]


class Visit:
    """One window, and the frames of each gesture made in it."""

    def __init__(self, desktop: Desktop, home: Path, *args: Path) -> None:
        self.window = Window(desktop, home, *args).connect()
        self.process = Path(f"/proc/{self.window.process.pid}")
        self.frames_s: dict[str, list[float]] = {}
        self.window.resize(*SCREEN)

    def main_cpu_s(self) -> float:
        return int((self.process / "schedstat").read_text().split()[0]) / 1e9

    def memory(self, field: str) -> int:
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", (self.process / "status").read_text())[0])

    def activity(self) -> list[str] | None:
        """What changes whenever any thread runs; None while one does."""
        try:
            tasks = list((self.process / "task").iterdir())
            if all((task / "stat").read_text().rpartition(")")[2].split()[0] == "S" for task in tasks):
                return [(task / "schedstat").read_text() for task in tasks]
        except (FileNotFoundError, ProcessLookupError):
            pass
        return None

    def settle(self, idle_s: float = IDLE_S) -> None:
        before = None
        while (now := self.activity()) is None or now != before:
            self.window.check_alive()
            before = now
            time.sleep(idle_s if now else 0.005)

    def do(self, *step: str | int) -> float:
        before_s = self.main_cpu_s()
        self.window.desktop.xdotool(*step)
        self.settle()
        return self.main_cpu_s() - before_s

    def gesture(self, name: str, steps: Sequence[Step]) -> None:
        self.frames_s[name] = [self.do(*step) for step in steps]

    def click(self, place: tuple[int, int]) -> None:
        self.do("mousemove", *place, "click", 1)
        self.settle(0.1)

    def use_timeline(self, name: str, box: Box) -> None:
        self.gesture(f"{name}: hover", hover(box))
        self.gesture(f"{name}: scroll", scroll())
        self.gesture(f"{name}: zoom", wheel(UP, "ctrl"))
        self.gesture(f"{name}: pan", wheel(DOWN, "shift"))
        self.do("keydown", "ctrl", "click", "--repeat", 2 * STEPS, "--delay", 1, DOWN, "keyup", "ctrl")

    def use_table(self, name: str, box: Box) -> None:
        self.gesture(f"{name}: hover", hover(box))
        self.gesture(f"{name}: scroll", scroll())

    def select_range(self, timeline: Box, start: float) -> None:
        ruler = (timeline[0] + GUTTER, timeline[1] + RULER // 2, timeline[2] - GUTTER, 0)
        self.do("key", "ctrl+z")
        self.do("mousemove", *point(ruler, start, 0), "mousedown", 1)
        self.do("mousemove", *point(ruler, 0.99, 0))
        self.do("mouseup", 1)

    def tour(self) -> None:
        window = self.window
        window.find("Hottest Functions by Self", "list")
        self.settle(0.3)
        timeline, centre, inspector = (window.find(name).box() for name in ["Timeline", "Flame graph", "Inspector"])
        fold_cpus = (timeline[0] + 10, timeline[1] + RULER + LANE // 2)
        ruler = (timeline[0] + GUTTER, timeline[1] + RULER // 2, timeline[2] - GUTTER, 0)

        self.gesture("Flame graph: hover", hover(centre))
        self.gesture("Flame graph: scroll", scroll(UP))
        self.use_timeline("Timeline", timeline)
        self.click(fold_cpus)
        self.use_timeline("Timeline of CPUs", timeline)
        self.click(fold_cpus)
        self.do("mousemove", *point(ruler, 0.05, 0), "mousedown", 1)
        self.gesture("Timeline: drag a range", hover(ruler))
        self.do("mouseup", 1, "key", "ctrl+z")
        self.gesture("Inspector: hover", hover(inspector))
        self.gesture("Inspector: scroll", [["click", DOWN], ["click", UP]] * (STEPS // 2))

        # The third row from the floor is where every thread starts, so all lanes get a band.
        self.click((point(centre, 0.9, 0)[0], centre[1] + centre[3] - 58))
        self.gesture("Flame graph: zoom", [["key", key] for key in ["plus", "minus", "0"] * 2])
        self.use_timeline("Timeline with a function", timeline)

        for number, title in enumerate(VIEWS, 2):
            # Each view is left with an answer of its own.
            self.select_range(timeline, number / 100)
            self.do("key", number)
            self.settle(0.1)
            if title == "Marks":
                self.click(window.find("Spans", "push button").point())
            if title == "Stack Chart":
                self.use_timeline(title, centre)
            elif title == "Heat Map":
                self.gesture(f"{title}: hover", hover(centre))
            else:
                self.use_table(title, centre)
            if folder := os.environ.get("EMBERLINE_SCREENSHOTS"):
                window.desktop.screenshot(f"{folder}/{window.home.name}-{number}.png")
        self.do("key", 1)
        self.settle(0.3)


def figures(folder: Path) -> Iterator[Figure]:
    if not GUI.exists():
        raise Unavailable("the window was not built")
    visits, memory = {}, {}
    with Desktop(*SCREEN) as desktop:
        for n_samples in (0, SMALL, LARGE):
            args = [write_capture(folder, n_samples)] if n_samples else []
            visit = visits[n_samples] = Visit(desktop, folder / f"home-{n_samples}", *args)
            try:
                visit.tour() if args else visit.settle(0.5)
                memory[n_samples] = visit.memory("VmRSS"), visit.memory("VmHWM")
            finally:
                visit.window.process.kill()
                visit.window.process.wait()

    for name, frames_s in visits[LARGE].frames_s.items():
        large_s, small_s = statistics.median(frames_s), statistics.median(visits[SMALL].frames_s[name])
        detail = f"{seconds(large_s)} against {seconds(small_s)}; the longest {seconds(max(frames_s))}"
        yield Figure(name, large_s / small_s, "× the frame at 100,000 samples", detail, at_most=2)
    empty, (used, peak) = memory[0][0], memory[LARGE]
    detail = f"{size(used)}; {size(memory[SMALL][0])} at 100,000 samples; {size(empty)} empty"
    yield Figure("Memory after every view", (used - empty) / LARGE, " bytes a sample", detail, at_most=50)
    yield Figure("The same, if waits count as samples", (used - empty) / (LARGE + N_WAITS), " bytes a sample")
    yield Figure("Memory at its peak", (peak - empty) / LARGE, " bytes a sample", size(peak))
