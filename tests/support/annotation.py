"""tests/workloads/hot-line.c, built from a copy that a test may change or delete."""

import json
import re
import shutil
import subprocess

from support import emberline

LINES = (emberline.WORKLOADS / "hot-line.c").read_text().splitlines()


def line_of(word):
    """The number of the line whose comment is that word."""
    return next(number for number, text in enumerate(LINES, 1) if f"/* {word} */" in text)


def build(folder, *flags, compiler="gcc"):
    """Returns the source and the program."""
    folder.mkdir(exist_ok=True)
    source = folder / "hot-line.c"
    shutil.copyfile(emberline.WORKLOADS / source.name, source)
    return source, emberline.build(folder / "hot-line", source, "-g", *flags, compiler=compiler)


def record(program, *options, **more):
    """The capture lies beside the program's folder."""
    return emberline.record(program.parent.with_suffix(".ember"), *options, "--", program, 250, **more)


def record_and_delete(folder, *options):
    capture = record(build(folder)[1], *options)
    shutil.rmtree(folder)
    return capture


def annotate(capture, function, *options):
    return json.loads(emberline.run("annotate", capture, function, "--json", *options).stdout)


def objdump(binary, *options, tool="objdump"):
    """{address: text}, with single spaces."""
    listing = subprocess.check_output([tool, "-dzw", "--no-show-raw-insn", *options, binary], text=True)
    return {int(address, 16): " ".join(text.split())
            for address, text in re.findall(r"^ *([0-9a-f]+):\t(.*)$", listing, re.M)}
