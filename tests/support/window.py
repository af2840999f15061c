"""Drives the real window: clicks and keys go in through X, and what it shows is read through AT-SPI.

    window = launch(capture)                  # the fixture in tests/ui/conftest.py
    window.find("Functions", "push button").click()
    window.find("Inspector").find(re.compile("Total: .*")).name

Every lookup waits until what it wants is on screen, so a test needs no sleeps.
"""

import os
import re
import subprocess
from pathlib import Path

# libatspi warns of a cache that GTK does not offer at once. GLib reads this as it loads.
os.environ.pop("G_DEBUG", None)

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, GLib

from support.desktop import PATIENCE_S, wait_for
from support.emberline import GUI

COMPLAINT = re.compile(r".*(WARNING|CRITICAL|ERROR|Sanitizer|runtime error).*")


class Element:
    """One widget, as a screen reader meets it."""

    def __init__(self, window, node, frame=None):
        self.window = window
        self.node = node
        self.frame = frame

    @property
    def name(self):
        return self.node.get_name()

    @property
    def role(self):
        return self.node.get_role_name()

    @property
    def description(self):
        return self.node.get_description()

    @property
    def text(self):
        """What an entry or a text view holds."""
        return Atspi.Text.get_text(self.node, 0, Atspi.Text.get_character_count(self.node))

    def has(self, state):
        """Such as "focused", "sensitive" or "selected"."""
        return self.node.get_state_set().contains(getattr(Atspi.StateType, state.upper()))

    def children(self):
        nodes = (self.node.get_child_at_index(i) for i in range(self.node.get_child_count()))
        return [Element(self.window, node, self.frame or node) for node in nodes if node is not None]

    def walk(self):
        """Everything below this that is on screen, in reading order."""
        pending = self.children()[::-1]
        while pending:
            element = pending.pop()
            yield element
            pending += element.children()[::-1]

    def matching(self, name=None, role=None):
        for element in self.walk():
            if isinstance(name, re.Pattern) and not name.fullmatch(element.name):
                continue
            if isinstance(name, str) and name != element.name:
                continue
            if role is None or role == element.role:
                yield element

    def wait(self, condition, what):
        """As wait_for(), but a widget may vanish while it is read, and the program may not."""

        def attempt():
            self.window.check_alive()
            try:
                return condition()
            except GLib.Error:
                return None

        return wait_for(attempt, lambda: f"{what}; the window shows:\n{self.window.dump()}")

    def find(self, name=None, role=None):
        """Waits for a widget whose whole name is the text, or matches the compiled pattern."""
        return self.wait(lambda: next(self.matching(name, role), None), f"{role or 'a widget'} {name!r}")

    def find_all(self, name=None, role=None):
        """What matches now."""
        return self.wait(lambda: [list(self.matching(name, role))], "a steady window")[0]

    def wait_until_gone(self, name=None, role=None):
        self.wait(lambda: next(self.matching(name, role), None) is None, f"{name!r} to go")

    def dump(self, depth=0):
        lines = [f"{'  ' * depth}{self.role} {self.name!r}\n"] if self.name else []
        return "".join(lines + [child.dump(depth + len(lines)) for child in self.children()])

    def box(self):
        """(x, y, width, height) on the screen, once the widget has been laid out and is still."""
        seen = [None]

        def measure():
            inner = self.node.get_extents(Atspi.CoordType.WINDOW)
            frame = self.frame.get_extents(Atspi.CoordType.WINDOW)
            outer = self.window.geometry(self.frame.get_name())
            if outer is None or inner.width <= 0:
                return None
            scale = self.window.scale
            # The X window also holds the border, which is as wide on every side.
            box = (outer["X"] + (outer["WIDTH"] - frame.width * scale) // 2 + inner.x * scale,
                   outer["Y"] + (outer["HEIGHT"] - frame.height * scale) // 2 + inner.y * scale,
                   inner.width * scale, inner.height * scale)
            before, seen[0] = seen[0], box
            return box if box == before else None

        return self.wait(measure, "a widget to get its place")

    def point(self, across=0.5, down=0.5):
        """A place on the screen, by shares of the widget's width and height."""
        x, y, width, height = self.box()
        return round(x + width * across), round(y + height * down)

    def click(self, across=0.5, down=0.5, button=1, count=1):
        self.wait(lambda: self.has("sensitive"), f"{self.name!r} to be enabled")
        self.window.desktop.xdotool("mousemove", *self.point(across, down), "click", "--delay", 20,
                                    "--repeat", count, button)

    def fill(self, text):
        """Replaces the text of an entry, by keyboard."""
        self.click()
        self.window.key("ctrl+a", "BackSpace")
        self.window.type(text)


