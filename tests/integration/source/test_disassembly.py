"""The disassembler against objdump, on all the code of real C libraries."""

import random
import re
import subprocess

import pytest

from support.annotation import objdump
from support.emberline import BUILD

X86_64, X86_32, ARM64 = 62, 3, 183

# What the two call by other names, and prefixes that only one of them spells.
SYNONYMS = [
    {"nop", "xchg"}, {"movabs", "mov"}, {"shl", "sal"}, {"wait", "fwait"}, {"ret", "repz"}, {"pushf", "pushfd"},
    {"popf", "popfd"}, {"fucomip", "fucompi"}, {"fcomip", "fcompi"}, {"mov", "movz", "movn", "orr", "ins", "umov"},
    {"sys", "dc"}, {"b.cs", "b.hs"}, {"b.cc", "b.lo"}, {"uxtl", "ushll"}, {"sxtl", "sshll"}, {"uxtl2", "ushll2"}, {"sxtl2", "sshll2"},
]
PREFIXES = {"data16", "cs", "ds", "notrack", "bnd", "rep", "repe", "repz", "repne", "repnz", "lock", "addr32"}


def disassemble(machine, code, address):
    """{address: (target or None, text)}"""
    listing = subprocess.check_output([BUILD / "tests/integration/source/disassemble", str(machine), code, str(address)],
                                      text=True)
    rows = (line.split("\t") for line in listing.splitlines())
    return {int(at, 16): (int(target, 16) if target else None, text) for at, target, text in rows}


def both(tmp_path, binary, machine):
    prefix, options = ("aarch64-linux-gnu-", []) if machine == ARM64 else ("", ["-M", "intel"])
    theirs = objdump(binary, "-j", ".text", *options, tool=f"{prefix}objdump")
    subprocess.run([f"{prefix}objcopy", "-O", "binary", "-j", ".text", binary, tmp_path / "code"], check=True)
    return disassemble(machine, tmp_path / "code", min(theirs)), theirs


def mnemonic(text):
    return next((word for word in text.split() if word not in PREFIXES), "")


def is_same_operation(ours, theirs):
    a, b = mnemonic(ours), mnemonic(theirs)
    return a == b or a[:-1] == b or any({a, b} <= names for names in SYNONYMS)


def spelling(text):
    text = re.sub(r"0x([0-9a-f]+)", lambda match: str(int(match[1], 16)), text.lower().split("#")[0])
    return text.replace(" ", "").replace("*1", "").replace("+0]", "]")


@pytest.mark.parametrize("machine, library", [
    (X86_64, "/lib/x86_64-linux-gnu/libc.so.6"),
    (X86_32, "/lib32/libc.so.6"),
    (ARM64, "/usr/aarch64-linux-gnu/lib/libc.so.6"),
])
def test_agrees_with_objdump(tmp_path, machine, library):
    ours, theirs = both(tmp_path, library, machine)
    assert len(theirs) > 100_000
    # objdump takes a wait together with the x87 instruction after it.
    after_wait = {at + 1 for at, (_, text) in ours.items() if text == "wait"}
    assert sorted(set(ours) - after_wait) == sorted(set(theirs) - after_wait)

    unknown = [theirs[at] for at, (_, text) in ours.items() if text.startswith(".byte")]
    # Capstone 4 has none of arm64's vector and memory-tagging extensions.
    assert len(unknown) <= (len(theirs) / 200 if machine == ARM64 else 0), set(map(mnemonic, unknown))

    for at, (target, text) in ours.items():
        if at not in theirs or text.startswith((".byte", "wait", "hint")):
            continue
        assert is_same_operation(text, theirs[at]), (text, theirs[at])
        jump = re.fullmatch(r"(j\w+|call|loop\w*|xbegin|bl?|b\.\w+|[ct]bn?z) (?:.*, )?([0-9a-f]+) <.*>.*", theirs[at])
        assert target == (int(jump[2], 16) if jump else None), (text, theirs[at])
        if re.search(r"\bk[0-7]\b|[xyz]mm(1[6-9]|[23]\d)|zmm", theirs[at]):
            assert spelling(text) == spelling(theirs[at])


def test_keeps_in_step_through_instructions_that_it_does_not_know(tmp_path):
    known = ["endbr64", "rdsspq rax", "incsspq r9", "vpcmpltub k1{k2}, zmm17, [rsi+r9*2-0x80]", "kmovq r10, k3",
             "vpxorq ymm17, ymm18, [rdi+r10*4]", "vpxorq ymm17, ymm18, [rsp+0x40]"]
    unknown = ["vpdpbusd zmm1, zmm2, [rax+rbx*4+0x12345]", "vaddph zmm1, zmm2, zmm3", "tdpbssd tmm1, tmm2, tmm3",
               "gf2p8affineqb xmm1, [rip+0x10], 3", "vpshldw zmm1{k1}, zmm2, [rsp+0x40], 7", "wrssq [rax], rbx",
               "vpsrlw zmm3, [rbp], 4", "rstorssp [rsp+8]", "movdir64b rax, [rbx]", "serialize"]
    (tmp_path / "new.s").write_text(".intel_syntax noprefix\n" + "".join(f"{text}\nret\n" for text in known + unknown))
    subprocess.run(["as", "-o", tmp_path / "new.o", tmp_path / "new.s"], check=True)
    ours, theirs = both(tmp_path, tmp_path / "new.o", X86_64)

    assert list(ours) == list(theirs)
    assert [text for _, text in ours.values()][1::2] == ["ret"] * len(known + unknown)
    for at in list(ours)[:2 * len(known)]:
        assert spelling(ours[at][1]) == spelling(theirs[at])


@pytest.mark.parametrize("machine", [X86_64, X86_32, ARM64])
def test_noise_is_covered_to_its_end(tmp_path, machine):
    noise = random.Random(machine).randbytes(200_001)
    (tmp_path / "noise").write_bytes(noise)
    starts = [*disassemble(machine, tmp_path / "noise", 0), len(noise)]
    assert starts[0] == 0 and all(0 < after - before <= 15 for before, after in zip(starts, starts[1:]))
