"""What each format holds. tests/slow has the readers that need a browser or npm."""

import json
import os
import re
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from support import annotation, emberline
from support.emberline import info, report, run

SAMPLES = """
main:1;parse:2>skip:3;sys_read_[k] 20 time=0 thread=a/worker
main:1;nap:9 30 time=20 thread=a/worker state=blocked
main:1;parse:4 5 time=50 thread=a/worker
main:1;lock:7 45 time=55 thread=a/worker state=blocked
main:1;parse:2>skip:3;sys_read_[k] 3 time=60 thread=b/other
[truncated];lex 4 time=70 thread=a/reader
"""
QUERIES = ["", "--metric wall --from 0.00000003 --to 0.00000008", "--metric wait", "--process a --merge parse",
           "--focus parse --invert"]
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def export(tmp_path):
    def write(capture, ending, *args):
        run("export", capture, "-o", tmp_path / f"out.{ending}", "--force", *args)
        return tmp_path / f"out.{ending}"

    return write


def go_pprof(path, *args):
    env = {**os.environ, "HOME": str(path.parent), "CGO_ENABLED": "0"}
    result = subprocess.run(["go", "tool", "pprof", *args, path], env=env, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return result.stdout


def read_pprof(path):
    stacks = Counter()
    for trace in re.split(r"^-+\+-+\n", go_pprof(path, "-traces", "-unit=ns"), flags=re.M)[1:-1]:
        weight, frames = re.search(r"^ *(\d+)(?:ns)?   (.*)", trace, re.M | re.S).groups()
        stacks[tuple(line.strip().removesuffix(" (inline)") for line in reversed(frames.splitlines()))] += int(weight)
    return stacks


def read_speedscope(path):
    file, stacks = json.loads(path.read_text()), Counter()
    for thread in file["profiles"]:
        for stack, weight in zip(thread["samples"], thread["weights"], strict=True):
            stacks[tuple(file["shared"]["frames"][frame]["name"] for frame in stack)] += weight
    return stacks


def read_firefox(path):
    file, stacks = json.loads(path.read_text()), Counter()
    shared = file["shared"]
    for thread in file["threads"]:
        assert thread["samples"]["time"] == sorted(thread["samples"]["time"])
        for row, weight_ms in zip(thread["samples"]["stack"], thread["samples"]["weight"], strict=True):
            names = []
            while row is not None:
                function = shared["frameTable"]["func"][shared["stackTable"]["frame"][row]]
                names.append(shared["stringArray"][shared["funcTable"]["name"][function]])
                row = shared["stackTable"]["prefix"][row]
            stacks[tuple(reversed(names))] += round(weight_ms * 1e6)
    return stacks


def expected_stacks(capture, *args):
    stacks = Counter()
    for _, frames, weight in emberline.folded(capture, *args):
        stacks[tuple(frame.removesuffix("_[k]") for frame in frames)] += weight
    assert stacks
    return stacks


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("ending, read", [("pb.gz", read_pprof), ("speedscope.json", read_speedscope),
                                          ("firefox.json", read_firefox)])
def test_the_stacks_are_those_of_the_query(capture_of, export, ending, read, query):
    capture = capture_of(SAMPLES)
    assert +read(export(capture, ending, *query.split())) == expected_stacks(capture, *query.split())


@pytest.mark.parametrize("query", QUERIES)
def test_csv_is_the_report(capture_of, query):
    capture = capture_of(SAMPLES)
    assert run("export", capture, "--format", "csv", *query.split()).stdout == run(
        "report", capture, "--csv", *query.split()).stdout


@pytest.mark.parametrize("query", QUERIES[:-1])
def test_sqlite_has_just_what_passes(capture_of, export, query):
    capture = capture_of(SAMPLES)
    expected = report(capture, *query.split())
    with closing(sqlite3.connect(export(capture, "sqlite", *query.split()))) as db:
        total, first_ns = db.execute("SELECT sum(weight), min(time_ns) FROM samples WHERE metric = ?",
                                     [expected["metric"]]).fetchone()
        names = {name for name, in db.execute("SELECT name FROM functions")}
    assert total == expected["total"]
    assert "--from" not in query or first_ns == 30
    assert "--metric" not in query or names == {row["name"] for row in expected["rows"]}


def test_speedscope_has_threads_in_order_of_time(capture_of, export):
    threads = json.loads(export(capture_of(SAMPLES), "speedscope.json", "--metric", "wall").read_text())["profiles"]
    assert [thread["name"].split(" (")[0] for thread in threads] == ["a: worker", "a: reader", "b: other"]
    assert threads[0]["weights"] == [20, 30, 5, 45]


def test_pprof_has_every_metric_but_the_sum_unless_one_is_asked_for(capture_of, export):
    capture = capture_of(SAMPLES)
    assert "\nsamples/count cpu/nanoseconds[dflt] wait/nanoseconds\n" in go_pprof(export(capture, "pb.gz"), "-raw")
    assert "\nwall/nanoseconds[dflt]\n" in go_pprof(export(capture, "pb.gz", "--metric", "wall"), "-raw")


def test_go_reads_a_real_recording_with_its_totals_lines_and_labels(tmp_path, export):
    source, program = annotation.build(tmp_path / "work")
    capture = annotation.record(program, "-e", "page-faults")
    path = export(capture, "pb.gz")
    assert "page-faults" in [metric["name"] for metric in info(capture)["metrics"]]
    for metric in info(capture)["metrics"]:
        if metric["name"] != "wall":
            top = go_pprof(path, "-top", "-unit=ns" if metric["unit"] == "nanoseconds" else "-unit=count",
                           f"-sample_index={metric['name']}")
            assert int(re.search(r" of (\d+)\w* total", top)[1]) == metric["weight"]

    raw = go_pprof(export(capture, "pb.gz", "--metric", "cpu"), "-raw")
    build_id = subprocess.check_output(["readelf", "-n", program], text=True).split("Build ID: ")[1].split()[0]
    assert re.search(rf"Mappings\n1: \S+ {program} {build_id} \[FN\]\[FL\]\[LN\]\[IN\]", raw)
    assert re.search(rf"hash_round {source}:{annotation.line_of('HOT')}\b.*\n +intern_term {source}:", raw)
    assert re.search(r"comm:\[hot-line\] pid:\[(\d+)\] thread_id:\[\1\] thread_name:\[hot-line\]", raw)
    assert "PeriodType: cpu nanoseconds\nPeriod: 1003009\nTime: 2" in raw


def test_names_stay_text(capture_of, export):
    name = "=1+1\"]]></script><b a='&'>\\\ufffe"
    capture = capture_of(f"main;{quote(name, safe='')} 5 thread=a/{quote(name, safe='')}")
    for ending, read in ("speedscope.json", read_speedscope), ("firefox.json", read_firefox), ("pb.gz", read_pprof):
        assert read(export(capture, ending)) == {("main", name): 5}
    assert "\n\"'=1+1\"\"]]>" in export(capture, "csv").read_text()
    with closing(sqlite3.connect(export(capture, "sqlite"))) as db:
        assert db.execute("SELECT name FROM threads").fetchall() == [(name,)]

    picture = ElementTree.parse(export(capture, "svg")).getroot()
    assert name[:-1] + "\\ufffe" in [text.text for text in picture.iter(SVG + "text")]
    assert json.loads(picture.find(SVG + "script").text)["labels"][-1][0] == name


def test_the_flame_graph_is_drawn_without_script(capture_of, export):
    picture = ElementTree.parse(export(capture_of("main;a 1\nmain;b 3"), "svg")).getroot()
    frames = {frame.find(SVG + "text").text: frame.attrib for frame in picture.find(SVG + "svg")}
    assert (frames["b"]["x"], frames["b"]["width"]) == ("25.000%", "75.000%")
    assert int(frames["b"]["y"]) < int(frames["main"]["y"]) < int(frames["All"]["y"])


@pytest.mark.parametrize("ending", ["svg", "ember", "pb.gz", "firefox.json", "speedscope.json", "csv", "sqlite"])
def test_a_very_deep_stack_and_no_stack_at_all(capture_of, export, ending):
    capture = capture_of("main;" + "a;b;" * 15_000 + "leaf 1\nother 1 time=5")
    assert export(capture, ending, "--drop", "other").stat().st_size > 0
    assert export(capture, ending, "--drop", "other", "--drop", "main").stat().st_size > 0
