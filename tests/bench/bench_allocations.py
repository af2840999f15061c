"""What recording allocations costs, beside heaptrack.

Wall and CPU time from start to finish, of the profiler and all that it runs: medians of five rounds in turn.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Command, Figure, in_turn, peer, seconds, size
from support import emberline

PYTHON = """
import ast, json, pathlib
text = pathlib.Path(ast.__file__).read_text()
for _ in range(8):
    json.loads(json.dumps([ast.dump(ast.parse(text)), [{"n": str(n)} for n in range(20000)]]))
"""
CXX = """#include <algorithm>
#include <vector>
void f(std::vector<int> &v) { v.push_back(1); std::stable_sort(v.begin(), v.end()); }"""


def compare(name: str, program: Command, folder: Path) -> Iterator[Figure]:
    plain = ["env", "-C", folder, "PYTHONMALLOC=malloc"]
    record = [*plain, emberline.EMBERLINE, "record", "--force", "-o"]
    prefixes = {
        "alone": plain,
        "`--allocations`": [*record, "all.ember", "--allocations", "--"],
        "`--sample-allocations 65536`": [*record, "some.ember", "--sample-allocations", "65536", "--"],
        "heaptrack": [*plain, peer("heaptrack"), "-o", "heaptrack"],
    }
    runs = in_turn({tool: [*prefix, *program] for tool, prefix in prefixes.items()})
    alone = runs.pop("alone")
    files = [folder / "all.ember", folder / "some.ember", next(folder.glob("heaptrack.*"))]
    [[count]] = emberline.query(files[0], "SELECT sum(weight) FROM samples WHERE metric = 'allocations'")
    yield Figure(f"{name} alone", alone.wall_s, " s", f"{seconds(alone.cpu_s)} of CPU, {int(count):,} allocations")
    for (tool, run), file in zip(runs.items(), files):
        detail = f"{seconds(run.wall_s)}, {seconds(run.cpu_s)} of CPU, a file of {size(file.stat().st_size)}"
        yield Figure(f"{name} under {tool}", run.wall_s / alone.wall_s, "× as long", detail)


def figures(folder: Path) -> Iterator[Figure]:
    # heaptrack follows no children, so the compiler proper is run without its driver.
    compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
    arch = subprocess.check_output(["g++", "-print-multiarch"], text=True).strip()
    (folder / "sort.cc").write_text(CXX)
    (folder / "churn.py").write_text(PYTHON)
    yield from compare("python3", ["/usr/bin/python3", "churn.py"], folder)
    yield from compare("cc1plus", [compiler, "-quiet", "-imultiarch", arch, "-D_GNU_SOURCE", "-O2", "sort.cc"], folder)
