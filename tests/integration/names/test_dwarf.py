"""Inlined functions, files and lines, for every instruction of programs built in many ways."""

import os
import random
from pathlib import Path

import pytest
from integration.names.naming import (DEBUG_INFO, SYMBOLS, Code, assert_c_is_fully_named, assert_lines_agree_with_llvm,
                    build_c, build_id, by_build_id, marked_line, sections, tool)
from support import emberline

LIBC = Path(tool("gcc", "-print-file-name=libc.so.6").strip()).resolve()


@pytest.mark.parametrize("variant", [
    "gcc -gdwarf-4",
    "gcc -gdwarf-5 -no-pie",
    "gcc -gz",
    "gcc -gz=zlib-gnu",
    "gcc -flto",
    "gcc -gsplit-dwarf -gdwarf-4",
    "gcc -gsplit-dwarf -gdwarf-5",
    "gcc -m32",
    "gcc -fuse-ld=mold",
    "clang -gdwarf-4",
    "clang -gdwarf-5 -fuse-ld=lld",
    "clang -flto=thin -fuse-ld=lld",
])
def test_c_agrees_with_llvm(tmp_path, variant):
    compiler, *flags = variant.split()
    binary = build_c(tmp_path / "app", "-g", *flags, compiler=compiler)
    names = Code(binary).name()
    assert_c_is_fully_named(names)
    if "-gz=zlib-gnu" not in flags:  # which newer versions of LLVM cannot read
        assert_lines_agree_with_llvm(names, binary)


@pytest.mark.parametrize("flags", [[], ["-m32"]])
@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_compressed_sections(tmp_path, method, flags):
    binary = build_c(tmp_path / "app", "-g", *flags)
    tool("objcopy", f"--compress-debug-sections={method}", binary)
    assert method.upper() in tool("readelf", "-SWt", binary)
    assert_c_is_fully_named(Code(binary).name())


def test_clang_split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    binary = build_c(tmp_path / "app", "-g", "-gsplit-dwarf", compiler="clang")
    assert ".debug_aranges" not in sections(binary)
    assert_c_is_fully_named(Code(binary).name())


def test_units_missing_from_the_address_index(tmp_path):
    twin = emberline.build(tmp_path / "twin.o", "names-twin.c", "-g", "-c", compiler="clang")
    assert_c_is_fully_named(Code(emberline.build(tmp_path / "app", "names.c", "-g", twin)).name())


@pytest.mark.parametrize("replacement", [None, os.mkfifo])
def test_without_its_dwo_files_a_program_keeps_symbols_and_lines(tmp_path, replacement):
    binary = build_c(tmp_path / "app", "-g", "-gsplit-dwarf")
    for dwo in list(tmp_path.glob("*.dwo")):
        dwo.unlink()
        if replacement:
            replacement(dwo)
    names = Code(binary).name()
    assert names.naming == SYMBOLS
    assert "outer" in names.names and "inner" not in names.names
    assert [("names.c", marked_line("names.c", "inner"))] in map(names.lines, names.chains)


@pytest.mark.parametrize("link", ["absolute", "relative", "by build-id", "another build", "pipe"])
def test_dwz_shared_file(tmp_path, link):
    binary, other, shared = build_c(tmp_path / "app", "-g"), tmp_path / "other", tmp_path / "shared"
    other.write_bytes(binary.read_bytes())
    tool("dwz", "-m", shared, "-M", "shared" if link == "relative" else shared, binary, other)
    root = tmp_path / "root"
    if link == "by build-id":
        by_build_id(root, shared).parent.mkdir(parents=True)
        shared.rename(by_build_id(root, shared))
    elif link == "another build":
        number = bytes.fromhex(build_id(shared))
        shared.write_bytes(shared.read_bytes().replace(number, bytes(len(number))))
    elif link == "pipe":
        shared.unlink()
        os.mkfifo(shared)

    names = Code(binary).name("--sysroot", root)
    if link in ("another build", "pipe"):
        assert "outer" in names.names and "middle" not in names.names
    else:
        assert_c_is_fully_named(names)


