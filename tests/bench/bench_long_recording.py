"""The recorder's memory during ten minutes of the whole system, and when it then names and rewrites the capture.

tests/workloads/churn.c starts 50 processes and 300 threads a second, and five new program files. The memory is the
recorder's anonymous resident set, read each second; the rings are the kernel's, and fixed. Growth is counted from the
end of the first minute. What may grow is the distinct stacks, and the row that each process and thread has in the
capture, so the growth is also given for each of those. Whatever else runs on the machine is recorded too.
"""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Figure, seconds, size
from bench.recorders import need_root
from support import emberline

ONLY_BY_NAME = True

MINUTES = 10


def read_status(pid: int, key: str) -> int:
    """0 once it has ended."""
    found = re.search(rf"{key}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def figures(folder: Path) -> Iterator[Figure]:
    need_root()
    churn = emberline.build(folder / "churn", "churn.c")
    capture = folder / "capture.ember"
    command = [emberline.EMBERLINE, "record", "-a", "-o", capture, "--duration", str(60 * MINUTES)]
    command += ["--", churn, str(2 * 60 * MINUTES), folder]
    readings: list[tuple[float, int]] = []
    start_s = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as recorder:
        while recorder.poll() is None:
            readings.append((time.monotonic() - start_s, read_status(recorder.pid, "RssAnon")))
            time.sleep(1 if readings[-1][0] < 60 * MINUTES - 1 else 0.005)
    if recorder.returncode != 0:
        raise RuntimeError(f"the recorder ended with {recorder.returncode}")

    def around(minute: int) -> float:
        return statistics.median(used for at_s, used in readings if 60 * minute - 15 < at_s < 60 * minute)

    def count(table: str, condition: str = "1") -> int:
        return int(emberline.query(capture, f"SELECT count(*) FROM {table} WHERE {condition}")[0][0])

    info = emberline.info(capture)
    growth = around(MINUTES) - around(1)
    n_threads, n_processes = (count(table, "start_ns > 60e9") for table in ["threads", "processes"])
    n_new_stacks = count("(SELECT min(time_ns) AS first_ns FROM samples GROUP BY stack_id)", "first_ns > 60e9")
    course = ", ".join(size(around(minute)) for minute in [1, MINUTES // 2, MINUTES])
    yield Figure("Growth while recording", growth / 1e6, " MB", f"{course} at 1, {MINUTES // 2} and {MINUTES} minutes")
    yield Figure(
        "For each new thread, process or distinct stack",
        growth / (n_threads + n_processes + n_new_stacks),
        " bytes",
        f"{n_threads:,} threads, {n_processes:,} processes, {n_new_stacks:,} stacks",
    )
    yield Figure(
        "Peak at the end, with the whole capture and its names in memory",
        max(used for _, used in readings) / 1e6,
        " MB",
        f"{seconds(readings[-1][0] - info['duration_ns'] / 1e9)} for {info['metrics'][0]['samples']:,} samples and "
        f"{count('slices'):,} slices, in a file of {size(capture.stat().st_size)}",
    )
