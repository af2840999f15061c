"""A desktop of a test's own: an X server, a window manager, a session bus and accessibility."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from support.accessibility import Bus
from support.emberline import SANITIZED

PATIENCE_S = 120 if SANITIZED else 60

# With no service folders, so that nothing starts on the bus unasked.
BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:path={socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
  <limit name="max_replies_per_connection">100000</limit>
</busconfig>"""


def wait_for(condition, what):
    """The first true value of `condition()`. `what`, or what it returns, names it on a timeout."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.03)
    return value


def find_registry():
    folders = ["/usr/libexec", "/usr/lib/at-spi2-core", "/usr/lib"]
    registry = shutil.which("at-spi2-registryd", path=":".join(folders))
    assert registry, "at-spi2-core is not installed"
    return registry


class Desktop:
    """Use it in a `with`."""

    def __init__(self, width=1440, height=900):
        self.size = (width, height)
        self.processes = []
        self.folder = None
        self.bus = None
        self.env = {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ember-desktop-"))
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            process.terminate()
            process.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)

    def spawn(self, *command, stdout=subprocess.DEVNULL):
        process = subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=stdout,
                                   stderr=subprocess.DEVNULL, text=True)
        self.processes.append(process)
        return process

    def first_line(self, *command):
        line = self.spawn(*command, stdout=subprocess.PIPE).stdout.readline().strip()
        assert line, f"{command[0]} did not start"
        return line

    def start(self):
        foreign = ("XDG_", "GTK_", "GDK_", "DBUS_", "WAYLAND_", "AT_SPI_", "G_DEBUG", "NO_AT_BRIDGE")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.env.update(HOME=str(self.folder), XDG_RUNTIME_DIR=str(self.folder), LC_ALL="C.UTF-8")

        screen = "{}x{}x24".format(*self.size)
        display = self.first_line("Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset")
        config = self.folder / "bus.conf"
        config.write_text(BUS_CONFIG.format(socket=self.folder / "bus"))
        bus = self.first_line("dbus-daemon", "--nofork", "--print-address", f"--config-file={config}")
        self.env.update(DISPLAY=f":{display}", DBUS_SESSION_BUS_ADDRESS=bus, AT_SPI_BUS_ADDRESS=bus)
        self.bus = Bus(bus, PATIENCE_S)

        ready = self.folder / "managed"
        self.spawn("openbox", "--sm-disable", "--startup", f"touch {ready}")
        self.spawn(find_registry())
        wait_for(ready.exists, "the window manager")
        wait_for(self.bus.has_registry, "the accessibility registry")

    def xdotool(self, *args, check=True):
        result = subprocess.run(["xdotool", *map(str, args)], env=self.env, capture_output=True, text=True,
                                timeout=PATIENCE_S, check=False)
        assert result.returncode == 0 or not check, result.stderr
        return result.stdout

    def drag(self, start, end, release=True):
        """Between two points of the screen, in steps, as a hand would."""
        moves = []
        for step in range(1, 9):
            moves += ["mousemove", *(round(a + (b - a) * step / 8) for a, b in zip(start, end))]
        self.xdotool("mousemove", *start, "mousedown", 1, *moves, *(["mouseup", 1] if release else []))

    def screenshot(self, path):
        subprocess.run(["import", "-window", "root", path], env=self.env, check=True)