def test_discarded_code_lends_its_lines_to_nothing(tmp_path):
    """The linker moves it to address 0, from where a long function reaches into live code."""
    source = tmp_path / "dead.c"
    body = "".join(f"  sink += {i};\n" for i in range(1500))
    source.write_text(f"volatile int sink;\nint main (void) {{ return sink; }}\nvoid dead (void) {{\n{body}}}\n")
    binary = emberline.build(tmp_path / "app", source, "-g", "-ffunction-sections", "-Wl,--gc-sections")
    names = Code(binary).name()
    assert "dead" not in names.names and names.files_of("main") == ["dead.c"]
    assert max(line for address in names.chains for _, line in names.lines(address)) == 2


def test_paths_of_a_reproducible_build_start_from_its_top(tmp_path, monkeypatch):
    (tmp_path / "build/lib").mkdir(parents=True)
    (tmp_path / "source.c").write_text("int main (void) { return 0; }\n")
    monkeypatch.chdir(tmp_path / "build/lib")
    for source in (tmp_path / "source.c", "../../source.c"):
        tool("gcc", "-g", f"-ffile-prefix-map={tmp_path}=.", source, "-o", tmp_path / "app")
        names = Code(tmp_path / "app").name()
        assert {chain[0].file for chain in names.chains.values()} == {"", "source.c"}


@pytest.mark.parametrize("variant", ["g++", "g++ -flto", "g++ -fdebug-types-section", "clang++"])
def test_cplusplus(tmp_path, variant):
    compiler, *flags = variant.split()
    binary = emberline.build(tmp_path / "app", "names.cc", "-g", *flags, compiler=compiler)
    names = Code(binary).name()
    assert {
        ("geometry::Shape::area(int) const", "geometry::spin(geometry::Shape const&, unsigned long)"),
        ("geometry::Shape::area(double) const", "geometry::spin(char const*, void (*)(int))"),
        ("geometry::twice<long>(long)",),
        ("main", "(anonymous namespace)::Counter::add(long) const"),
        ("main", "both_ways(short)"),
        ("both_ways(short)",),
    } <= names.paths
    assert names.files_of("both_ways(short)") == ["names.cc"]
    assert names.files_of("geometry::Shape::label() const") == ["names.cc"]
    lambdas = [f.file for f in names.functions if f.name.endswith("::operator()(int) const")]
    assert lambdas == ["names.cc"] * 2
    assert_lines_agree_with_llvm(names, binary)


@pytest.mark.skipif(not by_build_id(Path("/"), LIBC).exists(), reason="libc's debug file is missing")
def test_libc_agrees_with_llvm_and_has_public_names():
    start, _, size = sections(LIBC)[".text"]
    names = Code(LIBC, addresses=random.Random(1).sample(range(start, start + size), 2000)).name()
    assert names.naming == DEBUG_INFO
    assert_lines_agree_with_llvm(names, LIBC)

    wanted = ["malloc", "free", "calloc", "read", "write", "open", "fopen", "puts", "printf",
              "qsort", "strtol", "pthread_mutex_lock", "clock_gettime", "__libc_start_main"]
    exported = {line.split()[2].replace("@@", " ").split()[0]: int(line.split()[0], 16)
                for line in tool("nm", "-D", "--defined-only", LIBC).splitlines()}
    names = Code(LIBC, addresses=[exported[name] for name in wanted]).name()
    assert [chain[0].function.name for chain in names.chains.values()] == wanted


def test_damaged_files_are_survived(tmp_path):
    binary = emberline.build(tmp_path / "app", "names.cc", "-g", compiler="g++")
    code, image = Code(binary), binary.read_bytes()
    code.path = tmp_path / "damaged"
    generator = random.Random(1)
    for name, (_, offset, size) in sections(binary).items():
        if name.startswith((".debug", ".eh_frame", ".symtab", ".strtab")):
            damaged = bytearray(image)
            for _ in range(1 + size // 200):
                damaged[offset + generator.randrange(size)] = generator.randrange(11, 256)
            code.path.write_bytes(damaged)
            names = code.name()
            assert names.naming >= SYMBOLS and "" not in names.names, name