class Window(Element):
    """A running emberline-gui, whose settings and caches are under `home`."""

    def __init__(self, desktop, home, *args, env=None, cwd=None):
        self.desktop = desktop
        self.home = Path(home)
        self.home.mkdir(exist_ok=True)
        self.log = self.home / "window.log"
        environment = {
            **desktop.env,
            "HOME": str(self.home),
            "G_SLICE": "always-malloc",
            "GDK_BACKEND": "x11",
            "GIO_USE_VFS": "local",
            "GSETTINGS_BACKEND": "keyfile",
            "GSK_RENDERER": "cairo",
            "GDK_DEBUG": "gl-disable",
            "LSAN_OPTIONS": f"suppressions={Path(__file__).with_name('window-leaks.txt')}:print_suppressions=0",
            **(env or {}),
        }
        self.scale = int(environment.get("GDK_SCALE", 1))
        settings = self.home / ".config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\ngtk-font-name=Cantarell 11\n")

        with self.log.open("w") as log:
            self.process = subprocess.Popen([GUI, *map(str, args)], env=environment, cwd=cwd or self.home,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        super().__init__(self, None)

    def connect(self):
        """Waits until the window is there and takes keys."""
        self.node = self.wait(self.find_application, "the program to register")
        self.node.set_cache_mask(Atspi.Cache.NONE)
        self.wait(lambda: self.desktop.xdotool("getactivewindow", "getwindowpid", check=False).strip()
                  == str(self.process.pid), "the window to get the focus")
        return self

    def find_application(self):
        Atspi.set_timeout(PATIENCE_S * 1000, PATIENCE_S * 1000)
        root = Atspi.get_desktop(0)
        root.set_cache_mask(Atspi.Cache.NONE)
        for node in filter(None, (root.get_child_at_index(i) for i in range(root.get_child_count()))):
            if node.get_process_id() == self.process.pid:
                return node
        return None

    def dump(self, depth=0):
        return super().dump() if self.node is not None else ""

    def check_alive(self):
        assert self.process.poll() is None, f"the window has gone:\n{self.log.read_text()}"

    def geometry(self, title):
        """Of this program's X window with that title; of the focused one, where there are several."""
        ids = self.desktop.xdotool("search", "--onlyvisible", "--pid", self.process.pid, check=False).split()
        for xid in self.desktop.xdotool("getactivewindow", check=False).split() + ids:
            lines = self.desktop.xdotool("getwindowname", xid, "getwindowgeometry", "--shell", xid,
                                         check=False).splitlines()
            if xid in ids and len(lines) > 1 and lines[0] == title:
                return {name: int(value) for name, value in (line.split("=") for line in lines[1:])}
        return None

    def wait_for_focus(self, title):
        """Waits until keys go to the window or dialog with that title."""
        self.wait(lambda: self.desktop.xdotool("getactivewindow", "getwindowname", check=False).rstrip("\n")
                  == title, f"the window {title!r} to get the focus")

    def key(self, *keys):
        self.desktop.xdotool("key", *keys)

    def type(self, text):
        self.desktop.xdotool("type", "--delay", 2, "--", text)

    def resize(self, width, height):
        self.desktop.xdotool("getactivewindow", "windowmove", 0, 0, "windowsize", "--sync", width, height)

    def wait_for_exit(self):
        """Fails on a crash, a leak, or any warning that the program printed."""
        try:
            status = self.process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            status = self.process.wait()
        log = self.log.read_text(errors="replace")
        assert status == 0 and not COMPLAINT.search(log), f"status {status}:\n{log}"

    def quit(self):
        self.process.terminate()
        self.wait_for_exit()
