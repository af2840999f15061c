"""Every name in a profile is a formula, markup and an escape at once, in every command and format."""

import csv
import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess
import unicodedata
from contextlib import closing
from xml.etree import ElementTree

import pytest
from support import capture_file
from support.emberline import EMBERLINE
from support.perf_data import Event, Recording
from support.sample_capture import hostile, sample_capture

CHANGES_OF_DIRECTION = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
VIEWS = "functions tree callers callees lines modules processes threads cpus wakers marks spans logs".split()


def known_as(word):
    """As Emberline holds it: each byte that is no text has been replaced."""
    return re.sub("[\udc80-\udcff]", "\ufffd", hostile(word).decode(errors="surrogateescape"))


def assert_harmless(output):
    text = output.decode()
    assert not [c for c in text if c != "\n" and (unicodedata.category(c) in ("Cc", "Zl", "Zp") or c in CHANGES_OF_DIRECTION)]
    assert not re.search(r"\\x0d\n", text), "a name broke its line"
    return text


def output_of(*words, status=0, **options):
    result = subprocess.run([EMBERLINE, *words], stdin=subprocess.DEVNULL, capture_output=True, timeout=120, **options)
    assert result.returncode == status, result.stderr
    assert_harmless(result.stderr)
    return assert_harmless(result.stdout if status == 0 else result.stderr)


def assert_no_formula(text):
    """Whichever separator the spreadsheet expects."""
    table = list(csv.reader(text.splitlines()))
    assert len({len(row) for row in table}) == 1
    for row in table + list(csv.reader(text.splitlines(), delimiter=";")):
        assert not [cell for cell in row if re.match(r"\s*[=+\-@＝＋－＠]", cell) and not re.fullmatch(r"-[\d.e+-]+", cell)]


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    return capture_file.write(tmp_path_factory.mktemp("hostile") / os.fsdecode(hostile("file")), sample_capture(hostile))


def assert_text_json_and_csv(*words):
    assert ">&amp" in output_of(*words) or "cpus" in words
    json.loads(output_of(*words, "--json"))
    if words[0] in ("report", "diff"):
        assert_no_formula(output_of(*words, "--csv"))


@pytest.mark.parametrize("view", VIEWS)
def test_report(capture, view):
    function = ["--function", known_as("parse")] if view in ("callers", "callees") else []
    assert_text_json_and_csv("report", capture, "--view", view, *function)


def test_the_other_commands(capture):
    parse = known_as("parse")
    assert_text_json_and_csv("info", capture)
    assert_text_json_and_csv("report", capture, "--view", "tree", "--group", "threads", "--metric", known_as("faults"))
    assert_text_json_and_csv("report", capture, "--focus", parse, "--thread", known_as("first"), "--metric", "wall")
    assert_text_json_and_csv("annotate", capture, parse)
    assert_text_json_and_csv("annotate", capture, parse, "--asm")

    cheaper = sample_capture(hostile)
    del cheaper["samples0"][:20]
    cheaper["properties"] = [row | {"value": hostile("other")} for row in cheaper["properties"]]
    after = capture_file.write(capture.with_name(os.fsdecode(hostile("after"))), cheaper)
    assert_text_json_and_csv("diff", capture, after)
    assert_text_json_and_csv("diff", capture, after, "--function", parse)
    output_of("export", capture, after, "--format", "folded")


def test_json_gives_the_name_back(capture):
    assert json.loads(output_of("report", capture, "--json"))["rows"][0]["name"] == known_as("lex")


@pytest.mark.parametrize("start", ["=", "+", "-", "@", " =", "\t=", "\r=", "＝", "a;=", 'a; "@'])
def test_no_cell_is_a_formula(tmp_path, start):
    capture = capture_file.write(tmp_path / "capture", sample_capture(lambda word: f"{start}{word}".encode()))
    assert_no_formula(output_of("export", capture, "--format", "csv"))
    assert_no_formula(output_of("query", capture, "SELECT id, name, module, 1 AS '=heading' FROM functions"))


