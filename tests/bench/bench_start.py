"""Recording `true`, from start to finish, beside perf: medians of eleven rounds in turn.

Emberline's time includes naming the functions, which perf leaves for later. Most of perf's is a wait for its thread
that watches BPF programs, so it is also given without that.
"""

from collections.abc import Iterator
from pathlib import Path

from bench.harness import Figure, in_turn, peer, seconds
from bench.recorders import need_root
from support.emberline import EMBERLINE


def figures(folder: Path) -> Iterator[Figure]:
    need_root()
    ours = [EMBERLINE, "record", "--force", "-o", folder / "capture.ember"]
    # perf keeps copies of the programs in ~/.debug.
    perf = ["env", f"HOME={folder}", peer("perf"), "record", "-o", folder / "perf.data", "-g"]
    commands = {
        "`record -- true`": [*ours, "--", "true"],
        "`perf record -g true`": [*perf, "true"],
        "`record --no-waits -- true`": [*ours, "--no-waits", "--", "true"],
        "`perf record --no-bpf-event -g true`": [*perf, "--no-bpf-event", "true"],
    }
    waits, plain, no_waits, no_bpf = in_turn(commands, rounds=11).items()

    for (name, run), (rival_name, rival) in [(waits, plain), (no_waits, plain), (waits, no_bpf)]:
        detail = f"{seconds(run.wall_s)} against {seconds(rival.wall_s)}"
        target = 4 if rival is plain[1] else None
        yield Figure(f"{name}, against {rival_name}", rival.wall_s / run.wall_s, "× as fast", detail, at_least=target)
