"""Ten times the samples, in the importers but perf.data's, the exporters, `query`, `annotate`, trim and merge.

Two made-up programs are each written at two sizes, as a Sysprof capture and as the text of `perf script`:

- Long: 100,000 and a million samples, on 16 threads. There is a new stack for every 5 samples, some 15 frames deep, a
  new function for every 100 and a mark for every 10. The text has only a fifth of the samples, being so large.
- Wide: 5,000 and 50,000 samples, each with a process, a thread, a module, a function and a mark of its own.

The pprof and folded inputs are exports of the Sysprof capture. An import is timed as `report`. The other commands read
an `.ember`, and write to /dev/null where the format allows. Each time is that of the whole process, the median of three.
"""

import random
import re
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Command, Figure, in_turn, kept, seconds, size
from support.emberline import BUILD

EMBERLINE = BUILD / "src/cli/emberline"
LIBC = Path(subprocess.check_output(["gcc", "-print-file-name=libc.so.6"], text=True).strip()).resolve()
ROOT_FUNCTION = "malloc"  # real code with lines, for `annotate`
LIBC_START, MODULE_START, MODULE_SIZE = 1 << 32, 1 << 40, 1 << 24
STEP_NS = 10_000
MIN_DEPTH, MAX_DEPTH = 4, 24
MERGED_FILES = 30

SAMPLE, MAP, PROCESS, MARK = 2, 3, 4, 10
IN_USER = 2**64 - 512


@dataclass
class Program:
    """A function is a number, and lies in the module `number % n_modules`."""

    stacks: list[tuple[int, ...]]  # leaf first
    samples: list[tuple[int, int, int]]  # pid, tid, place in stacks
    n_modules: int
    samples_per_mark: int


