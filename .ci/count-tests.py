"""Prints "N passed, N failed" for the last `meson test` in each of the given build folders."""

import sys
from pathlib import Path
from xml.etree import ElementTree


def main(folders: list[str]) -> int:
    passed = failed = skipped = 0
    for folder in folders:
        log = Path(folder) / "meson-logs/testlog.junit.xml"
        if not log.exists():
            failed += 1
            continue
        for case in ElementTree.parse(log).iter("testcase"):
            if case.find("failure") is not None or case.find("error") is not None:
                failed += 1
            elif case.find("skipped") is not None:
                skipped += 1
            else:
                passed += 1
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
