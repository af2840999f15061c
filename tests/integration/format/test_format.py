"""The capture file against docs/capture-format.md, earlier versions and later ones.

version-N.ember and version-N.json never change once that version is released. To make those of a new one:

    cd tests && python3 -m integration.format.test_format
"""

import collections
import json
import re
import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import pytest
from support import annotation, capture_file
from support.capture_file import CHUNKED, ENUMERATIONS, ORDINARY, PROPERTIES
from support.emberline import SOURCE, folded, info, query, report, run
from support.sample_capture import sample_capture

FOLDER = Path(__file__).parent
VERSION = int(re.search(r"#define EMBER_STORE_VERSION (\d+)", (SOURCE / "src/store/store.h").read_text())[1])
SQL_TABLES = "samples stacks functions modules threads processes slices metrics gaps waits counters counter_values marks totals"
# The row of the sample in which to put a value of each enumeration, and what an unknown one counts as.
PLACES = {
    "modules.kind": (4, 4), "frames.offset for kind 5": (9, 4), "frames.offset for kind 6": (17, 0), "metrics.unit": (5, 2),
    "samples0.state": (2, 0), "samples0.wake": (5, 0), "slices.end": (1, 0), "tracks.kind": (13, 0),
    "mark_kinds.level": (1, 3), "naming.naming": (1, 3),
}  # fmt: skip


def describe(path):
    """All that a capture holds, without the wording that may change."""
    facts = info(path)
    described = {"info": {key: facts[key] for key in ["complete", "duration_ns", "lost_samples", "truncated_stacks", "metrics"]},
                 "cuts": sorted(cut["name"] for cut in facts["cuts"]),
                 "annotation": annotation.annotate(path, "parse", "--asm")}
    for metric in facts["metrics"]:
        rows = report(path, "--metric", metric["name"])["rows"]
        described[f"report of {metric['name']}"] = sorted(f"{row['name']} {row['self']} {row['total']}" for row in rows)
    for table in SQL_TABLES.split():
        described[f"table {table}"] = run("query", path, f"SELECT * FROM {table}").stdout.splitlines()
    for instruction in described["annotation"]["instructions"]:
        instruction["text"] = instruction["text"].split()[0]
    return described


