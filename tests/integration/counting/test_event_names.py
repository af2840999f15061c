"""`emberline events`, and the codes that names stand for."""

import json
import os
import platform

import pytest
from support.emberline import run

RAW = 4
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="libpfm4 has only its own architecture's tables")


def as_model(model, *args, **options):
    return run("events", *args, env={**os.environ, "LIBPFM_FORCE_PMU": model}, **options)


def encode(model, name):
    (event,) = json.loads(as_model(model, "--json", "--encode", name).stdout)["events"]
    return event


def code(event, umask=0, cmask=0, invert=0, edge=0):
    """IA32_PERFEVTSELx, or AMD's PERF_CTL, which has four more bits of the event at 32."""
    return event & 0xFF | umask << 8 | edge << 18 | invert << 23 | cmask << 24 | event >> 8 << 32


# The event selects and unit masks of Intel's and AMD's manuals.
@on_x86
@pytest.mark.parametrize(
    "model, name, config",
    [
        ("skl", "INST_RETIRED.ANY_P", code(0xC0)),
        ("skl", "mem_load_retired.l3_miss", code(0xD1, 0x20)),
        ("skl", "LONGEST_LAT_CACHE:MISS", code(0x2E, 0x41)),
        ("skl", "skl::BR_MISP_RETIRED:ALL_BRANCHES", code(0xC5)),
        ("skl", "CYCLE_ACTIVITY:STALLS_L3_MISS", code(0xA3, 0x06, cmask=6)),
        ("skl", "UOPS_ISSUED:ANY:c=1:i", code(0x0E, 0x01, cmask=1, invert=1)),
        ("skl", "MACHINE_CLEARS:COUNT", code(0xC3, 0x01, cmask=1, edge=1)),
        ("icl", "L1D:REPLACEMENT", code(0x51, 0x01)),
        ("spr", "MEM_INST_RETIRED:ALL_LOADS", code(0xD0, 0x81)),
        ("amd64_fam19h_zen3", "RETIRED_INSTRUCTIONS", code(0xC0)),
        ("amd64_fam19h_zen3", "CYCLES_NOT_IN_HALT", code(0x76)),
        ("amd64_fam19h_zen3", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", code(0xC3)),
        ("amd64_fam19h_zen3", "RETIRED_FUSED_INSTRUCTIONS", code(0x1D0)),
        ("amd64_fam19h_zen3", "RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS:MULT_FLOPS", code(0x03, 0x03)),
    ],
)
def test_a_models_names_give_the_manuals_codes(model, name, config):
    event = encode(model, name)
    assert (event["name"], event["type"], hex(event["config"])) == (name, RAW, hex(config))
    assert event["user"] and event["kernel"]


@on_x86
def test_modifiers_and_the_second_register():
    assert [encode("skl", f"INST_RETIRED.ANY_P:{level}")["kernel"] for level in "uk"] == [False, True]
    assert not encode("skl", "UOPS_ISSUED:ANY:k:c=1")["user"]
    latency = encode("skl", "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=32")
    assert (latency["config"], latency["config1"]) == (code(0xCD, 0x01), 32)


@on_x86
def test_a_models_events_are_listed_with_unit_masks_and_descriptions():
    events = json.loads(as_model("skl", "--json", "mem_load_retired.l3").stdout)["events"]
    assert {"MEM_LOAD_RETIRED:L3_HIT", "MEM_LOAD_RETIRED:L3_MISS"} <= {event["name"] for event in events}
    assert all("L3" in event["description"] and event["kind"] == "model" for event in events)


@on_x86
def test_a_misspelt_unit_mask_gets_a_suggestion():
    assert "Did you mean “L2_RQSTS:MISS”?" in as_model("skl", "-e", "L2_RQSTS:MISSS", status=2).stderr


def test_all_that_is_listed_as_countable_can_be_counted():
    events = json.loads(run("events", "--json").stdout)["events"]
    names = [e["name"] for e in events if e["kind"] in ["preset", "software", "hardware"]]
    assert "page-faults" in names and all(e["available"] for e in events)
    result = json.loads(run("stat", "--json", "--no-helper", "-e", ",".join(names), "true").stdout)
    assert not [c for c in result["counters"] if "not supported" in c.get("cause", "")]


def test_what_is_absent_is_said():
    listing = json.loads(run("events", "--json", "--all").stdout)
    for event in listing["events"]:
        if not event["available"] and event["kind"] in ["hardware", "cache"]:
            assert any("(PMU)" in text or event["name"] in text for text in listing["absent"])
    (cycles,) = [event for event in listing["events"] if event["name"] == "cycles"]
    assert ("[not supported]" in run("events", "cycles*").stdout) != cycles["available"]


def test_patterns():
    def names(*pattern):
        return {event["name"] for event in json.loads(run("events", "--json", *pattern).stdout)["events"]}

    assert names("m??or-faults") == {"major-faults", "minor-faults"}
    assert names("software", "DISK") == {"major-faults"}
    assert "Did you mean “page-faults”?" in run("events", "pgae-faults", status=1).stderr
