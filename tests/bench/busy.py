"""The captures that write-busy makes up: see write-busy.c."""

import subprocess
from pathlib import Path

from support.emberline import BUILD

PROGRAMS = BUILD / "tests/bench"


def write_capture(folder: Path, n_samples: int, seed: int = 1) -> Path:
    path = folder / f"busy-{n_samples}-{seed}.ember"
    subprocess.run([PROGRAMS / "write-busy", path, str(n_samples), str(seed)], check=True, stdout=subprocess.DEVNULL)
    return path
