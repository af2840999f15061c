"""allocations.py [ROUNDS]: what recording allocations costs, beside heaptrack.

Prints the table in docs/allocations.md. Needs a build, heaptrack, g++ and python3.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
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


def measure(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """Wall and CPU seconds, from start to finish, of the profiler and all that it runs."""
    environment = {**os.environ, "PYTHONMALLOC": "malloc", "DEBUGINFOD_URLS": ""}
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - start, sum(after[:2]) - sum(before[:2])


def compare(name: str, program: list[str | Path], folder: Path, rounds: int) -> None:
    record: list[str | Path] = [emberline.EMBERLINE, "record", "--force", "-o"]
    tools: dict[str, list[str | Path]] = {
        "alone": [],
        "`--allocations`": [*record, "all.ember", "--allocations", "--"],
        "`--sample-allocations 65536`": [*record, "some.ember", "--sample-allocations", "65536", "--"],
        "heaptrack": ["heaptrack", "-o", "heaptrack"],
    }
    runs = [[measure([*prefix, *program], folder) for prefix in tools.values()] for _ in range(rounds)]
    files = [None, folder / "all.ember", folder / "some.ember", next(folder.glob("heaptrack.*"))]
    [[count]] = emberline.query(files[1], "SELECT sum(weight) FROM samples WHERE metric = 'allocations'")
    for tool, times, file in zip(tools, zip(*runs), files):
        wall, cpu = map(statistics.median, zip(*times))
        label = "" if file else f"{name}, {int(count) / 1e6:.1f} million allocations"
        size = f"{file.stat().st_size / 1e6:.2f} MB" if file else ""
        print(f"| {label} | {tool} | {wall:.2f} s | {cpu:.2f} s | {size} |", flush=True)


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 5
    # heaptrack follows no children, so the compiler proper is run without its driver.
    compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
    arch = subprocess.check_output(["g++", "-print-multiarch"], text=True).strip()
    print("| Program | Under | Wall | CPU | File |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sort.cc").write_text(CXX)
        (folder / "churn.py").write_text(PYTHON)
        compare("python3", ["/usr/bin/python3", "churn.py"], folder, rounds)
        compare("cc1plus", [compiler, "-quiet", "-imultiarch", arch, "-D_GNU_SOURCE", "-O2", "sort.cc"], folder, rounds)


if __name__ == "__main__":
    main()