def make_long(n_samples: int) -> Program:
    choice = random.Random(1)
    stacks, samples = [], []
    callers = [[tuple(range(depth, -1, -1))] for depth in range(MAX_DEPTH)]
    for i in range(n_samples):
        if i % 5 == 0:
            depth = choice.randrange(MIN_DEPTH, MAX_DEPTH)
            stacks.append((choice.randrange(1 + i // 100), *choice.choice(callers[depth - 1])))
            callers[depth].append(stacks[-1])
        samples.append((100, 100 + choice.randrange(16), choice.randrange(len(stacks))))
    return Program(stacks, samples, 20, 10)


def make_wide(n_samples: int) -> Program:
    return Program([(i, 0) for i in range(n_samples)], [(100 + i, 100 + i, i) for i in range(n_samples)], n_samples, 1)


def write_syscap(program: Program, path: Path) -> None:
    def frame(kind: int, pid: int, place: int, body: bytes) -> bytes:
        body += bytes(-len(body) % 8)
        return struct.pack("<HhiqB7x", 24 + len(body), place % 8, pid, 1000 + place * STEP_NS, kind) + body

    def mapping(pid: int, start: int, name: str) -> bytes:
        return frame(MAP, pid, 0, struct.pack("<4Q", start, start + MODULE_SIZE, 0, 0) + name.encode() + b"\0")

    def start_of(module: int) -> int:
        return MODULE_START + module * MODULE_SIZE

    facts = subprocess.check_output(["readelf", "-nW", "--dyn-syms", LIBC], text=True)
    build_id = re.search(r"Build ID: (\w+)", facts)[1]
    root = LIBC_START + int(re.search(rf": (\w+) .* {ROOT_FUNCTION}@", facts)[1], 16)

    def pack(stack: tuple[int, ...]) -> bytes:
        calls = [start_of(n % program.n_modules) + 16 * (1 + n // program.n_modules) for n in stack]
        return struct.pack(f"<{len(stack) + 2}Q", IN_USER, *calls, root + 9)

    addresses = list(map(pack, program.stacks))
    mapped = {}
    with path.open("wb") as out:
        out.write(b"\x5e\x97\xca\xfd\1\1" + struct.pack("<2x64sqq168x", b"", 1000, 0))
        for place, (pid, tid, stack) in enumerate(program.samples):
            if pid not in mapped:
                mapped[pid] = set()
                out.write(frame(PROCESS, pid, 0, b"program-%d\0" % pid))
                out.write(mapping(pid, LIBC_START, f"{LIBC}\0@{build_id}"))
            if len(mapped[pid]) < program.n_modules:
                for module in {n % program.n_modules for n in program.stacks[stack]} - mapped[pid]:
                    mapped[pid].add(module)
                    out.write(mapping(pid, start_of(module), f"/made/up/lib{module}.so"))
            out.write(frame(SAMPLE, pid, place, struct.pack("<H2xi", len(addresses[stack]) // 8, tid) + addresses[stack]))
            if place % program.samples_per_mark == 0:
                name = b"step %d" % (place % program.n_modules)
                out.write(frame(MARK, pid, place, struct.pack("<q24s40s", STEP_NS, b"app", name) + b"at %d\0" % place))


def write_script(program: Program, path: Path) -> None:
    def line(n: int) -> str:
        return f"\t{16 * n:16x} space::Thing::work_{n}+0x{n % 200:x} (/made/up/lib{n % program.n_modules}.so)\n"

    stacks = ["".join(map(line, stack)) for stack in program.stacks]
    with path.open("w") as out:
        for place, (pid, tid, stack) in enumerate(program.samples):
            time_s = 100 + place * STEP_NS / 1e9
            out.write(f"program-{pid} {pid}/{tid} [{place % 8:03}] {time_s:.6f}: {STEP_NS:10} cpu-clock: \n{stacks[stack]}\n")


def export(source: Path, target: Path, *options: str) -> Path:
    subprocess.run([EMBERLINE, "export", source, "-o", target, *options], check=True, stderr=subprocess.DEVNULL)
    return target


def list_work(shape: str, n_samples: int, folder: Path) -> dict[str, Command]:
    make, n_in_text = (make_long, n_samples // 5) if shape == "long" else (make_wide, n_samples)
    syscap = kept(f"{shape}-{n_samples}.syscap", lambda path: write_syscap(make(n_samples), path))
    text = kept(f"{shape}-{n_in_text}.script", lambda path: write_script(make(n_in_text), path))
    capture = export(syscap, folder / f"{shape}-{n_samples}.ember")
    inputs = {
        "Sysprof": syscap,
        "`perf script`": text,
        "pprof": export(capture, capture.with_suffix(".pb.gz")),
        "folded stacks": export(capture, capture.with_suffix(".folded")),
    }
    writing = [EMBERLINE, "export", "--force", capture]
    half_s = str(n_samples * STEP_NS / 2e9)
    by_function = (
        "select name, sum(weight) from samples join stacks on stacks.id = stack_id "
        "join functions on functions.id = function_id group by function_id"
    )
    return {
        **{f"Import {name}": [EMBERLINE, "report", path] for name, path in inputs.items()},
        **{
            f"Export {name}": [*writing, "--format", name, "-o", "/dev/null"]
            for name in ["svg", "pprof", "firefox", "speedscope", "folded", "csv"]
        },
        "Export sqlite": [*writing, "-o", folder / "out.sqlite"],
        "Trim to half": [*writing, "--from", half_s, "-o", folder / "out.ember"],
        "Merge two": [*writing, capture, "-o", folder / "out.ember"],
        "`query`, a sum by function": [EMBERLINE, "query", capture, by_function],
        "`query`, every sample": [EMBERLINE, "query", capture, "select * from samples"],
        "`annotate`": [EMBERLINE, "annotate", capture, ROOT_FUNCTION],
    }


def compare(work: str, small: Command, large: Command) -> Figure:
    runs = in_turn({"small": small, "large": large}, rounds=3)
    detail = f"{seconds(runs['small'].wall_s)} → {seconds(runs['large'].wall_s)}, {size(runs['large'].peak_bytes)}"
    return Figure(work, runs["large"].wall_s / runs["small"].wall_s, "× the time", detail, at_most=12)


def figures(folder: Path) -> Iterator[Figure]:
    for shape, n_samples in [("long", 100_000), ("wide", 5_000)]:
        small, large = (list_work(shape, n, folder) for n in (n_samples, 10 * n_samples))
        for work in small:
            yield compare(f"{work}; {shape}", small[work], large[work])

    write_syscap(make_long(2000), folder / "part.syscap")
    part = export(folder / "part.syscap", folder / "part.ember")
    writing = [EMBERLINE, "export", "--force", "-o", folder / "out.ember"]
    few, many = ([*writing, *[part] * n] for n in (MERGED_FILES, 10 * MERGED_FILES))
    yield compare(f"Merge {MERGED_FILES} and {10 * MERGED_FILES} files", few, many)
