"""Captures that are recorded on arm64 with a PMU, and read here."""

import pytest
from pytest import approx
from support import arm64
from support.emberline import assert_split, folded, info, report, run, share

pytestmark = pytest.mark.skipif(not arm64.AVAILABLE, reason="./dev test --slow installs what this needs")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    script = """
        emberline record -o split.ember -- split 1000
        emberline record -o system.ember -a -- sh -c 'sleep 0.5; split 600'
        emberline record -o short.ember -- sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do split 10; done; split 100; sleep 0.2'
    """
    return arm64.run_guest(tmp_path_factory.mktemp("arm64"), ["split"], script)


def test_cycles_give_whole_stacks_and_true_times(out):
    facts = info(out / "split.ember")
    assert facts["properties"]["arch"] == "aarch64" and facts["properties"]["event"] == "cycles"
    assert [metric["name"] for metric in facts["metrics"]][:2] == ["cpu", "cycles"]
    assert facts["metrics"][0]["weight"] == approx(1e9, rel=0.03)
    assert share(folded(out / "split.ember"), lambda frames: frames[0] == "[truncated]") < 0.005
    assert_split(out / "split.ember")
    assert_split(out / "split.ember", "--metric", "cycles")


def test_the_whole_system_leaves_out_idle_cycles(out):
    assert_split(out / "system.ember", "--process", "split")
    assert report(out / "system.ember", "--process", "split")["total"] == approx(6e8, rel=0.05)
    assert report(out / "system.ember")["total"] < info(out / "system.ember")["duration_ns"] - 4e8


def test_short_processes_are_not_inflated_while_the_period_settles(out):
    sql = "SELECT sum(duration_ns) FROM slices"
    on_cpu = int(run("query", out / "short.ember", sql).stdout.split()[1])
    assert 0.9 * on_cpu < report(out / "short.ember")["total"] <= on_cpu
