"""The forms that tests/fuzz/fuzz.h takes inputs apart by."""

import struct
from pathlib import Path

BUILD = Path(__file__).resolve().parents[3] / "build-fuzz"


def part(data):
    return struct.pack("<H", len(data)) + data
