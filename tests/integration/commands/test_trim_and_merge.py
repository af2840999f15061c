"""Exports that Emberline reads again."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import annotation, emberline
from support.emberline import folded, info, report, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trim")


@pytest.fixture(scope="module")
def capture(folder):
    """A shell that runs two programs, whose source is embedded."""
    waits = emberline.build(folder / "waits", "waits.c", "-g")
    hot_line = annotation.build(folder / "work")[1]
    return emberline.record(folder / "both.ember", "--", "sh", "-c", f"{waits} lock 10; {hot_line} 200; true")


def costs(path, *args):
    return {(row["name"], row["self"], row["total"]) for row in report(path, *args)["rows"]}


def all_text(path):
    """All that a capture holds, with its chunks decompressed."""
    with closing(sqlite3.connect(path)) as db:
        chunks = b"".join(row[-1] for row in db.execute("SELECT data FROM chunks"))
    return path.read_bytes() + subprocess.run(["zstd", "-d"], input=chunks, capture_output=True,
                                              check=True).stdout


@pytest.mark.parametrize("query", ["", "--from 0.05 --to 0.2", "--thread worker", "--drop compute --merge intern_term",
                                   "--focus descend --fold-recursion"])
def test_a_trimmed_capture_reports_what_its_query_did(capture, tmp_path, query):
    run("export", capture, "-o", tmp_path / "part.ember", *query.split())
    for metric in "cpu", "wait", "wall":
        assert sorted(folded(tmp_path / "part.ember", "--metric", metric)) == sorted(
            folded(capture, "--metric", metric, *query.split()))


def test_what_is_filtered_out_is_gone(capture, tmp_path):
    part = tmp_path / "part.ember"
    run("export", capture, "-o", part, "--process", "waits")
    for secret in b"hot-line", b"hash_round", b"% size * 31":
        assert secret in all_text(capture) and secret not in all_text(part)


def test_source_stays_only_for_the_functions_that_do(capture, tmp_path):
    part = tmp_path / "part.ember"
    run("export", capture, "-o", part, "--focus", "intern_term")
    for secret in b"descend", b"RECURSION":
        assert secret in all_text(capture) and secret not in all_text(part)
    assert b"/* HOT */" in all_text(part)
    assert "div" in run("annotate", part, "intern_term", "--asm").stdout


def test_pprof_survives_a_round_trip(capture, tmp_path):
    path = tmp_path / "out.pb.gz"
    run("export", capture, "-o", path)
    for metric in "cpu", "wait":
        assert sorted(folded(path, "--metric", metric)) == sorted(folded(capture, "--metric", metric))
    assert costs(path, "--view", "lines") == costs(capture, "--view", "lines", "--metric", "cpu")


def test_folded_survives_a_round_trip(capture, tmp_path):
    path = tmp_path / "out.folded"
    run("export", capture, "-o", path)
    assert sorted(run("export", path, "--format", "folded").stdout.splitlines()) == sorted(path.read_text().splitlines())


def test_captures_are_merged_end_to_end(capture, tmp_path):
    merged = tmp_path / "merged.ember"
    assert "end to end" in run("export", capture, capture, "-o", merged).stderr
    assert info(merged)["duration_ns"] == 2 * info(capture)["duration_ns"]
    for metric in "cpu", "wait", "wall":
        assert costs(merged, "--metric", metric) == {
            (name, 2 * self, 2 * total) for name, self, total in costs(capture, "--metric", metric)}
    assert "/* HOT */" in json.dumps(annotation.annotate(merged, "hash_round"))


def test_formats_merge_where_their_metrics_do(capture, tmp_path):
    pprof, merged = tmp_path / "out.pb.gz", tmp_path / "merged.ember"
    run("export", capture, "-o", pprof)
    assert "no times" in run("export", capture, pprof, "-o", merged).stderr
    for metric in "cpu", "wait":
        assert report(merged, "--metric", metric)["total"] == 2 * report(capture, "--metric", metric)["total"]

    (tmp_path / "a.folded").write_text("main;a 1\nmain;b 2\n")
    (tmp_path / "b.folded").write_text("main;b 10\nmain;c 20\n")
    texts = [tmp_path / "a.folded", tmp_path / "b.folded"]
    assert run("export", *texts, "--format", "folded").stdout == "main;a 1\nmain;b 12\nmain;c 20\n"
    assert "no metric in common" in run("export", capture, *texts, "--format", "csv", status=1).stderr
