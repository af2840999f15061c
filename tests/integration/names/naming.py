"""Builds binaries, and names every instruction in them through name-offsets."""

import os
import re
import subprocess
from collections import namedtuple
from pathlib import Path

from support import emberline

NAME_OFFSETS = emberline.BUILD / "tests/integration/names/name-offsets"
NO_FILE, WRONG_FILE, STRIPPED, SYMBOLS, DEBUG_INFO = range(5)

Function = namedtuple("Function", "id name file")
Place = namedtuple("Place", "function file line")
Section = namedtuple("Section", "address offset size")


def tool(*command, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([*map(str, command)], check=True, text=True, **options).stdout


def build_c(output, *flags, compiler="gcc"):
    twin = emberline.WORKLOADS / "names-twin.c"
    return emberline.build(output, "names.c", twin, *flags, compiler=compiler)


def build_rust(output, *flags):
    tool("rustc", "-O", "-g", *flags, "-o", output, emberline.WORKLOADS / "names.rs")
    return Path(output)


def build_go(output, *flags):
    env = os.environ | {"CGO_ENABLED": "0", "GOCACHE": str(emberline.BUILD / "go-cache"),
                        "GOPROXY": "off", "GOTOOLCHAIN": "local"}
    tool("go", "build", *flags, "-o", output, emberline.WORKLOADS / "names.go", env=env)
    return Path(output)


def split_debug_file(binary, debug_file):
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", binary, debug_file)
    tool("strip", binary)
    return Path(debug_file)


def build_id(binary):
    found = re.search(r"Build ID: (\w+)", tool("readelf", "-n", binary))
    return found and found[1]


def by_build_id(root, binary):
    number = build_id(binary)
    return root / f"usr/lib/debug/.build-id/{number[:2]}/{number[2:]}.debug"


def sections(binary):
    rows = re.findall(r"\] (\S+) +\w+ +(\w{8,}) (\w+) (\w+)", tool("readelf", "-SW", binary))
    return {name: Section(*(int(n, 16) for n in numbers)) for name, *numbers in rows}


def symbols(binary):
    """The addresses of each function symbol, as a range."""
    rows = re.findall(r"^(\w+) (\w+) [tTwW] (\S+)$", tool("nm", "-S", binary), re.M)
    return {name: range(int(at, 16), int(at, 16) + int(size, 16)) for at, size, name in rows}


def marked_line(source, mark):
    lines = (emberline.WORKLOADS / source).read_text().splitlines()
    return next(i for i, line in enumerate(lines, 1) if f"line: {mark}" in line)


class Code:
    """Addresses of a binary as it is now, to be named once its files have been moved about."""

    def __init__(self, binary, section=".text", addresses=None):
        self.path = Path(binary)
        self.build_id = build_id(binary)
        self.status = self.path.stat()
        start, offset, size = sections(binary)[section]
        self.addresses = list(addresses or range(start, start + size))
        self.input = "".join(f"{address - start + offset:x}\n" for address in self.addresses)

    def command(self, *options):
        identity = [f"--size={self.status.st_size}", f"--mtime-ns={self.status.st_mtime_ns}"]
        identity += [f"--build-id={self.build_id}"] if self.build_id else []
        return [NAME_OFFSETS, *identity, *options, self.path]

    def name(self, *options, env=None):
        output = tool(*self.command(*options), input=self.input, env=env, timeout=60)
        return Names(self.addresses, output)


class Names:
    def __init__(self, addresses, output):
        naming, *lines = output.rstrip("\n").split("\n")
        self.naming = int(naming)
        self.chains = {}
        for address, line in zip(addresses, lines, strict=True):
            fields = [iter(line.split("\t"))] * 5
            self.chains[address] = [
                Place(Function(int(number), name, Path(declared).name), file, int(line))
                for number, name, declared, file, line in zip(*fields)
            ]
        self.functions = {place.function for chain in self.chains.values() for place in chain}
        self.names = {function.name for function in self.functions}
        self.paths = {tuple(p.function.name for p in chain) for chain in self.chains.values()}

    def files_of(self, name):
        """The file of each distinct function called `name`."""
        return sorted(function.file for function in self.functions if function.name == name)

    def outermost(self, addresses):
        return {self.chains[address][0].function for address in addresses}

    def lines(self, address):
        return [(Path(place.file).name, place.line) for place in self.chains[address]]


def llvm_lines(binary, addresses):
    """What llvm-symbolizer makes of each address, in the form of Names.lines()."""
    text = tool("llvm-symbolizer", "-e", binary, input="".join(f"{a:#x}\n" for a in addresses))
    for block in text.strip().split("\n\n"):
        places = [line.rsplit(":", 2) for line in reversed(block.split("\n")[1::2])]
        yield [(Path(file).name if line != "0" else "", int(line)) for file, line, _ in places]


def assert_lines_agree_with_llvm(names, binary):
    expected = dict(zip(names.chains, llvm_lines(binary, names.chains), strict=True))
    assert {address: names.lines(address) for address in names.chains} == expected


def assert_c_is_fully_named(names):
    """All that the debug information of build_c() should give."""
    assert names.naming == DEBUG_INFO
    wanted = [("names.c", marked_line("names.c", mark)) for mark in ("outer", "middle", "inner")]
    assert wanted in [
        names.lines(address)
        for address, chain in names.chains.items()
        if [place.function.name for place in chain] == ["outer", "middle", "inner"]
    ]
    assert names.files_of("twin") == ["names-twin.c", "names.c"]
    assert names.files_of("everywhere") == ["names.h"]
    assert {("main", "everywhere"), ("call_other_twin", "everywhere"), ("everywhere",)} <= names.paths
    assert names.files_of("checked") == names.files_of("scaled") == ["names.c"]
    assert names.files_of("public_spelling") == ["names.c"]
