"""Counting on arm64, where QEMU gives a PMU with seven counters and a clock that counts instructions."""

import json

import pytest
from pytest import approx
from support import arm64
from support.counting import counter, value

pytestmark = pytest.mark.skipif(not arm64.AVAILABLE, reason="./dev test --slow installs what this needs")

KINDS = ["cycles", "instructions"]
TWELVE = ",".join(f"{kind}/name={kind}-{n}/" for n in range(6) for kind in KINDS)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    script = f"""
        emberline stat --json -o plain.json -e ipc -- three 300
        emberline stat --json -o twelve.json -e {TWELVE} -- three 300
        emberline stat -o twelve.txt -e {TWELVE} -- three 100
        emberline stat -o default.txt -- three 30
        emberline stat --json -o threads.json --per-thread -e ipc,faults,task-clock -- pages 2000
        emberline stat --json -o crowded.json --per-thread -e {TWELVE} -- pages 2000
        emberline stat --json -o group.json -e '{{{TWELVE}}}' -- three 30
        emberline stat --json -o spellings.json -e instructions:u,r08:u,inst_retired:u,arm_ac57::INST_RETIRED:u,instructions:k -- three 30
        emberline stat --json -o cpu.json -a --per-cpu -e cycles,cpu-clock -- three 100
        emberline events --json > events.json
        emberline events --json --all > all.json
    """
    return arm64.run_guest(tmp_path_factory.mktemp("arm64"), ["three", "pages"], script)


def load(out, name):
    return json.loads((out / f"{name}.json").read_text())


def test_twelve_multiplexed_counters_agree_with_an_unmultiplexed_run(out):
    plain, twelve = load(out, "plain"), load(out, "twelve")
    assert all(c["running_ns"] == c["enabled_ns"] and c["raw"] == c["value"] > 1e8 for c in plain["counters"])
    assert len(twelve["counters"]) == 12
    for multiplexed in twelve["counters"]:
        assert 0.4 < multiplexed["running_ns"] / multiplexed["enabled_ns"] < 0.75
        assert multiplexed["value"] == approx(value(plain, multiplexed["name"].split("-")[0]), rel=0.02)


def test_the_text_gives_the_share_of_time_and_the_ratio(out):
    assert (out / "twelve.txt").read_text().count("scaled: counted ") == 12
    text = (out / "default.txt").read_text()
    assert "scaled" not in text
    # With "-icount shift=1" an instruction takes 2 ns, and a cycle 1 ns.
    assert [line.split()[-1] for line in text.splitlines() if "Instructions per cycle" in line] == ["0.50"]


def test_each_thread_gets_its_own_hardware_counts(out):
    """This kernel does not report what an ended thread counted, so each gets counters of its own."""
    threads = load(out, "threads")
    assert value(threads, "page-faults", thread="toucher") == approx(2000, abs=30)
    for thread in ["pages", "toucher"]:
        assert value(threads, "cycles", thread=thread) == approx(value(threads, "task-clock", thread=thread), rel=0.05)
        assert value(threads, "instructions", thread=thread) == approx(value(threads, "cycles", thread=thread) / 2, rel=0.02)
    for n in range(6):
        multiplexed = counter(load(out, "crowded"), f"cycles-{n}", thread="toucher")
        assert multiplexed["running_ns"] < 0.75 * multiplexed["enabled_ns"]
        assert multiplexed["value"] == approx(value(threads, "cycles", thread="toucher"), rel=0.05)


def test_a_group_runs_as_one_and_what_does_not_fit_has_no_value(out):
    counters = load(out, "group")["counters"]
    fitting = [c for c in counters if c["value"] is not None]
    assert 6 <= len(fitting) <= 7 and len({c["running_ns"] for c in fitting}) == 1
    assert all("outside the braces" in c["cause"] for c in counters if c["value"] is None)


def test_generic_raw_sysfs_and_model_spellings_count_the_same(out):
    *user, kernel = [c["value"] for c in load(out, "spellings")["counters"]]
    assert len(user) == 4 and user == approx([user[0]] * 4, rel=0.001)
    assert 0 < kernel < user[0] / 2


def test_a_whole_cpu(out):
    assert value(load(out, "cpu"), "cycles", cpu=0) >= 3e8


def test_the_list_has_what_the_pmu_has(out):
    names = {event["name"] for event in load(out, "events")["events"]}
    assert {"ipc", "cycles", "instructions", "INST_RETIRED", "rNNN"} <= names
    assert any(name.endswith("/inst_retired/") for name in names)
    # QEMU emulates no caches.
    assert "cache" not in names and "cache-misses" in " ".join(load(out, "events")["absent"])
    assert {e["name"]: e["available"] for e in load(out, "all")["events"]}["cache-misses"] is False
