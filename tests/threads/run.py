"""run.py BUILD [NAME...]: builds with ThreadSanitizer, runs tests of threaded code, and fails if it reports anything."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]

# Between them these start every kind of thread.
TESTS = [
    "tracks", "marks", "allocations", "dwarf", "perf_data_variants",
    "window_recording", "window_timeline", "window_views", "window_source", "window_compare", "window_files",
]  # fmt: skip


def sees_races(build: Path) -> bool:
    def is_reported(*args: str) -> bool:
        environment = {**os.environ, "TSAN_OPTIONS": "log_path=stderr"}
        result = subprocess.run([build / "tests/threads/race", *args], env=environment, capture_output=True, check=False)
        return b"data race" in result.stderr

    return is_reported() and not is_reported("locked")


def main(build: Path, names: list[str]) -> int:
    if not (build / "build.ninja").exists():
        options = ["-Dwerror=true", "-Db_sanitize=thread", "-Db_lundef=false", "-Doptimization=1"]
        subprocess.run(["meson", "setup", build, TOP, *options], check=True)
    subprocess.run(["ninja", "-C", build], check=True)
    if not sees_races(build):
        print("races: ThreadSanitizer does not tell tests/threads/race.c with its lock from without")
        return 1

    reports = build / "races"
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    reports.chmod(0o1777)  # some tests run as other users
    command = ["meson", "test", "-C", str(build), "--print-errorlogs", "--timeout-multiplier=3", *(names or TESTS)]
    status = subprocess.run(command, check=False).returncode
    found = sorted(reports.iterdir())
    for report in found:
        print(report.read_text(errors="replace"))
    print(f"races: {len(found)} processes had a report")
    return 1 if status != 0 or found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
