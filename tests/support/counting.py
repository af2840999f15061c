"""Reads what `emberline stat --json` prints."""

import json

from support.emberline import run


def stat(*args, **options):
    return json.loads(run("stat", "--json", *args, **options).stdout)


def counter(result, name, **labels):
    """The one counter of that name which has those labels, such as thread= or cpu=."""
    (found,) = [c for c in result["counters"] if c["name"] == name and labels.items() <= c.items()]
    return found


def value(result, name, **labels):
    return counter(result, name, **labels)["value"]
