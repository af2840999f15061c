"""Each view and filter, on a real recording of two programs that run one after the other."""

import csv
import json
import os
import shutil

import pytest
from support.emberline import build, folded, info, record, report, rows, run

CPU = max(os.sched_getaffinity(0))


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    shutil.copy(build(folder / "first", "split.c", "-g"), folder / "second")
    script = f"taskset -c {CPU} ./first 600; ./second 300; true"
    return record(folder / "capture.ember", "--", "sh", "-c", script, cwd=folder)


def test_info_agrees_with_the_report(capture):
    facts, functions = info(capture), report(capture)
    assert (facts["format"], facts["complete"]) == ("ember", True)
    assert facts["metrics"][0] == {
        "name": "cpu",
        "unit": "nanoseconds",
        "samples": functions["samples"],
        "weight": functions["total"],
    }
    assert "of stacks complete" in run("info", capture).stdout


def test_functions_come_heaviest_first_and_add_up(capture):
    result = report(capture, "--process", "first")
    selves = [row["self"] for row in result["rows"]]
    assert selves == sorted(selves, reverse=True)
    assert sum(selves) == result["total"]
    assert [(row["name"], row["module"]) for row in result["rows"][:3]] == [
        ("half", "first"),
        ("third", "first"),
        ("fifth", "first"),
    ]


@pytest.mark.parametrize("view", ["modules", "processes", "threads", "cpus"])
def test_every_breakdown_adds_up(capture, view):
    result = report(capture, "--view", view)
    assert sum(row["self"] for row in result["rows"]) == result["total"] > 0
    if view != "cpus":
        first, second = result["rows"][:2]
        assert (first["name"], second["name"]) == ("first", "second")
        assert first["self"] / result["total"] == pytest.approx(2 / 3, abs=0.1)


def test_a_node_of_the_tree_is_its_self_and_its_children(capture):
    result = report(capture, "--view", "tree")
    assert sum(row["total"] for row in result["rows"]) == result["total"]
    pending, below_outer = list(result["rows"]), []
    while pending:
        node = pending.pop()
        assert node["total"] == node["self"] + sum(child["total"] for child in node["children"])
        pending += node["children"]
        if node["name"] == "outer":
            below_outer += [child["name"] for child in node["children"]]
    assert {"half", "inner"} <= set(below_outer)


def test_the_inverted_tree_starts_at_the_hottest_function(capture):
    top = report(capture, "--view", "tree", "--invert")["rows"][0]
    assert (top["name"], top["children"][0]["name"]) == ("half", "outer")
    assert top["self"] == top["total"] == rows(capture)["half"]["self"]


def test_the_tree_can_be_split_by_process(capture):
    assert list(reversed(rows(capture, "--view", "tree", "--group", "processes")))[:2] == ["first", "second"]


def test_callers_and_callees(capture):
    only_first = ("--process", "first")
    assert report(capture, "--view", "callers", "--function", "third", *only_first)["rows"][0]["name"] == "inner"
    callees = report(capture, "--view", "callees", "--function", "inner", *only_first)["rows"]
    assert [row["name"] for row in callees[:2]] == ["third", "fifth"]


def test_functions_of_one_name_are_taken_together(capture):
    result = run("report", capture, "--json", "--view", "processes", "--function", "half")
    assert [row["name"] for row in json.loads(result.stdout)["rows"]] == ["first", "second"]
    assert "2 functions are called “half”" in result.stderr


def test_one_function_is_shown_with_its_callers_and_lines(capture):
    text = run("report", capture, "--function", "inner").stdout
    for expected in "Caller", "outer", "Callee", "third", "split.c:", "Thread":
        assert expected in text


def test_processes_and_threads_are_chosen_by_name_or_number(capture):
    thread = rows(capture, "--view", "threads")["second"]
    assert report(capture, "--process", "second")["total"] == thread["total"]
    assert report(capture, "--thread", "second")["total"] == thread["total"]
    # A number also means what that process was before its exec.
    for option, number in ("--process", thread["pid"]), ("--thread", thread["tid"]):
        assert set(rows(capture, "--view", "processes", option, number)) - {"sh"} == {"second"}
    both = rows(capture, "--view", "processes", "--process", "first", "--process", "second")
    assert set(both) == {"first", "second"}


def test_a_pinned_process_is_on_its_cpu_alone(capture):
    assert [row["cpu"] for row in report(capture, "--view", "cpus", "--process", "first")["rows"]] == [CPU]
    for row in report(capture, "--view", "cpus")["rows"]:
        assert report(capture, "--cpu", row["cpu"], "--metric", "cpu")["total"] == row["total"]


def test_ranges_add_up(capture):
    early, late = report(capture, "--to", "0.4"), report(capture, "--from", "0.4")
    assert early["total"] + late["total"] == report(capture)["total"] == late["capture_total"]
    assert "second" not in rows(capture, "--view", "processes", "--to", "0.4")


def test_csv_and_folded_agree_with_json(capture):
    result = report(capture)
    table = list(csv.DictReader(run("report", capture, "--csv").stdout.splitlines()))
    assert table == [{key: str(value) for key, value in row.items()} for row in result["rows"]]
    stacks = folded(capture)
    assert sum(weight for _, _, weight in stacks) == result["total"]
    thread, frames, _ = max(stacks, key=lambda stack: stack[2])
    assert (thread, frames[-3:]) == ("first", ["main", "outer", "half"])


def test_standard_input_is_a_file_too(capture):
    with open(capture, "rb") as file:
        assert json.loads(run("report", "-", "--json", stdin=file).stdout) == report(capture)


@pytest.mark.parametrize(
    "option, value, listed",
    [
        ("--metric", "joules", "cpu"),
        ("--process", "thrid", "first ("),
        ("--thread", "99999999", "second ("),
        ("--cpu", "60000", str(CPU)),
        ("--function", "nothing", "The heaviest are: half"),
        ("--function", "fif", "in their names: fifth"),
        ("--from", "99999", "lasts"),
    ],
)
def test_a_filter_that_matches_nothing_says_what_there_is(capture, option, value, listed):
    result = run("report", capture, option, value, status=1)
    assert value in result.stderr
    assert listed in result.stderr
    assert result.stdout == ""
