"""Reads and writes captures with nothing but docs/capture-format.md, and shares no code with Emberline.

Tables, columns, widths and enumerations are taken from that page itself, so it cannot drift from the tests.
A capture is a dict from a table's name to its rows, and a row is a dict. All text is bytes."""

import collections
import ctypes
import itertools
import re
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

from support.emberline import SOURCE

PAGE = (SOURCE / "docs/capture-format.md").read_text()
VERSION = int(re.match(r"# The capture file, version (\d+)", PAGE)[1])
APPLICATION_ID = int(re.search(r"`application_id` (0x\w+)", PAGE)[1], 16)
NONE, NO_CPU, STILL_RUNNING = 2**32 - 1, 2**16 - 1, 2**63 - 1
CHUNK_BYTES = 256 * 1024

ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_compress.restype = ZSTD.ZSTD_decompress.restype = ctypes.c_ssize_t


def table_rows(heading):
    """The first two cells of the rows under a heading of the page."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^\| (`.*?) \| (.*?) \|", section, re.M)


# {table: {column: whether it is text}}
ORDINARY = {table.strip("`"): {name: bool(text) for name, text in re.findall(r"`(\w+)`(†?)", columns)}
            for table, columns in table_rows("Ordinary tables")}
# {table: {column: (width, whether it holds differences)}}
CHUNKED = {table.strip("`"): {name: (int(width), bool(delta))
                              for name, width, delta in re.findall(r"`(\w+)` (\d)( Δ)?", columns)}
           for table, columns in table_rows("Chunks") if table != "`tbl`"}
NAME_TABLES = ["naming", "text", "files", "functions", "locations", "chains"]
CHUNKED |= {f"code_{table}": CHUNKED[table] for table in NAME_TABLES}
# {"table.column": values}
ENUMERATIONS = {column.replace("`", ""): [int(value.split()[0]) for value in values.split("; ")]
                for column, values in table_rows("Enumerations")}
PROPERTIES = [key for keys, _ in table_rows("Properties") for key in re.findall(r"`(\w+)`", keys)]


def layout_of(table, column):
    return CHUNKED[re.sub(r"\d+$", "0", table)][re.sub(r"\d+$", "0", column)]


def run_zstd(function, data, *more):
    out = ctypes.create_string_buffer(2 * CHUNK_BYTES)
    size = function(out, ctypes.c_size_t(len(out)), data, ctypes.c_size_t(len(data)), *more)
    assert size >= 0
    return out[:size]


def decode(data, n_rows, width, is_delta):
    planes = run_zstd(ZSTD.ZSTD_decompress, data)
    assert len(planes) == n_rows * width <= CHUNK_BYTES
    values = [int.from_bytes(planes[row::n_rows], "little") for row in range(n_rows)]
    return [value % 256**width for value in itertools.accumulate(values)] if is_delta else values


def encode(values, width, is_delta):
    if is_delta:
        values = [(value - before) % 256**width for before, value in zip([0, *values], values)]
    planes = bytes(value >> 8 * byte & 0xFF for byte in range(width) for value in values)
    return run_zstd(ZSTD.ZSTD_compress, planes, 1)


def settle(content):
    """The file's bytes, once a commit that was under way has been finished."""
    content = bytearray(content)
    if content.endswith(b"EmbrRedo"):
        size = 520 * int.from_bytes(content[-12:-8], "little")
        content, blocks = content[: -12 - size], content[-12 - size : -12]
        for offset, block in struct.iter_unpack("<Q512s", blocks):
            content[offset : offset + 512] = block
    return content


def read(path):
    """Fails on a table or column that the page does not have."""
    capture, columns = collections.defaultdict(list), collections.defaultdict(dict)
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(settle(Path(path).read_bytes()))
        assert db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone() == (APPLICATION_ID, VERSION)
        assert {name for (name,) in db.execute("SELECT tbl_name FROM sqlite_master")} == {*ORDINARY, "chunks"}
        for table, column, n_rows, data in db.execute("SELECT tbl, col, n_rows, data FROM chunks ORDER BY id"):
            columns[table].setdefault(column, []).extend(decode(data, n_rows, *layout_of(table, column)))
        db.text_factory = bytes
        for table, names in ORDINARY.items():
            rows = db.execute(f"SELECT * FROM {table} ORDER BY id")
            assert [column[0] for column in rows.description] == ["id", *names]
            capture[table] = [dict(zip(names, row[1:])) for row in rows]
    for table, values in columns.items():
        capture[table] = [dict(zip(values, row)) for row in zip(*values.values(), strict=True)]
    return capture


def write(path, capture):
    Path(path).unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"""PRAGMA synchronous = OFF; PRAGMA application_id = {APPLICATION_ID};
            PRAGMA user_version = {VERSION}; BEGIN;
            CREATE TABLE chunks (id INTEGER PRIMARY KEY, tbl TEXT, col TEXT, n_rows INTEGER, data BLOB)""")
        for table, names in ORDINARY.items():
            types = ", ".join(f"{name} {'TEXT' if is_text else 'INTEGER'}" for name, is_text in names.items())
            places = ", ".join("CAST(? AS TEXT)" if is_text else "?" for is_text in names.values())
            db.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {types})")
            db.executemany(f"INSERT INTO {table} VALUES (?, {places})",
                           [(id, *(row[name] for name in names)) for id, row in enumerate(capture[table])])
        for table, rows in capture.items():
            for column in rows[0] if rows and table not in ORDINARY else []:
                width, is_delta = layout_of(table, column)
                for start in range(0, len(rows), CHUNK_BYTES // width):
                    values = [row[column] for row in rows[start : start + CHUNK_BYTES // width]]
                    db.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)",
                               (table, column, len(values), encode(values, width, is_delta)))
    return path


def bytes_of(rows):
    return bytes(row["byte"] for row in rows)


def rows_of(data):
    return [{"byte": byte} for byte in data]


def function_names(capture):
    return bytes_of(capture["text"]).split(b"\0")[len(capture["files"]) : -1 : 2]


def costs(capture, metric):
    """{(thread name, root, ..., leaf): weight}"""
    names, locations = function_names(capture), iter(capture["locations"])
    chains = [tuple(names[next(locations)["function"]] for _ in range(chain["length"])) for chain in capture["chains"]]
    stacks = []
    for stack in capture["stacks"]:
        stacks.append((stacks[stack["parent"]] if stack["parent"] != NONE else ()) + chains[stack["frame"]])

    columns = [(metric["series"], metric["weight"])]
    columns += [(id, 0) for id, series in enumerate(capture["series"]) if series["holds_waits"] and metric["plus_waits"]]
    weights = collections.Counter()
    for series, weight in columns:
        for row in capture[f"samples{series}"]:
            weights[capture["threads"][row["thread"]]["name"], *stacks[row["stack"]]] += row[f"weight{weight}"]
    return +weights