def test_sql(capture, tmp_path):
    output_of("export", capture, "-o", tmp_path / "out.sqlite")
    with closing(sqlite3.connect(tmp_path / "out.sqlite")) as db:
        assert "<b>" not in "".join(sql for (sql,) in db.execute("SELECT sql FROM sqlite_master"))
        assert db.execute("SELECT name FROM functions WHERE id = 0").fetchone() == (known_as("main"),)
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            assert db.execute(f"SELECT * FROM {table}").fetchall(), "its text can be decoded"
            assert_no_formula(output_of("query", capture, f"SELECT * FROM {table}"))


def test_svg_has_the_same_elements_as_with_plain_names(capture, tmp_path):
    def shape(*words):
        root = ElementTree.fromstring(output_of("export", *words, "--format", "svg"))
        return {(element.tag, *element.attrib) for element in root.iter()}, "".join(root.itertext())

    plain = capture_file.write(tmp_path / "plain", sample_capture())
    elements, text = shape(capture, "--focus", known_as("main"), "--process", "100", "--metric", known_as("cycles"))
    assert elements == shape(plain, "--focus", "main", "--process", "100", "--metric", "cycles")[0]
    assert "=parse<b>&amp;<x y='\";]]>" in text


def test_the_other_exports(capture, tmp_path):
    for format in "firefox", "speedscope":
        assert json.dumps(known_as("lex")) in json.dumps(json.loads(output_of("export", capture, "--format", format)))
    lines = output_of("export", capture, "--format", "folded").splitlines()
    assert sum(int(line.rsplit(" ", 1)[1]) for line in lines) == json.loads(output_of("report", capture, "--json"))["total"]
    assert max(line.count(";") for line in lines) == 3

    # A string of a protocol buffer must be UTF-8.
    output_of("export", capture, "-o", tmp_path / "out.pb.gz")
    assert b"\xff\x9b" not in gzip.decompress((tmp_path / "out.pb.gz").read_bytes())
    assert_text_json_and_csv("report", tmp_path / "out.pb.gz")


def test_errors(capture, tmp_path):
    word = os.fsdecode(hostile("="))
    for option in "--metric", "--thread", "--process", "--focus", "--collapse":
        assert "<b>" in output_of("report", capture, option, "=pars", status=1) + output_of("report", capture, option, word, status=1)
    assert "<b>" in output_of("report", tmp_path / word, status=1)
    assert "<b>" in output_of("annotate", capture, known_as("main"), status=1)
    assert "<b>" in output_of("query", capture, "SELECT json_extract('{}', name) FROM functions", status=1)

    with closing(sqlite3.connect(shutil.copy(capture, tmp_path / "schema"))) as db, db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute("INSERT INTO sqlite_master VALUES ('table', CAST(?1 AS TEXT), 't', 2, 'CREATE ' || ?1)", [hostile("table")])
    assert "damaged" in output_of("info", tmp_path / "schema", status=1)


def test_imports(tmp_path):
    word = hostile("name").translate(None, b"\n\r;")
    event, text = Event(), word.decode(errors="ignore")
    perf_data = Recording([event], [event.name(text), event.map(f"/{text}", 0x1000), event.sample([0x1010])], {"host": text})
    for content in word + b";" + word + b" 1\n", b"app 1 1.0: 1 cycles:\n\t10 " + word + b" (/" + word + b")\n", perf_data.as_file():
        (tmp_path / "import").write_bytes(content)
        assert_text_json_and_csv("report", tmp_path / "import")
        output_of("info", tmp_path / "import")


def test_record_and_stat(tmp_path):
    program = shutil.copy("/bin/sh", tmp_path / os.fsdecode(b"<b>\x1b[2J\xc2\x9b\xe2\x80\xae\r\n\xff"))
    command = ["--", program, "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"]
    output_of("record", "-o", tmp_path / os.fsdecode(hostile("out")), *command)
    output_of("stat", "--per-thread", *command)
    output_of("stat", "--per-thread", "--json", "-o", tmp_path / "counts", *command)
    assert "<b>" in json.dumps(json.loads(assert_harmless((tmp_path / "counts").read_bytes())))
