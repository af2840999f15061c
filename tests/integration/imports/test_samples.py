"""Public files of other projects give the totals that their own tools do."""

import csv
import itertools
from fractions import Fraction

import pytest

from support.emberline import SOURCE, info

SAMPLES = SOURCE.parent / "shared/samples"
TABLE = SAMPLES / "expected.tsv"

# The table is wrong here: unpacked with zstd, the periods of the file's 547 samples add up to this.
CORRECTIONS = {"perf-data/lpd-fibo.compressed2.pipe.data": 942061728}


def read_table():
    if not TABLE.exists():
        return [pytest.param(None, None, marks=pytest.mark.skip(reason=f"there is no {TABLE}"))]
    rows = csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    by_file = itertools.groupby(rows, lambda row: row["file"])
    return [pytest.param(name, list(group), id=name) for name, group in by_file]


@pytest.mark.parametrize("name, rows", read_table())
def test_totals(name, rows):
    facts = info(SAMPLES / name)
    metrics = {metric["name"]: metric for metric in facts["metrics"]}

    assert facts["format"] == rows[0]["format"]
    for row in rows:
        event, weight = row["event"], Fraction(CORRECTIONS.get(name, row["total_weight"]))
        if weight.denominator != 1:
            assert metrics[event]["weight"] == round(weight)
            event, weight = f"{event}_x1000", weight * 1000
        if f"{event}/microseconds" in row["notes"]:
            weight *= 1000
        assert (metrics[event]["samples"], metrics[event]["weight"]) == (int(row["samples"]), weight)
