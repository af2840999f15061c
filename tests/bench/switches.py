"""switches.py [ROUNDS]: what recording costs a program that does nothing but switch.

Prints the table in docs/recording.md. Needs a build, linux-perf and root.
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.emberline import EMBERLINE

# On one CPU, where no time goes to waking another and so the recording shows most.
BENCH = "taskset 1 perf bench sched pipe -l 100000".split()


def microseconds(prefix: list[str]) -> float:
    output = subprocess.run([*prefix, *BENCH], capture_output=True, text=True, check=True).stdout
    found = re.search(r"([\d.]+) usecs/op", output)
    assert found, output
    return float(found[1])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        record = [str(EMBERLINE), "record", "--force", "-o", f"{folder}/capture"]
        perf = ["perf", "record", "-o", f"{folder}/perf.data", "-F997", "--call-graph=dwarf", "--switch-events"]
        ways = {
            "Not recorded": [],
            "`emberline record --no-waits`": [*record, "--no-waits", "--"],
            "`emberline record`": [*record, "--"],
            "`perf record`, with a stack at each switch": [*perf, "-e", "cpu-clock,cs/period=1/", "--"],
        }
        rounds = [[microseconds(way) for way in ways.values()] for _ in range(int(sys.argv[1]) if sys.argv[1:] else 5)]

    print(f"{2e6 / statistics.median(times[0] for times in rounds):,.0f} switches a second\n")
    for place, name in enumerate(ways):
        print(f"| {name} | {statistics.median(times[place] / times[0] for times in rounds):.1f}× |")


if __name__ == "__main__":
    main()
