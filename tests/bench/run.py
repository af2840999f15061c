"""run.py [NAME...]: runs the benchmarks, and prints their figures as Markdown.

A benchmark is a module bench_NAME.py here, whose docstring gives its method, with a function
`figures(folder: Path) -> Iterator[Figure]`; the folder is its own, and is removed afterwards.
One that sets ONLY_BY_NAME runs only when it is named.
"""

import importlib
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from bench import harness


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    parts = [f"{os.cpu_count()} × {model[1] if model else platform.machine()}", f"Linux {platform.release()}"]
    for name in ["samply", "perf", "heaptrack"]:
        try:
            parts.append(subprocess.check_output([harness.peer(name), "--version"], text=True).strip())
        except harness.Unavailable:
            parts.append(f"no {name}")
    return ", ".join(parts)


def describe_target(figure: harness.Figure) -> str:
    bounds = [("≥", figure.at_least), ("≤", figure.at_most)]
    target = ", ".join(f"{sign} {harness.number(bound)}" for sign, bound in bounds if bound is not None)
    return target if figure.is_met else f"{target}: **missed**"


def run(name: str, module: ModuleType) -> None:
    print(f"\n## {name}\n\n| Work | Result | Target | Measured |\n|---|---|---|---|", flush=True)
    harness.INPUTS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=harness.INPUTS) as folder:
        try:
            for figure in module.figures(Path(folder)):
                result = harness.number(figure.value) + figure.unit
                print(f"| {figure.work} | {result} | {describe_target(figure)} | {figure.detail} |", flush=True)
        except harness.Unavailable as lack:
            print(f"\nNot run further: {lack}.", flush=True)


def main(names: list[str]) -> int:
    known = sorted(path.stem.removeprefix("bench_").replace("_", "-") for path in HERE.glob("bench_*.py"))
    if unknown := [name for name in names if name not in known]:
        print(f"bench: there is no {unknown[0]}; there are {', '.join(known)}", file=sys.stderr)
        return 2
    os.environ["DEBUGINFOD_URLS"] = ""
    print(describe_machine(), flush=True)
    for name in names or known:
        module = importlib.import_module(f"bench.bench_{name.replace('-', '_')}")
        if names or not getattr(module, "ONLY_BY_NAME", False):
            run(name, module)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
