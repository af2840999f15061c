import csv
import json
import re

import pytest
from support import emberline

MS = 1_000_000


def diff(*args):
    return json.loads(emberline.run("diff", *args, "--json").stdout)


def by_name(result):
    return {row["name"]: row for row in reversed(result["rows"])}


def samples(suffix="", **counts):
    return "".join(f"main;{name} {MS}{suffix}\n" * count for name, count in counts.items())


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """three.c twice; then with solve() five times cheaper, renamed and at another rate."""
    folder = tmp_path_factory.mktemp("three")
    edited = folder / "edited.c"
    source = (emberline.WORKLOADS / "three.c").read_text()
    edited.write_text("\n\n" + source.replace("search_ms = ms * 9 / 10", "search_ms = ms / 10"))
    old = emberline.build(folder / "old", "three.c", "-g")
    new = emberline.build(folder / "shiny", edited, "-g", "-I", emberline.WORKLOADS)
    return {
        "before": emberline.record(folder / "before.ember", "--", old, 500),
        "again": emberline.record(folder / "again.ember", "--", old, 500),
        "after": emberline.record(folder / "after.ember", "-F", 1999, "--", new, 500),
    }


def test_the_function_made_cheaper_is_blamed_and_no_other(runs):
    result = diff(runs["before"], runs["after"], "--own-code", "--merge", "cpu_ms")
    rows = by_name(result)
    assert [row["name"] for row in result["rows"] if row["significant"]] == ["solve"]
    assert result["rows"][0]["name"] == "solve"
    assert rows["solve"]["after"] / rows["solve"]["before"] == pytest.approx(0.2, abs=0.06)
    for name in "parse", "emit":
        assert rows[name]["after"] == pytest.approx(rows[name]["before"], rel=0.2)
    assert rows["main"]["total"]["significant"]


def test_text_shows_the_others_as_within_noise(runs):
    result = emberline.run("diff", runs["before"], runs["after"], "--process", "old")
    assert re.search(r"−\d+ ms +−\d\d\.\d% .* shiny +solve$", result.stdout, re.M)
    assert re.search(r"~ .*~ +shiny +parse$", result.stdout, re.M)
    assert re.search(r"~ .*~ +shiny +emit$", result.stdout, re.M)
    assert "shiny is taken to be old" in result.stderr


def test_the_line_made_cheaper_is_blamed_though_it_moved(runs):
    source = (emberline.WORKLOADS / "three.c").read_text().splitlines()
    number = source.index("  BURN (search_ms);") + 1
    (row,) = diff(runs["before"], runs["after"], "--function", "solve")["rows"]
    (line,) = [line for line in row["lines"] if line["total"]["significant"]]
    assert (line["source_before"]["line"], line["source_after"]["line"]) == (number, number + 2)


def test_two_runs_of_one_program_raise_no_alarm(runs):
    # What the kernel does for it does differ with the load on the machine.
    result = diff(runs["before"], runs["again"], "--own-code", "--fail-above", 0)
    assert {"parse", "solve", "emit"} <= by_name(result).keys()
    assert not result["total"]["significant"]
    assert not any(by_name(result)[name]["significant"] for name in ("parse", "solve", "emit"))
    assert not any(row["total"]["significant"] for row in result["rows"] if row["name"] != "cpu_ms")


def test_a_real_regression_fails_the_check(runs):
    result = emberline.run("diff", runs["after"], runs["before"], "--fail-above", 10, status=1)
    assert "grew by more than 10%" in result.stderr and "solve" in result.stdout


def test_json_and_csv_hold_absolute_costs(capture_of):
    files = capture_of(samples(f=100, g=100)), capture_of(samples(f=20, g=100))
    result = diff(*files)
    change = {"before": 100 * MS, "after": 20 * MS, "delta": -80 * MS, "significant": True}
    assert (result["metric"], result["unit"]) == ("cpu", "nanoseconds")
    assert result["rows"][0] == {"name": "f", "module": "app", **change, "total": change}
    assert (by_name(result)["g"]["delta"], by_name(result)["g"]["significant"]) == (0, False)

    output = emberline.run("diff", *files, "--csv", "--limit", 1).stdout
    (row,) = csv.DictReader(output.splitlines())
    assert (row["name"], row["delta"], row["significant"]) == ("f", str(-80 * MS), "true")


@pytest.mark.parametrize(
    "before, after, options, status, message",
    [
        ({"f": 1000}, {"f": 1300}, ["--fail-above", "29.5%"], 1, "(+30.0%)"),
        ({"f": 1000}, {"f": 1300}, ["--fail-above", 30], 0, ""),
        ({"f": 1300}, {"f": 1000}, ["--fail-above", 0], 0, ""),
        ({"f": 10}, {"f": 13}, ["--fail-above", 5], 0, "too few samples"),
        ({"f": 900}, {"f": 800, "g": 99}, ["--focus", "g", "--fail-above", 5], 1, "(new)"),
        ({"f": 9}, {"f": 9}, ["--drop", "f", "--fail-above", 5], 1, "nothing to check"),
    ],
)
def test_fail_above_needs_growth_beyond_both_the_limit_and_noise(
    capture_of, before, after, options, status, message
):
    files = capture_of(samples(**before)), capture_of(samples(**after))
    stderr = emberline.run("diff", *files, *options, status=status).stderr
    assert message in stderr if message else stderr == ""


@pytest.mark.parametrize("thread", ["worker", 100, 101])
def test_a_thread_goes_by_its_name_on_both_sides(capture_of, thread):
    before = capture_of("f 1 thread=p/worker\nf 2 thread=p/idle")
    after = capture_of("f 4 thread=q/worker\nf 8 thread=q/worker2")
    total = diff(before, after, "--thread", thread)["total"]
    assert (total["before"], total["after"]) == ((0, 8) if thread == 101 else (1, 4))


def test_a_side_that_missed_samples_is_named(capture_of):
    result = emberline.run("diff", capture_of("f 1"), capture_of("f 1", "damaged"))
    assert "The capture after missed samples" in result.stderr
    assert "The capture before" not in result.stderr


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--metric", "wait"], 1, "The capture before has no metric “wait”. It has: cpu."),
        (["--function", "nope"], 1, "There is no function “nope”"),
        (["--thread", "nope"], 1, "There is no thread “nope”"),
        (["--fail-above", "-1"], 2, "takes a percentage"),
        (["--fail-above", "nan"], 2, "takes a percentage"),
        (["third.ember"], 2, "Name two files"),
    ],
)
def test_bad_input_gets_its_cause(capture_of, options, status, message):
    capture = capture_of("f 1")
    assert message in emberline.run("diff", capture, capture, *options, status=status).stderr


def test_a_capture_without_samples_can_be_either_side(capture_of):
    empty, full = capture_of(""), capture_of(samples(f=100))
    assert diff(empty, empty)["rows"] == []
    assert by_name(diff(empty, full, "--function", "f"))["f"]["delta"] == 100 * MS
    assert by_name(diff(full, empty, "--focus", "f", "--function", "f"))["f"]["significant"]
