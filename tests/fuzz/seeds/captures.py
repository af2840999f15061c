"""The rows of a capture, as targets/capture.c wants them."""

import sqlite3
import struct
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from seeds.parts import BUILD, part

INTEGER, TEXT, BLOB, NULL = b"\1", b"\3", b"\4", b"\5"


def cell(value):
    if isinstance(value, int):
        return INTEGER + part(struct.pack("<q", value))
    if isinstance(value, str):
        return TEXT + part(value.encode())
    if value is None:
        return NULL + part(b"")
    return BLOB + part(subprocess.run(["zstd", "-d"], input=value, capture_output=True, check=True).stdout)


def capture():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([BUILD / "tests/fuzz/write-capture", f"{folder}/capture"], check=True)
        with closing(sqlite3.connect(f"{folder}/capture")) as db:
            tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid").fetchall()
            rows = [(number, row[1:]) for number, (name,) in enumerate(tables) for row in db.execute(f"SELECT * FROM {name}")]
        file = Path(folder, "capture").read_bytes()
    encoded = [(row[0], part(bytes([number]) + b"".join(map(cell, row)))) for number, row in rows]

    def without(*prefixes):
        return b"".join(data for first, data in encoded if not str(first).startswith(prefixes))

    embedded = ("embedding", "source", "code")
    inputs = [without(), without(*embedded), without(*embedded, "naming", "text", "files", "functions", "locations", "chains")]
    inputs.append(file + struct.pack("<q512sI8s", 0, file[:512], 1, b"EmbrRedo"))
    metrics = ["allocated", "leaked", "peak", "wall", "branch-misses", "cache-misses", "cpu_core/cycles/u", ":u"]
    return inputs, [*metrics, "imported_from", "unwind", "waits", "target", "system", "throttled", "merged_samples:cpu"]
