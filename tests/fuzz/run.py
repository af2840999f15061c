"""Builds and runs the fuzz targets. docs/fuzzing.md is the manual."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent))

from seeds import captures, code, imports, recordings  # noqa: E402
from seeds.parts import BUILD  # noqa: E402


@dataclass
class Target:
    make_seeds: Callable[[], tuple[list[bytes], list[bytes | str]]]
    max_length: int
    check_runs: int  # a few seconds' worth


TARGETS = {
    "capture": Target(captures.capture, 65536, 2000),
    "folded": Target(imports.folded, 1024, 5000),
    "perf-script": Target(imports.perf_script, 2048, 5000),
    "pprof": Target(imports.pprof, 2048, 5000),
    "sysprof": Target(imports.sysprof, 4096, 5000),
    "perf-data": Target(recordings.perf_data, 4096, 2000),
    "perf-records": Target(recordings.perf_records, 4096, 2000),
    "unwind": Target(code.unwind, 4096, 5000),
    "code-lists": Target(code.code_lists, 1024, 5000),
    "line-tables": Target(code.line_tables, 1024, 5000),
    "rings": Target(recordings.rings, 4096, 2000),
    "request": Target(recordings.request, 4096, 5000),
}

FLAGS = [
    "-fsanitize=fuzzer-no-link",
    "-fno-sanitize-recover=undefined",
    "-fno-sanitize=pointer-overflow",  # it objects to NULL + 0, the end of every empty table
    "-fno-sanitize-coverage=stack-depth",  # it varies from run to run
    "-gline-tables-only",
    "-w",  # the ordinary build and clang-tidy give the warnings
]
# Past the timeout or the sizes, an input of a few kilobytes is a finding.
LIMITS = ["-timeout=60", "-malloc_limit_mb=512", "-rss_limit_mb=2048"]
SMALL_STACK_BYTES = 256 << 10
ENVIRONMENT = {
    "ASAN_OPTIONS": "handle_abort=1:handle_sigtrap=1:malloc_context_size=6:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "G_SLICE": "always-malloc",
    "DEBUGINFOD_URLS": "",
    "LC_ALL": "C.UTF-8",
}


def build(names: list[str]) -> None:
    if not (BUILD / "build.ninja").exists():
        options = ["-Dgui=false", "-Doptimization=1", "-Db_sanitize=address,undefined", "-Db_lundef=false"]
        compiler = {"CC": "ccache clang" if shutil.which("ccache") else "clang", "CFLAGS": " ".join(FLAGS)}
        subprocess.run(["meson", "setup", BUILD, TOP, *options], env=os.environ | compiler, check=True)
    subprocess.run(["ninja", "-C", BUILD, "tests/fuzz/write-capture", *(f"tests/fuzz/fuzz-{name}" for name in names)], check=True)


def prepare(name: str) -> Path:
    """Writes the target's seeds and dictionary into the folder that it returns."""
    folder = BUILD / "runs" / name
    inputs, words = TARGETS[name].make_seeds()
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    (folder / "seeds").mkdir(parents=True)
    for place, data in enumerate(inputs + [path.read_bytes() for path in sorted(HERE.glob(f"findings/{name}/*"))]):
        (folder / "seeds" / f"{place:03}").write_bytes(data)
    words = [word.encode() if isinstance(word, str) else word for word in words]
    (folder / "words").write_text("".join('"%s"\n' % "".join(f"\\x{byte:02x}" for byte in word) for word in words))
    return folder


def run(name: str, seconds: int | None) -> bool:
    """Without `seconds`, a run that is the same each time."""
    target, folder = TARGETS[name], prepare(name)
    program = [BUILD / f"tests/fuzz/fuzz-{name}", *LIMITS, f"-artifact_prefix={folder}/"]
    search = [*program, f"-dict={folder}/words", f"-max_len={target.max_length}"]
    seeds = sorted((folder / "seeds").iterdir())
    if seconds is None:
        # The operands of comparisons include addresses, and a folder is listed in no fixed order.
        search += ["-seed=1", f"-runs={target.check_runs}", "-use_cmp=0", "-seed_inputs=" + ",".join(map(str, seeds))]
    else:
        (folder / "corpus").mkdir(exist_ok=True)
        search += [f"-max_total_time={seconds}", folder / "corpus", folder / "seeds"]

    whole = [*program, *seeds]
    if name == "perf-script":
        # Too deep for any analysis that recurses, even by the least frame.
        (folder / "deep").write_bytes(imports.deep_stack(SMALL_STACK_BYTES // 16))
        whole = ["prlimit", f"--stack={SMALL_STACK_BYTES}", *whole, folder / "deep"]

    for command, extra in [(whole, {"FUZZ_EVERYTHING": "1"}), (search, {})]:
        result = subprocess.run(command, env=os.environ | ENVIRONMENT | extra, stderr=subprocess.PIPE, text=True, errors="replace")
        if result.returncode != 0:
            report = [line for line in result.stderr.splitlines() if not re.match(r"#\d+\t|\tNEW_FUNC", line)]
            print(f"{name}: FAILED", *report[-100:], sep="\n", flush=True)
            return False
    runs, edges = re.findall(r"#(\d+)\tDONE +cov: (\d+)", result.stderr)[-1]
    print(f"{name}: nothing found in {runs} runs, which reached {edges} edges", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description="Feeds the parsers with generated input.")
    parser.add_argument("--seconds", type=int, help="search for so long with each; without it, the short runs of CI")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    arguments = parser.parse_args()
    names = arguments.targets or list(TARGETS)
    if unknown := [name for name in names if name not in TARGETS]:
        parser.error(f"there is no target {unknown[0]}, only {', '.join(TARGETS)}")
    if arguments.seconds is not None and arguments.seconds < 1:
        parser.error("--seconds must be at least 1")

    try:
        build(names)
    except subprocess.CalledProcessError:
        return 1
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda name: run(name, arguments.seconds), names))) else 1


if __name__ == "__main__":
    sys.exit(main())
