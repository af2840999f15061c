"""Counts and ratios beside the cost, totals, and the profiler's health."""

import csv

import pytest
from pytest import approx
from support.emberline import info, report, rows, run

# `slow` recurses, and `rare` has too few samples for a ratio.
SAMPLES = "".join(
    f"{stack} {cpu} time={time}\n{stack} {cycles} time={time} event=cycles\n"
    f"{stack} {instructions} time={time} event=instructions\n"
    for stack, n, cpu, cycles, instructions, start in [
        ("main;slow;slow", 40, 3, 100, 50, 0), ("main;fast", 40, 2, 100, 300, 100), ("main;fast;rare", 3, 1, 10, 40, 200),
    ]
    for time in range(start, start + n)
)
IPC = "instructions_per_cycle"


@pytest.fixture
def counted(capture_of):
    return capture_of(SAMPLES)


@pytest.fixture
def troubled(capture_of):
    return capture_of("main 5\n[truncated];parse 5", "troubled")


def query(capture, sql):
    return run("query", capture, sql).stdout.splitlines()[1:]


def test_functions_have_counts_and_ratios(counted):
    functions = rows(counted)
    assert functions["slow"]["counters"] == {
        "cycles": {"self": 4000, "total": 4000}, "instructions": {"self": 2000, "total": 2000},
    }
    assert functions["fast"]["ratios"] == {IPC: {"self": 3, "total": approx(12120 / 4030, rel=1e-5)}}
    assert functions["main"]["ratios"][IPC] == {"self": None, "total": approx(14120 / 8030, rel=1e-5)}
    assert functions["rare"]["ratios"][IPC] == {"self": None, "total": None}


def test_the_shown_metric_is_no_column_but_still_divides(counted):
    slow = rows(counted, "--metric", "cycles")["slow"]
    assert list(slow["counters"]) == ["instructions"] and slow["ratios"][IPC]["self"] == 0.5


def test_counts_follow_filters_and_transforms(counted):
    assert rows(counted, "--from", "0.000000110")["main"]["counters"]["cycles"]["total"] == 3030
    assert rows(counted, "--merge", "rare")["fast"]["counters"]["cycles"]["self"] == 4030
    assert rows(counted, "--drop", "slow")["main"]["counters"]["instructions"]["total"] == 12120


@pytest.mark.parametrize("turn", [[], ["--invert"]])
def test_each_node_of_a_tree_agrees_with_that_metrics_own_tree(counted, turn):
    def flatten(nodes, costs, path=()):
        found = {}
        for node in nodes:
            found[*path, node["name"]] = (costs(node)["self"], costs(node)["total"])
            found |= flatten(node["children"], costs, (*path, node["name"]))
        return found

    beside = flatten(report(counted, "--view", "tree", *turn)["rows"], lambda node: node["counters"]["instructions"])
    assert beside == flatten(report(counted, "--view", "tree", "--metric", "instructions", *turn)["rows"], lambda node: node)


def test_csv_and_text(counted):
    table = list(csv.reader(run("report", counted, "--csv").stdout.splitlines()))
    assert table[0] == ["name", "self", "total", "module"] + [
        f"{name}_{part}" for name in ("cycles", "instructions", IPC) for part in ("self", "total")
    ]
    assert [row[4:] for row in table if row[0] == "rare"] == [["30", "30", "120", "120", "", ""]]

    lines = [line.split() for line in run("report", counted).stdout.splitlines()]
    assert [line[-5:] for line in lines[3:6]] == [
        ["4000", "2000", "0.50", "app", "slow"], ["4000", "12000", "3.00", "app", "fast"], ["30", "120", "-", "app", "rare"],
    ]
    assert "3.00 3.01 Instructions per cycle" in " ".join(run("report", counted, "--function", "fast").stdout.split())


def test_totals_are_scaled_and_never_zero_for_what_did_not_run(troubled):
    found = info(troubled)
    assert {total["name"]: total["value"] for total in found["totals"]} == {
        "cycles": 4000, "instructions": 6000, "branches": None, "branch-misses": 7,
    }
    assert found["ratios"] == {IPC: 1.5, "branch_miss_rate": None}
    assert query(troubled, "SELECT * FROM totals LIMIT 3") == [
        "cycles,4000,1000,400,100", "instructions,6000,6000,400,400", "branches,,0,400,0",
    ]

    text = " ".join(run("info", troubled).stdout.split())
    assert "cycles 4000 scaled: counted 25.0% of the time instructions 6000 branches – never counted" in text
    assert "Instructions per cycle 1.50" in text and "Branch miss rate" not in text


def test_health(troubled):
    found = info(troubled)
    assert [(p["start_ns"] / 1e6, p["end_ns"] / 1e6) for p in found["lost_periods"]] == [(100, 300), (900, 950)]
    assert found["throttled_periods"] == [{"start_ns": 400_000_000, "end_ns": 500_000_000}]

    lines = [" ".join(line.split()) for line in run("info", troubled).stdout.splitlines()]
    first = lines.index("Ring size 1.0 MiB for each CPU")
    assert lines[first + 1:first + 7] == [
        "Peak fill 50.0%",
        "Lost samples 12, at 0.10 s – 0.30 s, 0.90 s – 0.95 s",
        "Throttled 1 time, at 0.40 s – 0.50 s",
        "Unwinding ended at the root: 1; at the end of the stack’s copy: 1",
        "Recorder’s CPU 15.0 ms, 1.5% of one core",
        "Recorder’s memory up to 12.0 MB",
    ]


def test_tracks_and_marks_in_sql(troubled):
    assert query(troubled, "SELECT name, kind, cpu, process_id, value FROM counters JOIN counter_values ON id = counter_id") == [
        "throttled,throttled,1,,1", "throttled,throttled,1,,0", "queue,program,,0,2.5", "queue,program,,0,",
    ]
    assert query(troubled, "SELECT * FROM marks") == ["400000000,0,log,Too late.,Gtk,warning,0"]
