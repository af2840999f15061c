"""A program that writes marks with the real libsysprof-capture."""

import subprocess

from support.emberline import build


def build_marks(folder):
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "sysprof-capture-4"], text=True).split()
    return build(folder / "marks", "marks.c", *flags)
