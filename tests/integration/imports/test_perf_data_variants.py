"""perf.data as other machines, kernels and versions of perf write it, and as accidents leave it."""

import gzip
import os
import platform
import random
import re
import struct
import subprocess
from pathlib import Path

import pytest

from support.emberline import EMBERLINE, build, folded, info, report, run
from support.perf_data import (
    BRANCH_STACK, CALLCHAIN, CPU, DEFERRED, FREQ, GUEST_KERNEL, GUEST_USER, HYPERVISOR, IDENTIFIER, IN_KERNEL, IP,
    KERNEL, PERIOD, REGS_USER, ROUND, STACK_USER, TID, TIME, Event, Recording, compressed, padded, record, words,
)  # fmt: skip

APP = 0x400000
CORE = 0xFFFFFFFF81000000
HERE = {"host": platform.node(), "release": platform.release(), "arch": platform.machine()}
CYCLES = Event()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "perf.data"
        path.write_bytes(content.as_file() if isinstance(content, Recording) else content)
        return path

    return write


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Its path, its build-id, and the file offset of half()."""
    path = build(tmp_path_factory.mktemp("program") / "split", "split.c")
    build_id = re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", path], text=True))[1]
    return path, build_id, int(re.search(r"(\w+) t half", subprocess.check_output(["nm", path], text=True))[1], 16)


def of_app(*records, event=CYCLES):
    return Recording([event], [event.name("app"), event.map("/opt/app", APP), *records])


def stacks(path, *args):
    return {";".join([thread, *frames]): weight for thread, frames, weight in folded(path, *args)}


def totals(path):
    return [(metric["name"], metric["samples"], metric["weight"]) for metric in info(path)["metrics"]]


def warned(path, words):
    return sum(words in warning for warning in info(path)["warnings"])


def busy(n=400):
    return [CYCLES.sample([APP + i % 7, APP + 0x101], time=10 + i, period=i + 1) for i in range(n)]


@pytest.mark.parametrize("kind", [81, 83])
@pytest.mark.parametrize("mode", ["as_file", "as_pipe"])
def test_records_straddle_compressed_ones(write, kind, mode):
    # More than a block of the reader's, so that records straddle those too.
    samples = busy(20000)
    expected = stacks(write(of_app(*samples)))
    pieces = [part for piece in compressed(samples, kind, 4099) for part in (piece, ROUND)]

    assert sum(expected.values()) == 20000 * 20001 // 2
    assert stacks(write(getattr(of_app(*pieces), mode)())) == expected


@pytest.mark.parametrize("odd", [b"", record(200, b"odd")])
def test_a_large_file_is_mapped_and_reads_as_a_pipe_does(write, odd):
    # Several blocks of it, with mappings that change on the way, and records put out of line.
    records = []
    for turn in range(70):
        records.append(CYCLES.map(f"/opt/app{turn}", APP, time=10 + 1000 * turn))
        chain = [APP + turn, *[APP + 0x101] * (5 + turn % 9)]
        records += [CYCLES.sample(chain, time=11 + 1000 * turn + i, period=turn + 1) for i in range(999)]
        records += [odd, ROUND]
    path = write(of_app(*records).as_pipe())
    piped = subprocess.run([EMBERLINE, "report", "-", "--view=modules", "--csv"], input=path.read_bytes(), capture_output=True)

    assert path.stat().st_size > 8 << 20
    assert run("report", path, "--view=modules", "--csv").stdout == piped.stdout.decode()
    costs = {row["name"]: row["self"] for row in report(path, "--view=modules")["rows"] if row["self"]}
    assert costs == {f"app{turn}": 999 * (turn + 1) for turn in range(70)}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_keeps_its_features_through_a_pipe(pack):
    result = subprocess.run([EMBERLINE, "info", "-"], input=pack(of_app(*busy()).as_file()), capture_output=True)
    assert re.search(rb"Kernel +5.0\n", result.stdout), result.stderr


def test_a_thread_is_found_without_the_space_that_ends_its_name(write):
    path = write(Recording([CYCLES], [CYCLES.name("pool-emberline "), *busy(1)]))
    assert report(path, "--thread", "pool-emberline")["total"] == 1
    assert "There is no thread" in run("report", path, "--thread", "pool-ember", status=1).stderr


def test_a_mapping_may_come_a_round_after_its_samples(write):
    records = [CYCLES.sample([APP, APP + 9], time=10), ROUND, CYCLES.sample([0x900001, APP + 9], time=30), ROUND]
    records += [CYCLES.map("/opt/plugin", 0x900000, time=20), ROUND]
    assert stacks(write(of_app(*records))) == {"app;app+0x8;app+0x0": 1, "app;app+0x8;plugin+0x1": 1}


def test_events_with_different_layouts_keep_the_order_of_the_file(write):
    clock = Event(IDENTIFIER | IP | TID | TIME | CPU, type=1, id=5, period=250)
    unused = Event(IDENTIFIER | IP, type=1, config=9, id=6)
    misses = Event(IDENTIFIER | IP | TID | TIME | PERIOD | CALLCHAIN, type=3, config=0x10002, id=7)
    twin = Event(clock.fields, type=1, id=8, period=3)
    records = [misses.sample([APP], period=9), twin.sample([APP], time=11), clock.sample([APP], time=12, cpu=40)]
    path = write(Recording([clock, unused, misses, twin], records))

    assert [row[1:] for row in totals(path)] == [(1, 250), (1, 9), (1, 3)]
    assert [row[0] for row in totals(path)] == ["cpu-clock", "LLC-load-misses", "cpu-clock #3"]
    assert [metric["unit"] for metric in info(path)["metrics"]] == ["nanoseconds", "count", "nanoseconds"]


@pytest.mark.parametrize("fields", [IP | TID, IP | TID | TIME])
def test_without_trailers_records_count_in_the_order_of_the_file(write, fields):
    event = Event(fields, flags=1 << 20)
    records = [event.fork(8, 7, time=5), event.sample([APP + 1], pid=8), event.name("other", pid=8)]
    records += [event.map("/opt/other", APP, pid=8), event.sample([APP + 2], time=20, pid=8)]
    path = write(of_app(*records, event=event))

    assert stacks(path) == {"other;app+0x1": 1000, "other;other+0x2": 1000}
    assert warned(path, "no call stacks") == 1
    assert info(path)["truncated_stacks"] == 0


def test_a_rate_without_periods(write):
    clock, cycles = (Event(IP | TID | TIME, type=type, flags=CYCLES.flags | FREQ, period=4000) for type in (1, 0))

    assert totals(write(of_app(clock.sample([APP]), event=clock))) == [("cpu-clock", 1, 250000)]
    path = write(of_app(cycles.sample([APP]), event=cycles))
    assert totals(path) == [("cycles", 1, 1)] and warned(path, "each counts as 1")


def test_chains_lose_their_rubbish_and_are_cut_where_no_thread_begins(write):
    library = CYCLES.map("/lib/libz.so.1", 0x700000)
    chains = [[APP + 1, 0x55, APP + 9, 0x5541F689495641D7], [APP + 2, 0x700009, 0], [APP + 3] * 127]
    found = stacks(write(of_app(library, *(CYCLES.sample(chain) for chain in chains))))

    assert found.keys() == {
        "app;app+0x8;[unknown];app+0x1",
        "app;[truncated];libz.so.1+0x8;app+0x2",
        "app;[truncated];" + "app+0x2;" * 126 + "app+0x3",
    }


def test_lbr_calls_replace_the_chain_and_are_cut_when_they_fill_the_cpu(write):
    event = Event(CYCLES.fields | BRANCH_STACK, branches=1 << 11 | 1 << 17)

    def sample(*calls):
        return event.sample([APP + 1, 0x99], rest=words(len(calls), 0, *(w for call in calls for w in (call, APP, 0))))

    found = stacks(write(of_app(sample(APP + 0x20, APP + 0x30), sample(*[APP + 5] * 32), event=event)))
    assert found.keys() == {"app;app+0x30;app+0x20;app+0x1", "app;[truncated];" + "app+0x5;" * 32 + "app+0x1"}


def test_a_deferred_user_chain_joins_its_samples(write):
    samples = [CYCLES.sample([IN_KERNEL, CORE + n, DEFERRED, cookie], mode=KERNEL) for n, cookie in [(1, 77), (2, 77), (3, 78)]]
    later = CYCLES.other(22, words(77, 2, APP + 1, APP + 9), time=20)

    assert stacks(write(of_app(*samples, later))).keys() == {
        "app;app+0x8;app+0x1;[kernel]+0xffffffff81000001_[k]",
        "app;app+0x8;app+0x1;[kernel]+0xffffffff81000002_[k]",
        "app;[truncated];[kernel]+0xffffffff81000003_[k]",
    }


def test_a_guest_is_not_looked_up_among_the_hosts_mappings(write):
    records = [CYCLES.map("/guest/init", APP, mode=GUEST_USER), CYCLES.sample([APP, APP + 9])]
    records += [CYCLES.sample([APP], mode=mode) for mode in (GUEST_USER, GUEST_KERNEL, HYPERVISOR)]
    rows = report(write(of_app(*records)), "--view", "modules")["rows"]
    assert {row["name"]: row["self"] for row in rows} == {"app": 1, "[guest]": 1, "[guest kernel]": 1, "[hypervisor]": 1}


def test_stack_copies_of_a_machine_that_cannot_be_unwound(write):
    event = Event(IP | TID | TIME | REGS_USER | STACK_USER, registers=0xFFFF)
    recording = of_app(event.sample([APP + 4], rest=words(1, *range(16), 8, 0, 8)), event=event)
    recording.facts["arch"] = "armv7l"
    path = write(recording)

    assert stacks(path) == {"app;[truncated];app+0x4": 1000}
    assert warned(path, "only for x86 and 64-bit ARM")


def test_unknown_records_and_payloads_are_passed_over(write):
    trace = record(71, words(100001, 0, 0, 0, 0)) + b"\xff" * 100001
    unknown = [record(40, b"abc"), record(200, b""), record(32769, b"simpleperf")]
    path = write(of_app(*busy(1), trace, *unknown, record(9, words(APP)), *busy(1)))

    assert totals(path) == [("cycles", 2, 2)]
    assert info(path)["diagnostics"] == {"skipped_records": 4}
    assert warned(path, "3 records of unknown types") and warned(path, "1 malformed") and warned(path, "processor trace")


def test_losses_are_counted_once(write):
    overflow, tally = CYCLES.other(2, words(1, 30), time=11), CYCLES.other(13, words(30))
    dropped, filtered = CYCLES.other(13, words(4), time=12), CYCLES.other(13, words(500), misc=1 << 15)
    assert info(write(of_app(*busy(1), overflow, dropped, tally, filtered)))["lost_samples"] == 34


@pytest.mark.parametrize(
    "line, expected",
    [
        ("perf record -gF 99 -o x --call-graph fp make -j 4", {"target": "command", "title": "make -j 4"}),
        ("perf sched record -z3 -e cycles -- -x", {"target": "command", "command": "-x"}),
        ("perf record -ag sleep 1", {"target": "system", "title": "Whole system"}),
        ("perf record --pid=7 sleep 1", {"target": "processes", "pids": "7", "title": "app", "command": None}),
    ],
)
def test_the_target_comes_from_perfs_command_line(write, line, expected):
    recording = of_app(*busy(1))
    recording.facts["command"] = line.split()
    properties = info(write(recording))["properties"]
    assert {key: properties.get(key) for key in expected} == expected


def in_half(program, path=None, **facts):
    path = path or program[0]
    event = Event(IP | TID | TIME, period=1)
    recording = Recording([event], [event.name("split"), event.map(path, APP), event.sample([APP + program[2]])])
    recording.facts.update(facts)
    return recording


def is_named(path, *args):
    return stacks(path, *args) == {"split;half": 1}


def test_a_path_alone_names_nothing_from_another_machine(write, program, tmp_path):
    assert is_named(write(in_half(program, **HERE)))
    assert not is_named(write(in_half(program, **{**HERE, "release": "2.6"})))
    path = write(in_half(program, **{**HERE, "host": "elsewhere"}))
    assert not is_named(path)

    saved = tmp_path / "saved.ember"
    run("export", path, "--format", "ember", "-o", saved)
    for either in path, saved:
        assert not is_named(either, "--symbols", tmp_path)
        assert is_named(either, "--symbols", program[0].parent)
        assert "No better" not in run("report", either, "--symbols", program[0].parent).stderr


def test_a_build_id_finds_only_its_own_build(write, program, cache):
    path, build_id, _ = program
    assert is_named(write(in_half(program, build_ids={path: build_id})))
    assert not is_named(write(in_half(program, **HERE, build_ids={path: "ab" * 20})))

    moved = write(in_half(program, "/gone/split", build_ids={"/gone/split": build_id}))
    assert not is_named(moved)
    folder = cache / ".build-id" / build_id[:2] / build_id[2:]
    folder.mkdir(parents=True)
    (folder / "elf").write_bytes(path.read_bytes())
    assert is_named(moved)


@pytest.mark.parametrize("device", [False, True])
def test_a_path_cannot_block(write, program, tmp_path, device):
    os.mkfifo(tmp_path / "fifo")
    assert not is_named(write(in_half(program, "/dev/stdin" if device else tmp_path / "fifo", **HERE)))


def in_kernel(reference, *addresses, maps=(), **facts):
    event = Event(IP | TID | TIME, period=1)
    records = [event.kernel_map("[kernel.kallsyms]_text", reference, offset=reference), event.name("k")]
    records += [event.kernel_map(path, start, 0x2000) for path, start in maps]
    recording = Recording([event], records + [event.sample([address], mode=KERNEL) for address in addresses])
    recording.facts.update(facts)
    return recording


def test_this_kernel_names_only_itself_and_follows_another_boot(write):
    listed = re.findall(r"(\w+) T (_text|schedule)\n", Path("/proc/kallsyms").read_text())
    addresses = {name: int(address, 16) for address, name in listed}
    if not addresses.get("_text"):
        pytest.skip("the kernel hides its addresses")

    def names(shift, **facts):
        return stacks(write(in_kernel(addresses["_text"] + shift, addresses["schedule"] + shift, **facts)))

    assert names(0, **HERE) == names(0x2200000, **HERE) == {"k;schedule_[k]": 1}
    assert names(0) == {f"k;[kernel]+{addresses['schedule']:#x}_[k]": 1}
    assert names(0, **HERE, build_ids={"[kernel.kallsyms]": "ab" * 20}) == names(0)


def test_a_cached_kallsyms_names_modules_only_where_they_lay(write, cache):
    folder = cache / ".build-id/ab" / ("ab" * 19)
    folder.mkdir(parents=True)
    module = 0xFFFFFFFFC0000000
    lines = [f"{CORE:x} T _text", f"{CORE + 64:x} T vfs_read", f"{module:x} t pcm_open\t[snd_pcm]", ""]
    (folder / "kallsyms").write_text("\n".join(lines))

    def names(shift, module_start):
        maps = [("/lib/modules/snd-pcm.ko.xz", module_start)]
        ids = {"[kernel.kallsyms]": "ab" * 20}
        return stacks(write(in_kernel(CORE + shift, CORE + shift + 70, module + 8, maps=maps, build_ids=ids))).keys()

    unnamed = {"k;vfs_read_[k]", "k;[snd_pcm]+0xffffffffc0000008_[k]"}
    assert names(0, module) == {"k;vfs_read_[k]", "k;pcm_open_[k]"}
    assert names(0, module - 0x1000) == names(0x200000, module) == unnamed


def test_a_perf_map_is_used_only_if_it_can_be_the_processs(write):
    pid = os.getpid()
    listing = Path(f"/tmp/perf-{pid}.map")
    event = Event(IP | TID | TIME, period=1)
    records = [event.sample([APP], pid=1, time=5), event.fork(pid, 1, time=6), event.name("vm", pid, 7, True)]
    records += [event.map("//anon", APP, pid=pid, time=8), event.sample([APP + 1], pid=pid)]
    listing.write_text(f"{APP:x} 10 compiled\n")
    try:
        assert "vm;compiled" in stacks(write(Recording([event], records, HERE)))
        assert "vm;compiled" not in stacks(write(Recording([event], records)))
        os.utime(listing, (1e9, 1e9))
        path = write(Recording([event], records, HERE))
        assert "vm;compiled" not in stacks(path) and warned(path, str(listing))
    finally:
        listing.unlink()


@pytest.mark.parametrize("mode", ["as_file", "as_pipe"])
def test_a_file_cut_short_yields_its_whole_samples(write, mode):
    samples = busy(10)
    whole = getattr(of_app(*samples), mode)()
    path = write(whole[: whole.index(samples[4]) + 11])

    assert totals(path) == [("cycles", 4, 10)]
    assert warned(path, "cut short") == len(info(path)["warnings"]) - warned(path, "truncated") == 1
    assert not info(path)["complete"]


@pytest.mark.parametrize("mode", ["as_file", "as_pipe"])
def test_stray_text_at_the_end_is_warned_of(write, mode):
    whole = getattr(of_app(*busy(10)), mode)()
    clean = info(write(whole))["warnings"]
    path = write(whole + b"Connection to server closed.\r\n")

    assert totals(path) == [("cycles", 10, 55)]
    assert len(info(path)["warnings"]) == len(clean) + 1


def test_remedies_suit_a_recording_from_elsewhere(write):
    facts = info(write(in_kernel(CORE, CORE + 70)))
    assert "/proc/kallsyms" in facts["unnamed_modules"][0]["remedy"]

    facts = info(write(of_app(CYCLES.sample([APP]))))
    assert "perf record --call-graph dwarf" in facts["cuts"][0]["remedy"]
    assert "--debuginfod" not in facts["unnamed_modules"][0]["remedy"]


def test_stacks_of_the_kernel_alone_are_warned_of(write):
    event = Event(flags=CYCLES.flags | 1 << 22)
    assert warned(write(of_app(event.sample([APP]), event=event)), "kernel’s part") == 1
    assert warned(write(of_app(CYCLES.sample([APP]))), "kernel’s part") == 0


def test_without_times_there_is_no_duration(write):
    event = Event(IP | TID, period=1)
    assert info(write(of_app(event.sample([APP]), event=event)))["duration_ns"] == 0


def test_without_call_stacks_none_is_called_complete(write, program):
    text = run("info", write(in_half(program))).stdout
    assert "No call stacks · " in text and "complete" not in text


def test_damage_is_placed(write):
    whole = of_app(*busy(3), bytes(8), *busy(1)).as_pipe()
    path = write(whole)

    assert totals(path) == [("cycles", 3, 6)]
    assert warned(path, f"at byte {len(whole) - len(busy(1)[0]) - 8}, a record has no size")


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"2ELIFREP" + bytes(200), "other byte order"),
        (b"PERFFILE" + bytes(200), "before Linux 3.4"),
        (b"PERFILE2" + words(104, 144), "at byte 24, the file ends in its header"),
        (of_app().as_file()[:150], "at byte 112, the file ends before its list of events does"),
        (of_app().as_file(), "it holds no samples"),
        (of_app(record(76, bytes(40))).as_pipe(), "perf stat record"),
        (of_app(record(81, padded("not zstd"))).as_file(), "compressed records cannot be unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_format_and_the_cause(write, content, cause):
    message = run("info", write(content), status=1).stderr
    assert "It looks like perf.data" in message and cause in message


@pytest.mark.parametrize("mode", ["as_file", "as_pipe"])
def test_no_corruption_crashes(write, mode):
    records = [CYCLES.kernel_map("[kernel.kallsyms]_text", CORE), CYCLES.fork(8, 7, 9), *busy(3), ROUND]
    recording = of_app(*records, *compressed(busy(3), 83, 50))
    recording.facts.update(command=["perf", "record", "-p", "7"], build_ids={"/opt/app": "ab" * 20})
    whole, chance = getattr(recording, mode)(), random.Random(1)

    for _ in range(40):
        damaged = bytearray(whole)
        for _ in range(3):
            struct.pack_into("<B", damaged, chance.randrange(8, len(whole)), chance.choice([0, 1, 0x7F, 0xFF]))
        result = subprocess.run([EMBERLINE, "report", write(damaged)], capture_output=True, timeout=60)
        assert result.returncode == 0 or b"It looks like perf.data" in result.stderr, result.stderr