def assert_covers(found, expected, place):
    """Later releases may add keys and columns."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_covers(found[key], value, f"{place}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for pair in zip(found, expected):
            assert_covers(*pair, place)
    else:
        assert found == expected or ("/table " in place and found.startswith(expected + ",")), place


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_each_version_has_a_capture_that_reads_as_it_did(version):
    capture = FOLDER / f"version-{version}.ember"
    assert capture.exists(), __doc__
    assert struct.unpack_from(">60xI", capture.read_bytes()) == (version,)
    assert_covers(describe(capture), json.loads(capture.with_suffix(".json").read_text()), capture.name)


def test_the_latest_uses_every_table_and_column_of_the_page():
    assert capture_file.VERSION == VERSION
    capture = capture_file.read(FOLDER / f"version-{VERSION}.ember")
    for table, columns in (ORDINARY | CHUNKED).items():
        assert set(capture["samples1" if table == "samples0" else table][0]) == set(columns)


def test_what_is_written_from_the_page_comes_back(tmp_path):
    made = sample_capture()
    run("export", capture_file.write(tmp_path / "made", made), "-o", tmp_path / "again.ember")
    again = capture_file.read(tmp_path / "again.ember")

    made["properties"].append({"key": b"format", "value": b"ember"})
    made["samples1"][:2] = [made["samples1"][1] | {"time_ns": made["samples1"][0]["time_ns"], "weight0": 40 * 10**6}]
    assert again == made


def test_a_recording_read_from_the_page_agrees_with_emberline(tmp_path):
    path = annotation.record(annotation.build(tmp_path / "project")[1], "-e", "page-faults", "--counters", "minor-faults")
    capture = capture_file.read(path)
    assert {row["key"].decode() for row in capture["properties"]} <= set(PROPERTIES)
    assert annotation.LINES[annotation.line_of("HOT") - 1].encode() in capture_file.bytes_of(capture["source_bytes"])
    # SQL joins the parts of a slice that a commit cut.
    slices = [sum(row["end"] != 0 for row in capture["slices"]), sum(row["duration_ns"] for row in capture["slices"])]
    assert slices == list(map(int, query(path, "SELECT count(ended), sum(duration_ns) FROM slices")[0]))
    assert len(capture["metrics"]) >= 3
    for metric in capture["metrics"]:
        expected = collections.Counter()
        for thread, frames, weight in folded(path, "--metric", metric["name"].decode()):
            expected[tuple(name.removesuffix("_[k]").encode() for name in [thread, *frames])] += weight
        assert capture_file.costs(capture, metric) == expected


def test_a_commit_that_was_under_way_is_finished_as_the_page_says(tmp_path):
    path = capture_file.write(tmp_path / "capture", sample_capture())
    content = path.read_bytes()
    offset = content.index(b"Something is missing.") // 512 * 512
    block = content[offset : offset + 512].replace(b"Something", b"That much")
    path.write_bytes(content + struct.pack("<Q512sI", offset, block, 1) + b"EmbrRedo")
    assert capture_file.read(path)["warnings"][0]["text"].decode() == info(path)["warnings"][0] == "That much is missing."


def changed(tmp_path, script):
    path = shutil.copy(FOLDER / f"version-{VERSION}.ember", tmp_path / "changed.ember")
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {script}")
    return path


def test_a_newer_version_gets_a_clear_message_whatever_it_holds(tmp_path):
    path = changed(tmp_path, f"""PRAGMA user_version = {VERSION + 1}; PRAGMA writable_schema = ON;
                                 UPDATE sqlite_master SET sql = 'CREATE HYPERTABLE chunks' WHERE name = 'chunks'""")
    with path.open() as piped:
        for result in run("report", path, status=1), run("report", "-", stdin=piped, status=1):
            assert f"newer Emberline, in format {VERSION + 1}" in result.stderr and "Update Emberline" in result.stderr
    assert "damaged" in run("report", changed(tmp_path, "PRAGMA user_version = 0"), status=1).stderr


def test_unknown_tables_columns_and_properties_are_passed_over(tmp_path):
    path = changed(tmp_path, """CREATE TABLE gpus (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO gpus VALUES (0, 'one');
        ALTER TABLE threads ADD COLUMN priority INTEGER; ALTER TABLE chunks ADD COLUMN least INTEGER;
        INSERT INTO chunks SELECT NULL, 'gpu_slices', 'start_ns', 5, x'00', 0;
        INSERT INTO chunks SELECT NULL, tbl, 'address', n_rows, x'00', 0 FROM chunks WHERE col = 'stack';
        INSERT INTO properties VALUES (NULL, 'gpu', 'yes'), (NULL, 'revision', '1')""")
    assert report(path) == report(FOLDER / f"version-{VERSION}.ember")
    assert "A newer Emberline" in run("report", path).stderr


def test_unknown_flags_are_passed_over(tmp_path):
    made = sample_capture()
    made["functions"][0]["flags"] |= 1 << 9
    made["sources"][0]["flags"] |= 1 << 9
    run("export", capture_file.write(tmp_path / "made", made), "-o", tmp_path / "again.ember")
    again = capture_file.read(tmp_path / "again.ember")
    assert (again["functions"][0]["flags"], again["sources"][0]["flags"]) == (0, 1)


@pytest.mark.parametrize("enumeration", [name for name in ENUMERATIONS if not name.endswith(".flags")])
def test_the_first_value_that_the_page_lacks_is_damage_unless_the_revision_is_later(tmp_path, enumeration):
    table, column = enumeration.split()[0].replace("samples0", "samples1").split(".")
    row, fallback = PLACES[enumeration]
    made = sample_capture()
    made[table][row][column] = len(ENUMERATIONS[enumeration])
    assert "damaged" in run("info", capture_file.write(tmp_path / "made", made), status=1).stderr

    made["properties"].append({"key": b"revision", "value": b"1"})
    for name in "again.ember", "again.firefox.json", "again.sqlite":
        run("export", capture_file.write(tmp_path / "made", made), "-o", tmp_path / name)
    again = capture_file.read(tmp_path / "again.ember")
    assert again[table][row - (table == "samples1")][column] == fallback
    assert {"key": b"revision", "value": b"0"} in again["properties"]


if __name__ == "__main__":
    fixture = FOLDER / f"version-{VERSION}.ember"
    run("export", capture_file.write(FOLDER / "made", sample_capture()), "-o", fixture)
    (FOLDER / "made").unlink()
    fixture.with_suffix(".json").write_text(json.dumps(describe(fixture), indent=1) + "\n")
