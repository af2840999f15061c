"""Names without DWARF: symbol tables, stubs, and stripped code."""

import lzma
import re

import pytest
from integration.names.naming import STRIPPED, SYMBOLS, Code, build_c, sections, symbols, tool
from support import emberline


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_parts_are_one_function_and_namesakes_are_two(tmp_path, linker):
    binary = build_c(tmp_path / "app", f"-fuse-ld={linker}")
    table, names = symbols(binary), Code(binary).name()
    assert names.naming == SYMBOLS
    assert len(names.outermost([*table["checked"], *table["checked.cold"]])) == 1
    assert "scaled" not in table and {"scaled", "checked", "public_spelling"} <= names.names
    assert names.files_of("twin") == ["names-twin.c", "names.c"]


def test_namesakes_stay_apart_after_link_time_optimisation(tmp_path):
    assert {"twin", "twin #2"} <= Code(build_c(tmp_path / "app", "-flto")).name().names


def test_a_symbol_names_only_what_is_inside_it(tmp_path):
    source = tmp_path / "code.s"
    source.write_text("""
        .globl whole, sizeless, described
        .type whole, @function; .type part, @function
        whole:     .skip 4, 0x90
        part:      .skip 4, 0x90
                   .size part, 4
                   .skip 4, 0x90
                   .size whole, 12
                   .skip 4, 0x90
        sizeless:  .skip 4, 0x90
        described: .cfi_startproc; .skip 4, 0x90; .cfi_endproc
                   .cfi_startproc; .skip 4, 0x90; .cfi_endproc
        .section .note.GNU-stack
    """)
    library = emberline.build(tmp_path / "lib.so", source, "-shared", "-nostdlib")
    start = symbols(library)["whole"][0]
    code = Code(library, addresses=range(start + 3, start + 28, 4))

    def unnamed(at):
        return f"lib.so+{start + at:#x}"

    assert [chain[0].function.name for chain in code.name().chains.values()] == [
        "whole", "part", "whole", unnamed(12), "sizeless", "described", unnamed(24)]
    tool("strip", library)
    assert [chain[0].function.name for chain in code.name().chains.values()] == [
        "whole", "whole", "whole", unnamed(12), unnamed(12), "described", unnamed(24)]


@pytest.mark.parametrize("flags", ["-pie", "-no-pie", "-static", "-m32", "-fuse-ld=lld"])
def test_stripped_functions_stay_distinct(tmp_path, flags):
    binary = build_c(tmp_path / "app", flags)
    table = symbols(binary)
    wanted = [table[name] for name in ("main", "outer", "checked", "call_other_twin")]
    tool("strip", binary)
    names = Code(binary, addresses=[address for span in wanted for address in span]).name()
    assert names.naming == STRIPPED
    for span in wanted:
        assert [function.name for function in names.outermost(span)] == [f"app+{span[0]:#x}"]


def test_a_stripped_library_goes_by_its_soname(tmp_path):
    library = build_c(tmp_path / "libdemo.so.5.4.1", "-shared", "-fPIC", "-Wl,-soname,libdemo.so.5")
    outer = symbols(library)["outer"][0]
    tool("strip", library)
    assert {f"libdemo.so.5+{outer:#x}", "checked", "public_spelling"} <= Code(library).name().names


def test_mini_debug_info(tmp_path):
    binary, mini = build_c(tmp_path / "app", "-Wl,--export-dynamic-symbol=checked"), tmp_path / "mini"
    tool("objcopy", "--only-keep-debug", binary, mini)
    tool("objcopy", "--strip-all", "--keep-symbol=outer", mini)
    mini.write_bytes(lzma.compress(mini.read_bytes()))
    tool("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={mini}", binary)
    names = Code(binary).name()
    assert names.naming == SYMBOLS and {"outer", "checked"} <= names.names


@pytest.mark.parametrize("flags", [
    "-fuse-ld=bfd",
    "-fuse-ld=bfd -Wl,-z,now -no-pie",
    "-fuse-ld=bfd -fcf-protection -Wl,-z,ibtplt",
    "-fuse-ld=lld",
    "-fuse-ld=lld -fcf-protection -Wl,-z,force-ibt",
    "-fuse-ld=mold",
    "-m32",
    "-m32 -fno-pie -no-pie",
])
def test_a_stub_is_named_for_what_it_calls(tmp_path, flags):
    flags = flags.split()
    source = tmp_path / "calls.c"
    wanted = ["getpid", "sync", "getuid", "getgid", "rand"]
    calls = "".join(f"{name} (); " for name in wanted)
    # To take an address moves a stub into .plt.got.
    source.write_text(f"#include <stdlib.h>\n#include <unistd.h>\nvoid *volatile taken;\n"
                      f"int main (void) {{ {calls} taken = getuid; taken = rand; return 0; }}\n")
    binary = emberline.build(tmp_path / "app", source, *flags)
    listing = tool("objdump", "--disassemble=main", binary)
    targets = [int(target, 16) for target in re.findall(r"call +(\w+) <(?!__x86)", listing)]
    tool("strip", binary)

    found = {}
    for section in sections(binary):
        if section.startswith(".plt"):
            found |= Code(binary, section).name().chains
    for step in (0, 5):
        assert [found[at + step][0].function.name for at in targets] == [f"{n}@plt" for n in wanted]


def test_stubs_of_a_static_program_are_named_for_their_indirect_functions(tmp_path):
    names = Code(build_c(tmp_path / "app", "-static"), ".plt").name()
    assert {"strlen@plt", "memcpy@plt", "strchr@plt"} <= names.names
    assert all(name.endswith("@plt") for name in names.names)


@pytest.mark.parametrize("flags", [[], ["-mbranch-protection=bti", "-Wl,-z,force-bti,-z,pac-plt"]])
def test_arm64(tmp_path, flags):
    source = tmp_path / "calls.c"
    source.write_text("void first (void), second (void);\nvoid caller (void) { first (); second (); }\n")
    library = tmp_path / "lib.so"
    tool("clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-shared", "-fPIC",
         *flags, source, "-o", library)
    targets = re.findall(r"\tbl\t0x(\w+)", tool("llvm-objdump", "-d", library))
    stubs = Code(library, ".plt").name()
    for target, name in zip(targets, ["first@plt", "second@plt"], strict=True):
        start = int(target, 16)
        assert [function.name for function in stubs.outermost(range(start, start + 16))] == [name]
    assert Code(library).name().names == {"caller"}
