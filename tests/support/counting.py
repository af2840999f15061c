"""Reads what `emberline stat --json` prints."""

import json
import os
import re

import pytest
from support.emberline import run

# Older kernels may not report what an ended thread counted, and then its first moments are missed.
needs_exact_threads = pytest.mark.skipif(
    [int(number) for number in re.findall(r"\d+", os.uname().release)[:2]] < [7, 0], reason="needs Linux 7.0"
)


def stat(*args, **options):
    return json.loads(run("stat", "--json", *args, **options).stdout)


def counter(result, name, **labels):
    """The one counter of that name which has those labels, such as thread= or cpu=."""
    (found,) = [c for c in result["counters"] if c["name"] == name and labels.items() <= c.items()]
    return found


def value(result, name, **labels):
    return counter(result, name, **labels)["value"]
